# Splits each XML order into its items. Items in stock go to shipping, and the others raise an alert.
name: orders
config:
  topology.workers: 2
  topology.message.timeout.secs: 30
spouts:
  - id: orders
    type: jms
    url: ${BROKER_URL:-amqp://127.0.0.1:5672}
    queue: orders
    attempts: 5
    deadLetter: orders.dead
bolts:
  - id: items
    type: select
    parallelism: 4
    Ruleset:
      - Name: order
        JMSPropertyGroup: [{JMSType: ^order$}]
        XPath: /order/item
        StringProperty: {}
  - id: route
    type: branch
    targetElement: /item/status
    conditions:
      - {type: equals, value: backorder, event: late}
  - id: alert
    type: action
    file: node_action.json
  - {id: shipping, type: jms, url: "${BROKER_URL:-amqp://127.0.0.1:5672}", queue: shipping}
  - {id: alerts, type: jms, url: "${BROKER_URL:-amqp://127.0.0.1:5672}", queue: alerts}
streams:
  - {from: orders, to: items}
  - {from: items, stream: done, to: route}
  - {from: route, stream: default, to: shipping}
  - {from: route, to: alert, grouping: {type: FIELDS, streamId: late, args: [region]}}
  - {from: alert, stream: escalation, to: alerts}
