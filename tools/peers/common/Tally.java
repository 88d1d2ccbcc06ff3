package peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;

/** One thread's sink. It counts, digests and times as the bolt in rig_components.cc does. */
final class Tally {
  /** The runs that warm up time their outputs too, into a little room. */
  static float[] latencyMicros = new float[1024];
  static final AtomicInteger LATENCIES = new AtomicInteger();
  static volatile boolean digesting;
  static volatile long firstNanos;

  private static final int TIMED_EVERY = 17;
  private static final boolean IGNORES_ORDER = Boolean.getBoolean("rig.ignoresOrder");
  private static final List<Tally> ALL = new CopyOnWriteArrayList<>();

  /** Written last, so whoever reads it sees the other two. */
  final AtomicLong messages = new AtomicLong();
  long characters;
  long digest;
  private final Map<String, long[]> counts = new HashMap<>();
  private final Queues.Sink queue = Queues.IN_USE ? new Queues.Sink() : null;

  static Tally open() {
    Tally tally = new Tally();
    ALL.add(tally);
    return tally;
  }

  static long sum(ToLongFunction<Tally> part) {
    return ALL.stream().mapToLong(part).sum();
  }

  void add(Item item) {
    if (Queues.IN_USE) {
      queue.send(item);
    }
    add(item.text, item.properties.customer, 1, item.due);
  }

  void countWord(String word, long due) {
    add(word, "", ++counts.computeIfAbsent(word, unused -> new long[1])[0], due);
  }

  void add(String text, String customer, long count, long due) {
    long seen = messages.getPlain() + 1;
    characters += text.length();
    if (digesting) {
      firstNanos = firstNanos == 0 ? System.nanoTime() : firstNanos;
      digest += count * digestOf(text, customer);
    }
    if (due != 0 && seen % TIMED_EVERY == 1 && LATENCIES.get() < latencyMicros.length - ALL.size()) {
      latencyMicros[LATENCIES.getAndIncrement()] = (System.nanoTime() - due) / 1e3f;
    }
    messages.setRelease(seen);
  }

  private static long digestOf(String text, String customer) {
    byte[] bytes = (text + customer).getBytes(UTF_8);
    if (IGNORES_ORDER) {
      Arrays.sort(bytes, 0, bytes.length - customer.length());
    }
    long sum = 0;
    for (byte letter : bytes) {
      sum = sum * 31 + (letter & 0xff);
    }
    return sum;
  }
}
