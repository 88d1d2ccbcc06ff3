import java.io.File;
import java.util.Set;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.security.CheckType;
import org.apache.activemq.artemis.core.security.Role;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.settings.impl.AddressFullMessagePolicy;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.spi.core.security.ActiveMQSecurityManager;

/** Runs Artemis on loopback. Arguments: FOLDER PORT TLS_PORT KEY_STORE OTHER_ADDRESS_OR_EMPTY. */
public final class ArtemisServer implements ActiveMQSecurityManager {
  private ArtemisServer() {}

  @Override
  public boolean validateUser(String user, String password) {
    return user == null || user.equals("app") && "secret".equals(password);
  }

  @Override
  public boolean validateUserAndRole(String user, String password, Set<Role> roles, CheckType type) {
    return validateUser(user, password);
  }

  public static void main(String[] arguments) throws Exception {
    Configuration config = new ConfigurationImpl();
    config.setBrokerInstance(new File(arguments[0]));
    config.setJournalType(JournalType.NIO).setJMXManagementEnabled(false).setMaxDiskUsage(-1);
    String acceptor = "tcp://%s:%s?protocols=AMQP";
    config.addAcceptorConfiguration("plain", acceptor.formatted("127.0.0.1", arguments[1]));
    if (!arguments[4].isEmpty()) {
      config.addAcceptorConfiguration("other", acceptor.formatted(arguments[4], arguments[1]));
    }
    config.addAcceptorConfiguration(
        "tls",
        acceptor.formatted("127.0.0.1", arguments[2])
            + ";sslEnabled=true;keyStorePassword=secret;keyStorePath="
            + arguments[3]);
    config.addAddressSetting(
        "#", new AddressSettings().setAutoDeleteQueues(false).setAutoDeleteAddresses(false));
    config.addAddressSetting(
        "missing.#", new AddressSettings().setAutoCreateQueues(false).setAutoCreateAddresses(false));
    config.addAddressSetting(
        "small.#",
        new AddressSettings()
            .setMaxSizeBytes(5000)
            .setPageSizeBytes(1000)
            .setAddressFullMessagePolicy(AddressFullMessagePolicy.FAIL));

    ActiveMQServer server = ActiveMQServers.newActiveMQServer(config, null, new ArtemisServer());
    server.start();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(server)));
    System.out.println("ready");
    Thread.currentThread().join();
  }

  private static void stop(ActiveMQServer server) {
    try {
      server.stop();
    } catch (Exception error) {
      throw new IllegalStateException(error);
    }
  }
}
