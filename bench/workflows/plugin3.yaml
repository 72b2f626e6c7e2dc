key: plugin3
nodes:
  - {key: call1, type: increment, config: {n: <<input.n>>}}
  - {key: call2, type: increment, config: {n: <<jobsMapByNodeKey.call1.n>>}}
  - {key: call3, type: increment, config: {n: <<jobsMapByNodeKey.call2.n>>}}
  - {key: done, type: output, config: {value: <<jobsMapByNodeKey.call3.n>>}}
