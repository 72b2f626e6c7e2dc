key: sleeps
nodes:
  - {key: rest, type: delay, config: {until: "2100-01-01T00:00:00Z"}}
  - {key: done, type: output, config: {value: woke}}
---
key: waits
concurrency: {limit: 1}
nodes:
  - {key: secret, type: calculation, config: {expression: env.SECRET}}
  - key: each
    type: loop
    config: {target: 200}
    branches: [{name: body, nodes: [{key: round, type: calculation, config: {expression: scopes.each.index}}]}]
  - key: all
    type: parallel
    branches:
      - {name: callback, nodes: [{key: paid, type: callback}]}
      - {name: person, nodes: [{key: review, type: approval, config: {assignees: reviewer@example.com}}]}
      - {name: starter, nodes: [{key: address, type: ask, config: {message: "Where to?"}}]}
      - {name: worker, nodes: [{key: code, type: worker}]}
      - {name: child, nodes: [{key: child, type: subflow, config: {workflow: sleeps}}]}
  - {key: early, type: signal, config: {name: early}}
  - key: done
    type: output
    config:
      value:
        - <<input.number>>
        - <<len(input.large)>>
        - <<jobsMapByNodeKey.secret == env.SECRET>>
        - <<jobsMapByNodeKey.round>>
        - <<jobsMapByNodeKey.paid>>
        - <<jobsMapByNodeKey.review.outcome>>
        - <<jobsMapByNodeKey.address>>
        - <<jobsMapByNodeKey.code>>
        - <<jobsMapByNodeKey.child>>
        - <<jobsMapByNodeKey.early>>
