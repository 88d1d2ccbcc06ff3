package peers;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.storm.metric.StormMetricsRegistry;
import org.apache.storm.scheduler.Cluster;
import org.apache.storm.scheduler.IScheduler;
import org.apache.storm.scheduler.Topologies;
import org.apache.storm.scheduler.TopologyDetails;
import org.apache.storm.scheduler.WorkerSlot;

/**
 * Puts the spout and the first bolt on one worker and the rest on another, as the other engines
 * have them. Storm's own scheduler would deal them out in turn, and cross the network more often.
 */
public final class TwoWorkers implements IScheduler {
  @Override
  public void prepare(Map<String, Object> config, StormMetricsRegistry metrics) {}

  @Override
  public void schedule(Topologies topologies, Cluster cluster) {
    List<WorkerSlot> slots = cluster.getAvailableSlots();
    for (TopologyDetails topology : cluster.needsSchedulingTopologies()) {
      if (slots.size() >= 2) {
        var components = topology.getExecutorToComponent();
        components.keySet().stream()
            .collect(Collectors.groupingBy(
                executor -> slots.get(Set.of("in", "items").contains(components.get(executor)) ? 0 : 1)))
            .forEach((slot, executors) -> cluster.assign(slot, topology.getId(), executors));
      }
    }
  }

  @Override
  public Map<String, Map<String, Double>> config() {
    return Map.of();
  }
}
