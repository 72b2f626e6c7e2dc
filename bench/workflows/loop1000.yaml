key: loop1000
nodes:
  - key: rounds
    type: loop
    config: {target: 1000}
    branches:
      - name: body
        nodes:
          # Each round adds to the one before, so the output shows that all of them ran.
          - key: sum
            type: calculation
            config:
              expression: (jobsMapByNodeKey.sum ?? input.n) + scopes.rounds.index
  - {key: done, type: output, config: {value: <<jobsMapByNodeKey.sum>>}}
