# A loop and a condition. Arithmetic is decimal, so prices come out exact.
#
#   trellis run examples/pricing.yaml --input '{"lines": [{"price": 19.99, "qty": 3}, {"price": 45.1, "qty": 1}]}'
key: pricing
title: Price an order

# A JSON Schema. An input that fails it is refused before anything runs.
input:
  type: object
  required: [lines]
  properties:
    lines:
      type: array
      items: {type: object, required: [price, qty]}

nodes:
  - key: lines
    type: loop
    config:
      target: <<input.lines>>
      collect: <<jobsMapByNodeKey.amount>> # gathered, round by round, in `results`
    branches:
      - name: body
        nodes:
          - key: amount
            type: calculation
            config:
              expression: scopes.lines.item.price * scopes.lines.item.qty

  - key: subtotal
    type: calculation
    config:
      expression: sum(jobsMapByNodeKey.lines.results)

  - key: large
    type: condition
    config:
      expression: jobsMapByNodeKey.subtotal >= 100
    branches:
      - name: then
        nodes:
          - key: discount
            type: calculation
            config:
              expression: round(jobsMapByNodeKey.subtotal * 0.1, 2)

  # A branch's results stay readable after it. A node that did not run has none.
  - key: price
    type: output
    config:
      value:
        subtotal: <<jobsMapByNodeKey.subtotal>>
        discount: <<jobsMapByNodeKey.discount ?? 0>>
        total: <<jobsMapByNodeKey.subtotal - (jobsMapByNodeKey.discount ?? 0)>>
