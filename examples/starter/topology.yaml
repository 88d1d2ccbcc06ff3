# Splits each order into its items, and prints them: millrace run topology.yaml
# `millrace components` lists the types, and `millrace components jms` the keys of one.
name: starter
spouts:
  # For a broker: {id: orders, type: jms, url: "amqp://127.0.0.1:5672", queue: orders}
  - {id: orders, type: file, path: orders.txt, format: lines}
bolts:
  - id: items
    type: select
    Ruleset:
      - {Name: order, JSONPath: "$.items[*]"}
  - {id: out, type: file, path: stdout, format: lines}
streams:
  - {from: orders, to: items}
  - {from: items, stream: done, to: out}
