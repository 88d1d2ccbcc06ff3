package peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.aalto.stax.InputFactoryImpl;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import org.codehaus.stax2.XMLStreamReader2;
import org.codehaus.stax2.io.Stax2ByteArraySource;

/**
 * The steps that every peer runs, each written for its one job: a single streaming pass, no tree,
 * and items cut from the input rather than written again. Each thread has its own.
 */
final class Work {
  static final boolean READS_BYTES =
      Set.of("xml", "deep-xml", "attributes", "json", "escaped-json").contains(Rig.workload);
  private static final String ORDERS = "urn:example:orders";

  private final String workload = Rig.workload;
  private final Matcher matcher = Pattern.compile("\\[sku=\\d+ [^\\]]*\\]").matcher("");
  private final InputFactoryImpl xml = new InputFactoryImpl();
  private final JsonFactory json = new JsonFactory();
  private final Map<String, String> desks = new HashMap<>();

  Work() {
    xml.configureForSpeed();
    for (int rule = 0; rule < 200; rule++) {
      desks.put("c" + rule, "desk " + rule + ": ");
    }
  }

  /** The first step of a workload, which for the router is the only one. */
  void select(Item message, Consumer<Item> out) {
    if (!message.properties.type.equals("order")) {
      return;
    }
    try {
      switch (workload) {
        case "split", "properties" -> cut(message, '\n', out);
        case "words", "skewed" -> cut(message, ' ', out);
        case "regex" -> match(message, out);
        case "xml" -> readXml(message, out);
        case "deep-xml" -> readDeepXml(message, out);
        case "attributes" -> readAttributes(message, out);
        case "json", "escaped-json" -> readJson(message, out);
        case "router" -> out.accept(route(message));
        default -> throw new IllegalArgumentException("no workload is called " + workload);
      }
    } catch (IOException | XMLStreamException error) {
      throw new IllegalStateException(error);
    }
  }

  Item route(Item message) {
    return message.child(desks.get(message.properties.customer) + message.text, null);
  }

  static boolean isLate(Item item) {
    return item.status != null ? item.status.equals("backorder") : item.text.contains("=backorder");
  }

  static Item alert(Item item) {
    return item.child("late in " + item.properties.region + ": " + item.text, null);
  }

  private static void cut(Item message, char delimiter, Consumer<Item> out) {
    String text = message.text;
    for (int start = 0, end; (end = text.indexOf(delimiter, start)) >= 0; start = end + 1) {
      out.accept(message.child(text.substring(start, end), null));
    }
  }

  private void match(Item message, Consumer<Item> out) {
    for (matcher.reset(message.text); matcher.find(); ) {
      out.accept(message.child(matcher.group(), null));
    }
  }

  private void readXml(Item message, Consumer<Item> out) throws XMLStreamException {
    XMLStreamReader2 reader = open(message);
    long start = 0;
    String status = "";
    while (reader.hasNext()) {
      int event = reader.next();
      if (event == XMLStreamConstants.START_ELEMENT) {
        if (isAt(reader, 2, "item")) {
          start = reader.getLocationInfo().getStartingByteOffset();
          status = "";
        } else if (isAt(reader, 3, "status")) {
          status = reader.getElementText();
        }
      } else if (event == XMLStreamConstants.END_ELEMENT && isAt(reader, 2, "item")) {
        out.accept(slice(message, start, reader.getLocationInfo().getEndingByteOffset(), status));
      }
    }
    reader.close();
  }

  /** An item gets the declaration that it inherited, without which it is not well-formed. */
  private void readDeepXml(Item message, Consumer<Item> out) throws XMLStreamException {
    XMLStreamReader2 reader = open(message);
    int depth = 0;
    int start = 0;
    String status = "";
    while (reader.hasNext()) {
      int event = reader.next();
      if (event == XMLStreamConstants.START_ELEMENT) {
        if (reader.getLocalName().equals("item") && ORDERS.equals(reader.getNamespaceURI())) {
          depth = reader.getDepth();
          start = (int) reader.getLocationInfo().getEndingByteOffset();
          status = "";
        } else if (isAt(reader, depth + 3, "status")
            && "urn:example:stock".equals(reader.getNamespaceURI())) {
          status = reader.getElementText();
        }
      } else if (event == XMLStreamConstants.END_ELEMENT && isAt(reader, depth, "item")) {
        Item item = slice(message, start, reader.getLocationInfo().getEndingByteOffset(), status);
        String prefix = reader.getPrefix();
        item.text = "<" + prefix + ":item xmlns:" + prefix + "=\"" + ORDERS + "\">" + item.text;
        out.accept(item);
      }
    }
    reader.close();
  }

  private void readAttributes(Item message, Consumer<Item> out) throws XMLStreamException {
    XMLStreamReader2 reader = open(message);
    while (reader.hasNext()) {
      if (reader.next() == XMLStreamConstants.START_ELEMENT && isAt(reader, 2, "item")) {
        long start = reader.getLocationInfo().getStartingByteOffset();
        String status = reader.getAttributeValue(null, "status");
        reader.skipElement();
        out.accept(slice(message, start, reader.getLocationInfo().getEndingByteOffset(), status));
      }
    }
    reader.close();
  }

  private XMLStreamReader2 open(Item message) throws XMLStreamException {
    var source = new Stax2ByteArraySource(message.bytes, 0, message.bytes.length);
    return (XMLStreamReader2) xml.createXMLStreamReader(source);
  }

  private static boolean isAt(XMLStreamReader2 reader, int depth, String name) {
    return reader.getDepth() == depth && reader.getLocalName().equals(name);
  }

  private void readJson(Item message, Consumer<Item> out) throws IOException {
    try (JsonParser parser = json.createParser(message.bytes)) {
      parser.nextToken();
      for (String key; (key = parser.nextFieldName()) != null; parser.skipChildren()) {
        parser.nextToken();
        while (key.equals("items") && parser.nextToken() == JsonToken.START_OBJECT) {
          long start = parser.currentTokenLocation().getByteOffset();
          String status = "";
          for (String name; (name = parser.nextFieldName()) != null; parser.skipChildren()) {
            parser.nextToken();
            status = name.equals("status") ? parser.getText() : status;
          }
          out.accept(slice(message, start, parser.currentLocation().getByteOffset(), status));
        }
      }
    }
  }

  private static Item slice(Item message, long start, long end, String status) {
    return message.child(new String(message.bytes, (int) start, (int) (end - start), UTF_8), status);
  }
}
