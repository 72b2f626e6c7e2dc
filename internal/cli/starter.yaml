# yaml-language-server: $schema={schema}
key: {key}
title: Price an order
input:
  type: object
  properties:
    price: {type: number}
    qty: {type: integer, minimum: 1}
nodes:
  # Nodes run in order. A node's result is jobsMapByNodeKey.<its key>.
  - key: total
    type: calculation
    config:
      expression: (input.price ?? 19.9) * (input.qty ?? 1)

  - key: large
    type: condition
    config:
      expression: jobsMapByNodeKey.total > 100
    branches:
      - name: then
        nodes:
          # << >> inserts a value, or the value of an expression.
          - key: discounted
            type: output
            config:
              value: <<jobsMapByNodeKey.total * 0.9>>
      - name: else
        nodes:
          - key: full
            type: output
            config:
              value: <<jobsMapByNodeKey.total>>
