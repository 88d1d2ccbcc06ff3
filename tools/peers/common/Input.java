package peers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** The messages of one pass, the size of the first, and how many outputs the pass must give. */
record Input(Item[] messages, long size, long outputs) {
  private static final String[] OUTPUTS = System.getProperty("rig.outputs").split(",");
  static final int COUNT = OUTPUTS.length;

  static long outputsAMessage(int number) {
    return Long.parseLong(OUTPUTS[number]) / folder(number).toFile().list().length;
  }

  private static Path folder(int number) {
    return Path.of(System.getProperty("rig.bodies"), "" + number);
  }

  static Input read(int number) throws IOException {
    Path folder = folder(number);
    Item[] messages = new Item[folder.toFile().list().length];
    for (int index = 0; index < messages.length; index++) {
      Path file = folder.resolve("" + index);
      Item message = messages[index] = new Item();
      if (Work.READS_BYTES) {
        message.bytes = Files.readAllBytes(file);
      } else {
        message.text = Files.readString(file);
      }
      var properties = message.properties = new Item.Properties();
      properties.customer = "c" + index % 200;
      properties.channel = properties.store = properties.batch = Files.size(file);
      if (properties.more != null) {
        Arrays.setAll(properties.more, extra -> "value " + extra);
      }
    }
    return new Input(messages, messages[0].properties.batch, Long.parseLong(OUTPUTS[number]));
  }
}
