package peers;

import java.util.ArrayList;
import java.util.List;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.Producer;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.support.ExpressionAdapter;

/** Camel: a route for each lane, which runs from end to end on the thread that feeds it. */
public final class Main {
  private Main() {}

  public static void main(String[] unused) {
    Rig.measure(() -> {
      CamelContext camel = new DefaultCamelContext();
      camel.disableJMX();
      camel.setStreamCaching(false);
      camel.setMessageHistory(false);
      RouteBuilder.addRoutes(camel, routes -> {
        routes.errorHandler(routes.noErrorHandler());
        for (int lane = 0; lane < Rig.LANES; lane++) {
          define(routes.from("direct:" + lane));
        }
      });
      camel.start();
      for (int lane = 0; lane < Rig.LANES; lane++) {
        Producer route = camel.getEndpoint("direct:" + lane).createProducer();
        route.start();
        Feed feed = new Feed(lane, true);
        new Thread(() -> drive(feed, route)).start();
      }
    });
  }

  private static void define(RouteDefinition route) {
    Work work = new Work();
    Tally tally = Tally.open();
    var items = new ExpressionAdapter() {
      @Override
      public Object evaluate(Exchange exchange) {
        List<Item> found = new ArrayList<>();
        work.select(itemOf(exchange), found::add);
        return found;
      }
    };
    switch (Rig.workload) {
      case "router" -> route
          .process(each -> each.getIn().setBody(work.route(itemOf(each))))
          .process(each -> tally.add(itemOf(each)));
      // Camel has no grouping, so each lane keeps its own counts.
      case "words", "skewed" -> route.split(items).streaming()
          .process(each -> tally.countWord(itemOf(each).text, itemOf(each).due));
      default -> route.split(items).streaming()
          .filter(each -> Work.isLate(itemOf(each)))
          .process(each -> each.getIn().setBody(Work.alert(itemOf(each))))
          .end()
          .process(each -> tally.add(itemOf(each)));
    }
  }

  private static void drive(Feed feed, Producer route) {
    try {
      while (true) {
        Item message = feed.pollOrSleep();
        if (message != null) {
          Exchange exchange = route.getEndpoint().createExchange();
          exchange.getIn().setBody(message);
          route.process(exchange);
          if (exchange.getException() != null) {
            throw exchange.getException();
          }
        }
      }
    } catch (Exception error) {
      Rig.die(error);
    }
  }

  private static Item itemOf(Exchange exchange) {
    return (Item) exchange.getIn().getBody();
  }
}
