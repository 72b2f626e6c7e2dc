# Retry a call, and fall back when it still fails. With nothing listening at
# the address below, you see the fallback.
#
#   trellis run examples/retry.yaml --env RATES=http://127.0.0.1:8080 --jobs
key: retry
title: Look up a rate, or fall back
nodes:
  - key: lookup
    type: try
    branches:
      - name: body
        nodes:
          - key: fetch
            type: request
            timeout: 5s
            retry: {attempts: 3, delay: 100ms} # each attempt has the same Idempotency-Key
            config:
              url: <<env.RATES>>/rates/EUR
          - key: live
            type: output
            config:
              value:
                rate: <<jobsMapByNodeKey.fetch.body.rate>>

      # Runs only if the body fails. The execution then goes on as usual.
      - name: catch
        nodes:
          - key: fallback
            type: output
            config:
              value:
                rate: 1.1
                failedAt: <<scopes.lookup.error.node>> # also status, message and result
