key: refund
title: Refund an order
timeout: 24h
triggers: [{type: webhook}]
input: {type: object, required: [price, qty]}
nodes:
  - key: total
    type: calculation
    config: {expression: input.price * input.qty}
  - key: paid
    type: callback
    timeout: 2h
    branches:
      - name: register
        nodes:
          - key: ask
            type: request
            retry: {attempts: 3, delay: 1s}
            atMostOnce: true
            config:
              url: <<env.PAYMENTS>>/refunds
              body:
                note: |
                  Remboursé
                  in full
                amount: <<jobsMapByNodeKey.total>>
                account: 9007199254740993
