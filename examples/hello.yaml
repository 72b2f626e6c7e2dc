# The smallest useful workflow: it needs no input and no network.
#
#   trellis run examples/hello.yaml
#   trellis run examples/hello.yaml --input '{"name": "Ada"}'
key: hello
title: Say hello
nodes:
  # Nodes run in order. Each has a key of your choosing, and a type.
  - key: name
    type: calculation
    config:
      expression: input.name ?? "world"

  # << >> inserts a value. A node's result is jobsMapByNodeKey.<its key>.
  - key: greet
    type: output
    config:
      value: Hello, <<jobsMapByNodeKey.name>>!
