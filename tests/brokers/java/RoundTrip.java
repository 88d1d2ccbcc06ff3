import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageEOFException;
import jakarta.jms.MessageProducer;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.qpid.jms.JmsConnectionFactory;

/**
 * Sends every kind of JMS message to a topology, and fails unless each comes back the same.
 * Arguments: URL IN OUT, where OUT may be "temporary" to ask for replies on a temporary queue.
 */
public final class RoundTrip {
  private static final List<Object> PROPERTY_VALUES =
      Arrays.asList(true, (byte) -7, (short) 300, 70_000, 1L << 53 | 1, 1.5f, 0.1, "Malmö 🌊", "", null);

  private RoundTrip() {}

  public static void main(String[] arguments) throws JMSException {
    try (Connection connection = new JmsConnectionFactory(arguments[0]).createConnection()) {
      connection.start();
      Session session = connection.createSession();
      boolean replies = arguments[2].equals("temporary");
      var out = replies ? session.createTemporaryQueue() : session.createQueue(arguments[2]);
      MessageProducer producer = session.createProducer(session.createQueue(arguments[1]));
      MessageConsumer consumer = session.createConsumer(out);
      int number = 0;
      for (Message message : everyKind(session)) {
        boolean hasBody = message.getClass() != session.createMessage().getClass();
        if (!hasBody && arguments[1].startsWith("/queues/")) {
          continue; // RabbitMQ refuses it from any sender.
        }
        boolean even = ++number % 2 == 0;
        fill(message, number);
        message.setJMSReplyTo(replies || even ? out : session.createTopic("answers"));
        int mode = even ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT;
        producer.send(message, mode, number % 10, even ? 0 : 3_600_000);
        String sent = describe(message);
        Message back = consumer.receive(60_000);
        String received = back == null ? "nothing" : describe(back);
        if (!sent.equals(received)) {
          throw new AssertionError("sent\n" + sent + "\nbut received\n" + received);
        }
      }
      System.out.println(number + " came back the same");
    }
  }

  private static List<Message> everyKind(Session session) throws JMSException {
    BytesMessage bytes = session.createBytesMessage();
    bytes.writeBytes(new byte[] {0, -1, 10, -128});
    MapMessage map = session.createMapMessage();
    StreamMessage stream = session.createStreamMessage();
    List<Object> values = new ArrayList<>(PROPERTY_VALUES);
    values.addAll(List.of('é', new byte[] {1, -2}));
    for (Object value : values) {
      map.setObject("entry" + values.indexOf(value), value);
      stream.writeObject(value);
    }
    return List.of(
        session.createTextMessage("<order>Malmö 🌊</order>"),
        session.createTextMessage(""),
        session.createTextMessage(),
        session.createTextMessage("large ".repeat(200_000)),
        bytes,
        session.createBytesMessage(),
        map,
        session.createMapMessage(),
        stream,
        session.createObjectMessage(new ArrayList<>(List.of("an", "object"))),
        session.createObjectMessage(),
        session.createMessage());
  }

  private static void fill(Message message, int number) throws JMSException {
    message.setJMSType("type" + number);
    message.setJMSCorrelationID(
        List.of("plain", "ID:prefixed", "ID:AMQP_ULONG:42", "ID:AMQP_BINARY:00FF").get(number % 4));
    message.setStringProperty("JMSXGroupID", "group");
    message.setIntProperty("JMSXGroupSeq", number);
    for (Object value : PROPERTY_VALUES) {
      message.setObjectProperty("p" + PROPERTY_VALUES.indexOf(value), value);
    }
  }

  private static String describe(Message message) throws JMSException {
    Map<String, Object> facts = new TreeMap<>();
    facts.put("JMSMessageID", message.getJMSMessageID());
    facts.put("JMSCorrelationID", message.getJMSCorrelationID());
    facts.put("JMSType", message.getJMSType());
    facts.put("JMSTimestamp", message.getJMSTimestamp());
    facts.put("JMSExpiration", message.getJMSExpiration());
    facts.put("JMSDeliveryTime", message.getJMSDeliveryTime());
    facts.put("JMSDeliveryMode", message.getJMSDeliveryMode());
    facts.put("JMSPriority", message.getJMSPriority());
    facts.put("JMSRedelivered", message.getJMSRedelivered());
    facts.put("JMSReplyTo", typed(message.getJMSReplyTo()));
    for (Enumeration<?> names = message.getPropertyNames(); names.hasMoreElements(); ) {
      String name = (String) names.nextElement();
      facts.put(name, typed(message.getObjectProperty(name)));
    }
    // The sink adds this one for Artemis.
    facts.remove("_AMQ_DUPL_ID");
    return message.getClass().getSimpleName() + facts + body(message);
  }

  private static Object body(Message message) throws JMSException {
    if (message instanceof TextMessage text) {
      return typed(text.getText());
    } else if (message instanceof ObjectMessage object) {
      return typed(object.getObject());
    } else if (message instanceof BytesMessage bytes) {
      return typed(bytes.getBody(byte[].class));
    } else if (message instanceof MapMessage map) {
      Map<String, String> entries = new TreeMap<>();
      for (Enumeration<?> names = map.getMapNames(); names.hasMoreElements(); ) {
        String name = (String) names.nextElement();
        entries.put(name, typed(map.getObject(name)));
      }
      return entries;
    }
    return message instanceof StreamMessage stream ? valuesOf(stream) : "no body";
  }

  private static List<String> valuesOf(StreamMessage stream) throws JMSException {
    List<String> values = new ArrayList<>();
    stream.reset();
    try {
      while (true) {
        values.add(typed(stream.readObject()));
      }
    } catch (MessageEOFException end) {
      return values;
    }
  }

  private static String typed(Object value) {
    if (value == null) {
      return "null";
    }
    Object shown = value instanceof byte[] bytes ? Arrays.toString(bytes) : value;
    return value.getClass().getSimpleName() + ":" + shown;
  }
}
