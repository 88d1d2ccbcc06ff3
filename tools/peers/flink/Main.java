package peers;

import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;

/** Flink in a mini cluster: chained operators, object reuse, and a checkpoint every second. */
public final class Main {
  private Main() {}

  public static void main(String[] unused) {
    Rig.measure(() -> {
      var job = StreamExecutionEnvironment.createLocalEnvironment(Rig.LANES, settings());
      DataStream<Item> items = job.fromSequence(0, Long.MAX_VALUE).flatMap(new Select());
      // A slot of another group is on the other task manager, since each has only one.
      String later = Rig.twoWorkers ? "second" : "default";
      if (Rig.countsWords) {
        items.map(item -> Tuple2.of(item.text, item.due))
            .returns(Types.TUPLE(Types.STRING, Types.LONG))
            .keyBy(word -> word.f0, Types.STRING)
            .flatMap(new Count()).slotSharingGroup(later);
      } else {
        // A union of two branches would end the chain, so one operator both decides and formats.
        if (!Rig.workload.equals("router")) {
          items = items.map(item -> Work.isLate(item) ? Work.alert(item) : item).slotSharingGroup(later);
        }
        items.flatMap(new Sink()).slotSharingGroup(later);
      }
      job.executeAsync().getJobExecutionResult().exceptionally(error -> {
        Rig.die(error);
        return null;
      });
    });
  }

  private static Configuration settings() {
    Map<String, String> settings = new HashMap<>(Map.of(
        "pipeline.object-reuse", "true",
        "pipeline.generic-types", "false",
        "execution.buffer-timeout.interval", "1 ms",
        "execution.checkpointing.interval", "1 s",
        "execution.checkpointing.mode", "AT_LEAST_ONCE",
        "restart-strategy.type", "none",
        "rest.bind-port", "0"));
    if (Rig.twoWorkers) {
      settings.put("minicluster.number-of-taskmanagers", "2");
      settings.put("taskmanager.numberOfTaskSlots", "1");
      // Full buffers, as no latency is measured here.
      settings.remove("execution.buffer-timeout.interval");
    }
    for (String key : new String[] {"rest.address", "rest.bind-address", "jobmanager.rpc.address",
        "jobmanager.bind-host", "taskmanager.host", "taskmanager.bind-host"}) {
      settings.put(key, "127.0.0.1");
    }
    return Configuration.fromMap(settings);
  }

  /** Each number of the sequence is only a turn to ask the feed. */
  private static final class Select extends RichFlatMapFunction<Long, Item> {
    private static final long serialVersionUID = 1;
    private transient Feed feed;
    private transient Work work;

    @Override
    public void open(OpenContext context) {
      feed = new Feed(getRuntimeContext().getTaskInfo().getIndexOfThisSubtask(), true);
      work = new Work();
    }

    @Override
    public void flatMap(Long turn, Collector<Item> out) {
      Item message = feed.pollOrSleep();
      if (message != null) {
        work.select(message, out::collect);
      }
    }
  }

  private static final class Sink extends RichFlatMapFunction<Item, Void> {
    private static final long serialVersionUID = 1;
    private transient Tally tally;

    @Override
    public void open(OpenContext context) {
      tally = Tally.open();
    }

    @Override
    public void flatMap(Item item, Collector<Void> out) {
      tally.add(item);
    }
  }

  private static final class Count extends RichFlatMapFunction<Tuple2<String, Long>, Void> {
    private static final long serialVersionUID = 1;
    private transient Tally tally;
    private transient ValueState<Long> seen;

    @Override
    public void open(OpenContext context) {
      tally = Tally.open();
      seen = getRuntimeContext().getState(new ValueStateDescriptor<>("seen", Types.LONG));
    }

    @Override
    public void flatMap(Tuple2<String, Long> word, Collector<Void> out) throws Exception {
      Long before = seen.value();
      long count = before == null ? 1 : before + 1;
      seen.update(count);
      tally.add(word.f0, "", count, word.f1);
    }
  }
}
