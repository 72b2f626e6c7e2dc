key: offer
nodes:
  - key: test
    type: split
    config:
      weights: {usual: 9, discount: 1}
      by: <<input.customer>>
    branches:
      - name: usual
        nodes: [{key: full, type: calculation, config: {expression: 100}}]
      - name: discount
        nodes: [{key: less, type: calculation, config: {expression: 100 * 0.8}}]
  - key: done
    type: output
    config: {value: <<jobsMapByNodeKey.test>>}
