package peers;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * Takes a peer through the runs that tools/bench/peer_runs.cc asks for, and prints a line for each:
 * its kind, messages sent, outputs, their characters, their digest, CPU seconds and wall seconds.
 */
final class Rig {
  /** Starts an engine that reads from {@link Feed} and writes to {@link Tally}. */
  interface Engine {
    void start() throws Exception;
  }

  /** Each lane adds to {@code sent} when it has finished. */
  record Run(int lanes, double rate, long start, long end, BlockingQueue<Long> sent) {}

  private static final int ROUNDS = 3;
  private static final int PATIENCE_SECONDS = 40;

  static final String workload = System.getProperty("rig.workload");
  static final boolean countsWords = Boolean.getBoolean("rig.words");
  /** Whether all that follows the first step is on a second worker. */
  static final boolean twoWorkers = Boolean.getBoolean("rig.twoWorkers");
  /** Whether two cores and latency are measured too. */
  private static final boolean thorough = Boolean.getBoolean("rig.thorough");
  static final int LANES = thorough ? 2 : 1;
  private static final double SECONDS = Double.parseDouble(System.getProperty("rig.seconds"));
  /** A network is as much code again to compile. */
  private static final int MOST_WARMING_STEPS = Queues.IN_USE || twoWorkers ? 20 : 12;
  static volatile Input input;
  static volatile Run current;

  private Rig() {}

  static void measure(Engine engine) {
    Thread.setDefaultUncaughtExceptionHandler((thread, error) -> die(error));
    try {
      for (int number = 0; number < Input.COUNT; number++) {
        input = Input.read(number);
        if (number == 0) {
          engine.start();
        }
        script(number == 0);
      }
      Queues.awaitAllConfirmations();
    } catch (Exception error) {
      die(error);
    }
    Runtime.getRuntime().halt(0);
  }

  static void die(Throwable error) {
    error.printStackTrace();
    Runtime.getRuntime().halt(1);
  }

  private static void script(boolean cold) throws Exception {
    Tally.digesting = true;
    run("check", 1, 0, 0);
    Tally.digesting = false;
    System.out.println("first " + Tally.firstNanos);
    warmUp(cold ? 3 : 1);
    for (int round = 0; thorough && round < ROUNDS; round++) {
      run("two", LANES, 0, SECONDS / 3);
    }
    String cores = status("Cpus_allowed_list:");
    pin(System.getProperty("rig.core"));
    double topRate = 0;
    for (int round = 0; round < ROUNDS; round++) {
      topRate = Math.max(topRate, run("one", 1, 0, SECONDS));
    }
    // Before the latencies, which take memory of their own.
    System.out.println("memory " + Long.parseLong(status("VmHWM:")) / 1024.0 + " "
        + Long.parseLong(status("RssFile:")) / 1024.0);
    if (thorough) {
      measureLatency(topRate / 2);
    }
    pin(cores);
    System.out.println("end");
  }

  private static void measureLatency(double rate) throws InterruptedException {
    Tally.latencyMicros = new float[1 << 20];
    run("warm", 1, rate, SECONDS / 3);
    Tally.LATENCIES.set(0);
    run("paced", 1, rate, SECONDS);
    float[] micros = Arrays.copyOf(Tally.latencyMicros, Tally.LATENCIES.get());
    Arrays.sort(micros);
    int last = micros.length - 1;
    System.out.printf(Locale.ROOT, "latency %f %f %f %f%n", rate, micros[last / 2],
        micros[(int) (last * 0.99)], micros[(int) (last * 0.999)]);
  }

  /**
   * Until a step leaves the compiler idle for nine tenths of the time, and is no faster than those
   * before it. Steps are measured in CPU time, so that a loaded machine does not cut them short, and
   * have every kind of run in them.
   */
  private static void warmUp(int leastSteps) throws InterruptedException {
    var compiler = ManagementFactory.getCompilationMXBean();
    double best = 0;
    for (int step = 1; step <= MOST_WARMING_STEPS; step++) {
      long compiling = compiler.getTotalCompilationTime();
      long began = System.nanoTime();
      if (thorough) {
        run("warm", 1, run("warm", LANES, 0, 0.2) / 4, 0.1);
      }
      long cpu = cpuNanos();
      long outputs = Tally.sum(tally -> tally.messages.get());
      while (cpuNanos() < cpu + 700_000_000) {
        run("warm", 1, 0, 0.4);
      }
      double speed = (Tally.sum(tally -> tally.messages.get()) - outputs) / (double) (cpuNanos() - cpu);
      boolean gained = step > 1 && speed > best * 1.05;
      best = Math.max(best, speed);
      compiling = compiler.getTotalCompilationTime() - compiling;
      if (step >= leastSteps && !gained && compiling * 1e6 < (System.nanoTime() - began) / 10) {
        return;
      }
    }
  }

  /** Returns messages a second. */
  private static double run(String kind, int lanes, double rate, double seconds)
      throws InterruptedException {
    long outputs = Tally.sum(tally -> tally.messages.get());
    long characters = Tally.sum(tally -> tally.characters);
    long digest = Tally.sum(tally -> tally.digest);
    // Idle lanes sleep, and get time to notice.
    long start = System.nanoTime() + 20_000_000;
    long cpu = cpuNanos();
    long sent = send(lanes, rate, start, seconds);
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
    while (!arrives(outputs + sent / input.messages().length * input.outputs())) {
      if (System.nanoTime() > deadline) {
        throw new IllegalStateException("outputs are missing");
      }
      // Storm now and then keeps the end of a run in a batch until more tuples follow.
      if (!Tally.digesting) {
        sent += send(1, 0, System.nanoTime(), 0);
      }
    }
    double wall = (System.nanoTime() - start) / 1e9;
    System.out.printf(Locale.ROOT, "run %s %d %d %d %s %f %f%n", kind, sent,
        Tally.sum(tally -> tally.messages.get()) - outputs,
        Tally.sum(tally -> tally.characters) - characters,
        Long.toUnsignedString(Tally.sum(tally -> tally.digest) - digest),
        (cpuNanos() - cpu) / 1e9, wall);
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

  private static void pin(String cores) throws IOException, InterruptedException {
    var pin = new ProcessBuilder("taskset", "-apc", cores, "" + ProcessHandle.current().pid());
    // It also fails when a thread ends while it goes through them.
    for (int tries = 0; tries < 5; tries++) {
      if (pin.redirectOutput(ProcessBuilder.Redirect.DISCARD).start().waitFor() == 0) {
        return;
      }
    }
    throw new IllegalStateException("taskset failed");
  }

  private static String status(String key) throws IOException {
    var words = Arrays.asList(Files.readString(Path.of("/proc/self/status")).split("\\s+"));
    return words.get(words.indexOf(key) + 1);
  }
}
