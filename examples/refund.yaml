# Wait for another system. A large refund is sent to a payment service, with a
# URL to POST to when it is done. The wait is stored, so it outlasts restarts.
#
#   trellis env set PAYMENTS https://payments.example.com
#   trellis apply examples/refund.yaml
#   trellis start refund --input '{"price": 60, "qty": 2}'
key: refund
title: Refund an order
triggers: [{type: webhook}] # POST /hooks/refund starts it too
input: {type: object, required: [price, qty]}
timeout: 24h
nodes:
  - key: total
    type: calculation
    config: {expression: input.price * input.qty}
  - key: large
    type: condition
    config: {expression: jobsMapByNodeKey.total > 100}
    branches:
      - name: then
        nodes:
          - key: paid
            type: callback
            timeout: 2h
            branches:
              - name: register # runs once the wait is stored, so the answer cannot come too early
                nodes:
                  - key: ask
                    type: request
                    retry: {attempts: 3, delay: 1s}
                    config:
                      method: POST
                      url: <<env.PAYMENTS>>/refunds
                      body:
                        amount: <<jobsMapByNodeKey.total>>
                        notify: <<scopes.paid.url>>
  - key: done
    type: output
    config: {value: <<jobsMapByNodeKey.total>>}
