key: single
nodes:
  - {key: sum, type: calculation, config: {expression: input.n + 1}}
  - {key: done, type: output, config: {value: <<jobsMapByNodeKey.sum>>}}
