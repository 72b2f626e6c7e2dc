key: chain10
nodes:
  - {key: step1, type: calculation, config: {expression: input.n + 1}}
  - {key: step2, type: calculation, config: {expression: jobsMapByNodeKey.step1 + 1}}
  - {key: step3, type: calculation, config: {expression: jobsMapByNodeKey.step2 + 1}}
  - {key: step4, type: calculation, config: {expression: jobsMapByNodeKey.step3 + 1}}
  - {key: step5, type: calculation, config: {expression: jobsMapByNodeKey.step4 + 1}}
  - {key: step6, type: calculation, config: {expression: jobsMapByNodeKey.step5 + 1}}
  - {key: step7, type: calculation, config: {expression: jobsMapByNodeKey.step6 + 1}}
  - {key: step8, type: calculation, config: {expression: jobsMapByNodeKey.step7 + 1}}
  - {key: step9, type: calculation, config: {expression: jobsMapByNodeKey.step8 + 1}}
  - {key: step10, type: calculation, config: {expression: jobsMapByNodeKey.step9 + 1}}
  - {key: done, type: output, config: {value: <<jobsMapByNodeKey.step10>>}}
