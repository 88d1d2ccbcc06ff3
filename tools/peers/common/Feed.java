package peers;

import java.util.concurrent.locks.LockSupport;

/** One source thread's messages. It sends whole passes over the bodies, for as long as a run lasts. */
final class Feed {
  private static final long IDLE_NANOS = 10_000_000;

  private final int lane;
  private final boolean settles;
  final Queues.Source queue;
  private Item[] messages;
  private Rig.Run run;
  private Rig.Run finished;
  private int index;
  private long sent;
  private long nanosToWait;

  /**
   * An engine that takes each message to its end before it asks for the next lets the feed settle
   * them with the broker, a pass at a time.
   */
  Feed(int lane, boolean settles) {
    this.lane = lane;
    this.settles = settles;
    queue = Queues.IN_USE ? new Queues.Source(!settles) : null;
  }

  /** Null if no message is due. */
  Item poll() {
    if (index == 0 && !mayBeginPass()) {
      return null;
    }
    Item message = Queues.IN_USE ? queue.next() : messages[index];
    if (run.rate() > 0) {
      long due = run.start() + (long) (sent * 1e9 / run.rate());
      nanosToWait = due - System.nanoTime();
      if (nanosToWait > 0) {
        return null;
      }
      byte[] bytes = message.bytes;
      message = message.child(message.text, null);
      message.bytes = bytes;
      message.due = due;
    }
    sent++;
    index = index + 1 == messages.length ? 0 : index + 1;
    return message;
  }

  /** The same, but it sleeps for a while before it gives null. */
  Item pollOrSleep() {
    Item message = poll();
    if (message == null) {
      LockSupport.parkNanos(Math.min(nanosToWait, IDLE_NANOS));
    }
    return message;
  }

  private boolean mayBeginPass() {
    if (Queues.IN_USE && settles && queue.last != null) {
      Queues.awaitAllConfirmations();
      Queues.Source.acknowledge(queue.last);
      queue.last = null;
    }
    run = Rig.current;
    messages = Rig.input.messages();
    nanosToWait = IDLE_NANOS;
    if (run == null || run == finished || lane >= run.lanes()) {
      return false;
    }
    long now = System.nanoTime();
    if (sent == 0 || now < run.end()) {
      nanosToWait = run.start() - now;
      return nanosToWait <= 0;
    }
    finished = run;
    run.sent().add(sent);
    sent = 0;
    return false;
  }
}
