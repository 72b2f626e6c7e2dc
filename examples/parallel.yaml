# Branches side by side: ask two carriers, and take the first quote to arrive.
# Delays stand in for the calls, so that it runs anywhere.
#
#   trellis run examples/parallel.yaml --jobs
key: parallel
title: Take the first quote
nodes:
  - key: quotes
    type: parallel
    config:
      mode: any # the first branch to resolve wins; also all, race and allSettled
    branches:
      - name: sea # name them as you like
        nodes:
          # When the other branch wins, this job is cancelled and its timer withdrawn.
          - {key: askSea, type: delay, config: {duration: 1h}}
          - {key: seaQuote, type: output, config: {value: {carrier: sea, price: 12}}}
      - name: air
        nodes:
          - {key: askAir, type: delay, config: {duration: 200ms}}
          - {key: airQuote, type: output, config: {value: {carrier: air, price: 40}}}
