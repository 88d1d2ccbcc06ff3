package peers;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;

/** One thread's sink. It counts, digests and times as the bolt in rig_components.cc does. */
final class Tally {
  static final float[] LATENCY_MICROS = new float[1 << 20];
  static final AtomicInteger LATENCIES = new AtomicInteger();
  static volatile boolean digesting = true;
  static volatile long firstNanos;

  private static final int TIMED_EVERY = 17;
  private static final List<Tally> ALL = new CopyOnWriteArrayList<>();

  /** Written last, so whoever reads it sees the other two. */
  final AtomicLong messages = new AtomicLong();
  long bytes;
  long digest;
  private final Map<String, long[]> counts = new HashMap<>();

  static Tally open() {
    Tally tally = new Tally();
    ALL.add(tally);
    return tally;
  }

  static long sum(ToLongFunction<Tally> part) {
    return ALL.stream().mapToLong(part).sum();
  }

  void add(Item item) {
    add(item.text, item.properties.customer, 1, item.due);
  }

  void countWord(String word, long due) {
    add(word, "", ++counts.computeIfAbsent(word, unused -> new long[1])[0], due);
  }

  void add(String text, String customer, long count, long due) {
    long seen = messages.getPlain() + 1;
    bytes += text.length();
    if (digesting) {
      firstNanos = firstNanos == 0 ? System.nanoTime() : firstNanos;
      digest += count * (text + customer).chars().asLongStream().reduce(0, (sum, c) -> sum * 31 + c);
    }
    if (due != 0 && seen % TIMED_EVERY == 1 && LATENCIES.get() < LATENCY_MICROS.length - ALL.size()) {
      LATENCY_MICROS[LATENCIES.getAndIncrement()] = (System.nanoTime() - due) / 1e3f;
    }
    messages.setRelease(seen);
  }
}
