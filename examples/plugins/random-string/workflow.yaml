key: one-time-code
nodes:
  - key: code
    type: randomString
    config: {digit: 8}
  - key: done
    type: output
    config: {value: <<jobsMapByNodeKey.code>>}
