package peers;

/** A message, or a part of one. Its fields are public so that Flink treats it as a POJO. */
public final class Item {
  static final int MORE_PROPERTIES = Integer.getInteger("rig.properties") - 5;

  /** What every item inherits from its source message. */
  public static final class Properties {
    public String type = "order";
    public String region = "eu";
    public String customer;
    public long channel;
    public long store;
    public long batch;
    public String[] more = MORE_PROPERTIES > 0 ? new String[MORE_PROPERTIES] : null;
  }

  public Properties properties;
  public String text;
  /** In place of a source message's text, for the parsers that are faster on bytes. */
  public byte[] bytes;
  /** Noted while parsing, so that the branch need not parse again. */
  public String status;
  /** By {@code System.nanoTime}, or 0 if the run is not paced. */
  public long due;

  Item child(String childText, String childStatus) {
    Item child = new Item();
    child.properties = properties;
    child.text = childText;
    child.status = childStatus;
    child.due = due;
    return child;
  }
}
