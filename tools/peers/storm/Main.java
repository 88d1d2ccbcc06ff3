package peers;

import java.io.File;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.stream.IntStream;
import org.apache.storm.Config;
import org.apache.storm.DaemonConfig;
import org.apache.storm.LocalCluster;
import org.apache.storm.shade.org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.storm.shade.org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.topology.base.BaseRichBolt;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;
import org.apache.storm.utils.TupleUtils;

/** Storm with acking, in a local cluster: the same graph as Millrace's, a thread for each step. */
public final class Main {
  private static final boolean WORDS = Rig.countsWords;
  private static final Fields FIELDS = WORDS ? new Fields("word", "due") : new Fields("item");
  private static final int MOST_TUPLES = 10_000;

  private Main() {}

  public static void main(String[] unused) {
    Rig.measure(() -> cluster().submitTopology("bench", tuning(), graph().createTopology()));
  }

  private static TopologyBuilder graph() {
    var graph = new TopologyBuilder();
    graph.setSpout("in", new Source());
    graph.setBolt("items", new Step(Role.SELECT)).localOrShuffleGrouping("in");
    if (WORDS) {
      graph.setBolt("out", new Step(Role.COUNT), 2).fieldsGrouping("items", new Fields("word"));
    } else if (Rig.workload.equals("router")) {
      graph.setBolt("out", new Sink()).localOrShuffleGrouping("items");
    } else {
      graph.setBolt("route", new Step(Role.BRANCH)).localOrShuffleGrouping("items");
      graph.setBolt("alert", new Step(Role.ALERT)).localOrShuffleGrouping("route", "late");
      graph.setBolt("out", new Sink())
          .localOrShuffleGrouping("route").localOrShuffleGrouping("alert");
    }
    return graph;
  }

  /** Batches, no sampling, and idle threads that sleep rather than spin. */
  private static Config tuning() {
    var config = new Config();
    config.setNumAckers(1);
    config.setMessageTimeoutSecs(120);
    // Large enough never to fill.
    config.put(Config.TOPOLOGY_EXECUTOR_RECEIVE_BUFFER_SIZE,
        Math.max(8 * MOST_TUPLES, 5 * Input.outputsAMessage(Input.COUNT - 1)));
    config.setStatsSampleRate(0.0001);
    config.put(Config.TOPOLOGY_DISABLE_LOADAWARE_MESSAGING, true);
    config.put(Config.TOPOLOGY_PRODUCER_BATCH_SIZE, 200);
    config.put(Config.TOPOLOGY_BOLT_WAIT_PROGRESSIVE_LEVEL2_COUNT, 0);
    config.put(Config.TOPOLOGY_BACKPRESSURE_WAIT_PROGRESSIVE_LEVEL2_COUNT, 0);
    if (Rig.twoWorkers) {
      config.setNumWorkers(2);
      // Nothing flushes the batch of the thread that reads the network, so tuples would stay in it.
      config.put(Config.TOPOLOGY_PRODUCER_BATCH_SIZE, 1);
      config.put(Config.TOPOLOGY_TRANSFER_BATCH_SIZE, 200);
      config.put(Config.TOPOLOGY_TRANSFER_BUFFER_SIZE, 8 * MOST_TUPLES);
      List.of(Item.class, Item.Properties.class, String[].class).forEach(config::registerSerialization);
    }
    return config;
  }

  /** With a ZooKeeper of our own, since the local cluster's would listen on every address. */
  private static LocalCluster cluster() throws Exception {
    var folder = new File(System.getProperty("java.io.tmpdir"));
    var zooKeeper = ServerCnxnFactory.createFactory(new InetSocketAddress("127.0.0.1", 0), 100);
    zooKeeper.startup(new ZooKeeperServer(folder, folder, 2000));
    var builder = new LocalCluster.Builder();
    if (Rig.twoWorkers) {
      // Despite its name, this makes the workers talk through Netty, as they do between hosts.
      builder.withDaemonConf(Config.STORM_LOCAL_MODE_ZMQ, true)
          .withDaemonConf(DaemonConfig.STORM_SCHEDULER, TwoWorkers.class.getName());
    }
    return builder
        .withSupervisors(1)
        .withDaemonConf(Map.of(
            Config.STORM_ZOOKEEPER_SERVERS, List.of("127.0.0.1"),
            Config.STORM_ZOOKEEPER_PORT, zooKeeper.getLocalPort(),
            Config.STORM_LOCAL_HOSTNAME, "localhost",
            Config.TOPOLOGY_ENABLE_MESSAGE_TIMEOUTS, true,
            // The daemons' chores would be billed to the topology, and load must not end a worker.
            DaemonConfig.SUPERVISOR_LOCALIZER_CACHE_CLEANUP_INTERVAL_MS, 3_600_000,
            DaemonConfig.SUPERVISOR_LOCALIZER_UPDATE_BLOB_INTERVAL_SECS, 3600,
            DaemonConfig.NIMBUS_TASK_TIMEOUT_SECS, 600,
            Config.SUPERVISOR_WORKER_TIMEOUT_SECS, 600,
            DaemonConfig.STORM_DAEMON_METRICS_REPORTER_PLUGINS, List.of()))
        .build();
  }

