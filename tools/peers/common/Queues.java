package peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.jms.CompletionListener;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.qpid.jms.JmsConnectionFactory;

/**
 * The source and the sink on a broker, through Qpid JMS: a prefetch of 1,000, persistent sends that
 * don't wait for each other, and no message acknowledged before its outputs are confirmed.
 */
final class Queues {
  private static final String URL = System.getProperty("rig.broker");
  static final boolean IN_USE = !URL.isEmpty();
  static final AtomicLong CONFIRMED = new AtomicLong();

  private static final int INDIVIDUAL_ACKNOWLEDGE = 101;
  private static final String[] MORE =
      IntStream.range(0, Item.MORE_PROPERTIES).mapToObj(n -> "field" + n).toArray(String[]::new);

  private Queues() {}

  static void awaitAllConfirmations() {
    while (IN_USE && CONFIRMED.get() < Tally.sum(tally -> tally.messages.get())) {
      LockSupport.parkNanos(100_000);
    }
  }

  private interface Call<T> {
    T call() throws JMSException;
  }

  private static <T> T surely(Call<T> call) {
    try {
      return call.call();
    } catch (JMSException error) {
      throw new IllegalStateException(error);
    }
  }

  /** Apart, so that a run with no broker loads none of Qpid. */
  private static final class Shared {
    static final Connection CONNECTION = surely(() -> {
      var made = new JmsConnectionFactory(URL + "?jms.validatePropertyNames=false").createConnection();
      made.start();
      return made;
    });
  }

  static final class Source {
    private final MessageConsumer consumer;
    /** The newest that {@link #next} took. */
    Message last;

    /** Unless messages are acknowledged singly, acknowledging one covers all before it. */
    Source(boolean singly) {
      int mode = singly ? INDIVIDUAL_ACKNOWLEDGE : Session.CLIENT_ACKNOWLEDGE;
      Session session = surely(() -> Shared.CONNECTION.createSession(false, mode));
      consumer = surely(() -> session.createConsumer(session.createQueue("bench.in")));
    }

    Item next() {
      return surely(() -> {
        last = consumer.receive(10_000);
        if (last == null) {
          throw new JMSException("the queue has run dry");
        }
        Item item = new Item();
        String text = ((TextMessage) last).getText();
        item.text = Work.READS_BYTES ? null : text;
        item.bytes = Work.READS_BYTES ? text.getBytes(UTF_8) : null;
        var properties = item.properties = new Item.Properties();
        properties.type = last.getJMSType();
        properties.region = last.getStringProperty("region");
        properties.customer = last.getStringProperty("customer");
        properties.channel = last.getLongProperty("channel");
        properties.store = last.getLongProperty("store");
        properties.batch = last.getLongProperty("batch");
        for (int extra = 0; extra < MORE.length; extra++) {
          properties.more[extra] = last.getStringProperty(MORE[extra]);
        }
        return item;
      });
    }

    static void acknowledge(Object message) {
      surely(() -> {
        ((Message) message).acknowledge();
        return null;
      });
    }
  }

  /** Confirmations come in the order of sending. */
  static final class Sink implements CompletionListener {
    private final Session session = surely(() -> Shared.CONNECTION.createSession());
    private final MessageProducer producer =
        surely(() -> session.createProducer(session.createQueue("bench.out")));

    void send(Item item) {
      surely(() -> {
        Message message = session.createTextMessage(item.text);
        var properties = item.properties;
        message.setJMSType(properties.type);
        message.setStringProperty("region", properties.region);
        message.setStringProperty("customer", properties.customer);
        message.setLongProperty("channel", properties.channel);
        message.setLongProperty("store", properties.store);
        message.setLongProperty("batch", properties.batch);
        for (int extra = 0; extra < MORE.length; extra++) {
          message.setStringProperty(MORE[extra], properties.more[extra]);
        }
        producer.send(message, this);
        return null;
      });
    }

    @Override
    public void onCompletion(Message message) {
      CONFIRMED.incrementAndGet();
    }

    @Override
    public void onException(Message message, Exception error) {
      Rig.die(error);
    }
  }
}
