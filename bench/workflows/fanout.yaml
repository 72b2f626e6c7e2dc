key: fanout
nodes:
  - key: fan
    type: parallel
    branches:
      - name: branch1
        nodes:
          - {key: first1, type: calculation, config: {expression: input.n + 1}}
          - {key: second1, type: calculation, config: {expression: jobsMapByNodeKey.first1 + 1}}
      - name: branch2
        nodes:
          - {key: first2, type: calculation, config: {expression: input.n + 2}}
          - {key: second2, type: calculation, config: {expression: jobsMapByNodeKey.first2 + 1}}
      - name: branch3
        nodes:
          - {key: first3, type: calculation, config: {expression: input.n + 3}}
          - {key: second3, type: calculation, config: {expression: jobsMapByNodeKey.first3 + 1}}
      - name: branch4
        nodes:
          - {key: first4, type: calculation, config: {expression: input.n + 4}}
          - {key: second4, type: calculation, config: {expression: jobsMapByNodeKey.first4 + 1}}
      - name: branch5
        nodes:
          - {key: first5, type: calculation, config: {expression: input.n + 5}}
          - {key: second5, type: calculation, config: {expression: jobsMapByNodeKey.first5 + 1}}
      - name: branch6
        nodes:
          - {key: first6, type: calculation, config: {expression: input.n + 6}}
          - {key: second6, type: calculation, config: {expression: jobsMapByNodeKey.first6 + 1}}
      - name: branch7
        nodes:
          - {key: first7, type: calculation, config: {expression: input.n + 7}}
          - {key: second7, type: calculation, config: {expression: jobsMapByNodeKey.first7 + 1}}
      - name: branch8
        nodes:
          - {key: first8, type: calculation, config: {expression: input.n + 8}}
          - {key: second8, type: calculation, config: {expression: jobsMapByNodeKey.first8 + 1}}
  - key: sum
    type: calculation
    config:
      expression: >-
        jobsMapByNodeKey.second1 + jobsMapByNodeKey.second2 + jobsMapByNodeKey.second3 + jobsMapByNodeKey.second4 +
        jobsMapByNodeKey.second5 + jobsMapByNodeKey.second6 + jobsMapByNodeKey.second7 + jobsMapByNodeKey.second8
  - {key: done, type: output, config: {value: <<jobsMapByNodeKey.sum>>}}
