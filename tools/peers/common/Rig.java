package peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * Takes a peer through the runs that tools/bench/peer.cc asks for, and prints a line for each:
 * its kind, messages sent, outputs, their bytes, their digest, CPU seconds and wall seconds.
 */
final class Rig {
  /** Starts an engine that reads from {@link Feed} and writes to {@link Tally}. */
  interface Engine {
    void start() throws Exception;
  }

  /** Each lane adds to {@code sent} when it has finished. */
  record Run(int lanes, double rate, long start, long end, BlockingQueue<Long> sent) {}

  static final int LANES = 2;
  private static final int ROUNDS = 3;
  private static final int PATIENCE_SECONDS = 120;

  static final String workload = System.getProperty("rig.workload");
  /** Whether items are serialised after the first step, as they are between two workers. */
  static final boolean twoWorkers = Boolean.getBoolean("rig.twoWorkers");
  static final long outputsAPass = Long.getLong("rig.outputs");
  static Item[] messages;
  static volatile Run current;

  private Rig() {}

  static void measure(Engine engine) {
    Thread.setDefaultUncaughtExceptionHandler((thread, error) -> die(error));
    try {
      load();
      engine.start();
      script(Double.parseDouble(System.getProperty("rig.seconds")));
    } catch (Exception error) {
      die(error);
    }
    Runtime.getRuntime().halt(0);
  }

  static void die(Throwable error) {
    error.printStackTrace();
    Runtime.getRuntime().halt(1);
  }

  private static void load() throws Exception {
    String[] bodies = Files.readString(Path.of(System.getProperty("rig.bodies"))).split("\0");
    messages = new Item[bodies.length];
    for (int index = 0; index < bodies.length; index++) {
      Item message = messages[index] = new Item();
      message.text = bodies[index];
      message.bytes = bodies[index].getBytes(UTF_8);
      var properties = message.properties = new Item.Properties();
      properties.customer = "c" + index % 200;
      properties.channel = properties.store = properties.batch = message.bytes.length;
    }
  }

  private static void script(double seconds) throws Exception {
    run("check", 1, 0, 0);
    Tally.digesting = false;
    System.out.println("first " + Tally.firstNanos);
    warmUp();
    double topRate = 0;
    for (int round = 0; round < ROUNDS; round++) {
      run("two", LANES, 0, seconds / 3);
    }
    String pid = Long.toString(ProcessHandle.current().pid());
    var pin = new ProcessBuilder("taskset", "-apc", System.getProperty("rig.core"), pid);
    if (pin.redirectOutput(ProcessBuilder.Redirect.DISCARD).start().waitFor() != 0) {
      throw new IllegalStateException("taskset failed");
    }
    for (int round = 0; round < ROUNDS; round++) {
      topRate = Math.max(topRate, run("one", 1, 0, seconds));
    }
    run("warm", 1, topRate / 2, seconds / 3);
    Tally.LATENCIES.set(0);
    run("paced", 1, topRate / 2, seconds);
    float[] micros = Arrays.copyOf(Tally.LATENCY_MICROS, Tally.LATENCIES.get());
    Arrays.sort(micros);
    int last = micros.length - 1;
    System.out.printf(Locale.ROOT, "latency %f %f %f %f%n", topRate / 2, micros[last / 2],
        micros[(int) (last * 0.99)], micros[(int) (last * 0.999)]);
  }

  /**
   * Until the compiler is idle for nine tenths of a step. Steps are measured in CPU time, so that a
   * loaded machine does not cut them short, and have every kind of run in them.
   */
  private static void warmUp() throws InterruptedException {
    var compiler = ManagementFactory.getCompilationMXBean();
    for (int step = 0; step < 12; step++) {
      long compiling = compiler.getTotalCompilationTime();
      long began = System.nanoTime();
      double rate = run("warm", LANES, 0, 0.2);
      run("warm", 1, rate / 4, 0.1);
      for (long until = cpuNanos() + 700_000_000; cpuNanos() < until; ) {
        run("warm", 1, 0, 0.4);
      }
      compiling = compiler.getTotalCompilationTime() - compiling;
      if (step >= 2 && compiling * 1e6 < (System.nanoTime() - began) / 10) {
        return;
      }
    }
  }

  /** Returns messages a second. */
  private static double run(String kind, int lanes, double rate, double seconds)
      throws InterruptedException {
    long outputs = Tally.sum(tally -> tally.messages.get());
    long bytes = Tally.sum(tally -> tally.bytes);
    // Idle lanes sleep, and get time to notice.
    long start = System.nanoTime() + 20_000_000;
    long cpu = cpuNanos();
    long sent = send(lanes, rate, start, seconds);
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
    while (!arrives(outputs + sent / messages.length * outputsAPass)) {
      if (System.nanoTime() > deadline) {
        throw new IllegalStateException("outputs are missing");
      }
      // Storm now and then keeps the end of a run in a batch until more tuples follow.
      if (!Tally.digesting) {
        sent += send(1, 0, System.nanoTime(), 0);
      }
    }
    double wall = (System.nanoTime() - start) / 1e9;
    System.out.printf(Locale.ROOT, "%s %d %d %d %s %f %f%n", kind, sent,
        Tally.sum(tally -> tally.messages.get()) - outputs, Tally.sum(tally -> tally.bytes) - bytes,
        Long.toUnsignedString(Tally.sum(tally -> tally.digest)), (cpuNanos() - cpu) / 1e9, wall);
    return sent / wall;
  }

  /** Returns how many messages the lanes sent. */
  private static long send(int lanes, double rate, long start, double seconds)
      throws InterruptedException {
    current = new Run(lanes, rate, start, start + (long) (seconds * 1e9), new LinkedBlockingQueue<>());
    long sent = 0;
    for (int lane = 0; lane < lanes; lane++) {
      Long more = current.sent().poll(PATIENCE_SECONDS + (long) seconds, TimeUnit.SECONDS);
      if (more == null) {
        throw new IllegalStateException("the source has stalled");
      }
      sent += more;
    }
    return sent;
  }

  /** False if outputs stop for two seconds before there are this many. */
  private static boolean arrives(long outputs) throws InterruptedException {
    long seen = -1;
    for (int quietMillis = 0; quietMillis < 2000; quietMillis++) {
      long now = Tally.sum(tally -> tally.messages.get());
      if (now >= outputs) {
        return true;
      }
      quietMillis = now == seen ? quietMillis : 0;
      seen = now;
      Thread.sleep(1);
    }
    return false;
  }

  private static long cpuNanos() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
  }
}
