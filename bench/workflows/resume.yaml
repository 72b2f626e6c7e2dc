key: resume
nodes:
  - {key: answer, type: callback}
  - {key: sum, type: calculation, config: {expression: input.n + jobsMapByNodeKey.answer.n}}
  - {key: done, type: output, config: {value: <<jobsMapByNodeKey.sum>>}}
