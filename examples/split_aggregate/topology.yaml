# Splits each order, marks its items in parallel, and puts the order together again:
#   millrace run topology.yaml
name: split-aggregate
spouts:
  - {id: orders, type: file, path: orders.txt, format: lines}
bolts:
  - id: items
    type: select
    Ruleset: [{Name: order, XPath: /order/item}]
  - id: mark
    type: action
    parallelism: 4
    Ruleset:
      - Name: all
        FormatterArgument: [{FieldName: body, Substitution: 's/<item/<item checked="yes"/'}]
  - {id: whole, type: aggregate, format: xml, root: order}
  - {id: out, type: file, path: stdout, format: lines}
streams:
  - {from: orders, to: items}
  - {from: items, stream: done, to: mark}
  - {from: mark, stream: done, to: whole}
  - {from: whole, to: out}
