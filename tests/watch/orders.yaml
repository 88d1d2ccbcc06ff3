name: orders
config: {topology.workers: 2, topology.worker.threads: 1, topology.message.timeout.secs: 2}
spouts:
  - {id: in, type: jms, url: "${BROKER}", queue: in, attempts: 2, backoff: 10ms}
bolts:
  - id: split
    type: select
    parallelism: 2
    Ruleset: [{Name: order, JMSPropertyGroup: [{JMSType: ^order$}], XPath: /order/item}]
  - {id: act, type: scripted}
  - {id: out, type: jms, url: "${BROKER}", queue: out}
streams:
  - {from: in, to: split}
  - {from: split, stream: done, to: act}
  - {from: act, to: out}
