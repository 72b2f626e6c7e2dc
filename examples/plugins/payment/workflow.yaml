key: checkout
input: {type: object, required: [cents]}
nodes:
  - key: pay
    type: payment
    config:
      provider: <<env.PAYMENTS>>/payments
      token: <<env.PAYMENTS_TOKEN>>
      amount: <<input.cents>>
      expiry: 2h
  - key: done
    type: output
    config: {value: <<jobsMapByNodeKey.pay>>}