  /** It stands for both lanes, since Storm's other threads already fill two cores. */
  private static final class Source extends BaseRichSpout {
    private static final long serialVersionUID = 1;
    private transient SpoutOutputCollector out;
    private transient Feed[] feeds;
    private long id;
    private int pending;
    private transient Input input;
    private long mostPending;

    @Override
    public void open(Map<String, Object> config, TopologyContext task, SpoutOutputCollector out) {
      this.out = out;
      feeds = IntStream.range(0, Rig.LANES).mapToObj(lane -> new Feed(lane, false)).toArray(Feed[]::new);
    }

    @Override
    public void nextTuple() {
      // In place of topology.max.spout.pending, which could not follow the messages' size.
      if (input != Rig.input) {
        input = Rig.input;
        long byTuples = MOST_TUPLES * input.messages().length / input.outputs();
        mostPending = Math.max(2, Math.min(byTuples, 10_000_000 / input.size()));
      }
      for (int lane = 0; lane < feeds.length && pending < mostPending; lane++) {
        Item message = feeds[lane].poll();
        if (message != null) {
          pending++;
          out.emit(new Values(message), Queues.IN_USE ? feeds[lane].queue.last : (Object) (++id));
          return;
        }
      }
    }

    @Override
    public void ack(Object done) {
      pending--;
      if (Queues.IN_USE) {
        Queues.Source.acknowledge(done);
      }
    }

    @Override
    public void fail(Object failed) {
      Rig.die(new IllegalStateException("Storm failed message " + failed));
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer streams) {
      streams.declare(new Fields("item"));
    }
  }

  private enum Role { SELECT, BRANCH, ALERT, COUNT }

  private static final class Step extends BaseBasicBolt {
    private static final long serialVersionUID = 1;
    private final Role role;
    private transient Work work;
    private transient Tally tally;

    Step(Role role) {
      this.role = role;
    }

    @Override
    public void prepare(Map<String, Object> config, TopologyContext task) {
      work = new Work();
      tally = role == Role.COUNT ? Tally.open() : null;
    }

    @Override
    public void execute(Tuple input, BasicOutputCollector out) {
      switch (role) {
        case SELECT -> work.select(itemOf(input),
            item -> out.emit(WORDS ? new Values(item.text, item.due) : new Values(item)));
        case BRANCH -> out.emit(Work.isLate(itemOf(input)) ? "late" : "default", input.getValues());
        case ALERT -> out.emit(new Values(Work.alert(itemOf(input))));
        case COUNT -> tally.countWord(input.getString(0), input.getLong(1));
      }
    }

    private static Item itemOf(Tuple input) {
      return (Item) input.getValue(0);
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer streams) {
      streams.declare(FIELDS);
      streams.declareStream("late", FIELDS);
    }
  }

  /** With a broker, it acks a tuple once its copy is confirmed. */
  private static final class Sink extends BaseRichBolt {
    private static final long serialVersionUID = 1;
    private transient OutputCollector out;
    private transient Tally tally;
    private transient Queue<Tuple> unconfirmed;
    private long acked;

    @Override
    public void prepare(Map<String, Object> config, TopologyContext task, OutputCollector out) {
      this.out = out;
      tally = Tally.open();
      unconfirmed = new ArrayDeque<>();
    }

    @Override
    public void execute(Tuple input) {
      if (!Queues.IN_USE) {
        tally.add(Step.itemOf(input));
        out.ack(input);
        return;
      }
      if (!TupleUtils.isTick(input)) {
        unconfirmed.add(input);
        tally.add(Step.itemOf(input));
      }
      for (; acked < Queues.CONFIRMED.get(); acked++) {
        out.ack(unconfirmed.remove());
      }
    }

    @Override
    public Map<String, Object> getComponentConfiguration() {
      return Queues.IN_USE ? Map.of(Config.TOPOLOGY_TICK_TUPLE_FREQ_SECS, 1) : null;
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer streams) {}
  }
}
