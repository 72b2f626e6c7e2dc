# Cases for refund.yaml. They need no server and call nothing:
#
#   trellis test examples/refund.test.yaml
cases:
  - name: a small refund needs no payment
    input: {price: 19.99, qty: 3}
    expect: {output: 59.97, results: {large: false, paid: null}}

  - name: a large one waits for the provider
    input: {price: 60, qty: 2}
    mocks: {ask: {result: {status: 202}}}
    expect: {status: listening}

  - name: and ends when it has answered
    input: {price: 60, qty: 2}
    mocks: {ask: {result: {status: 202}}}
    answers: {paid: {body: {ok: true}}}
    expect: {output: 120, results: {paid: {ok: true}}}

  - name: a provider that refuses fails it
    input: {price: 60, qty: 2}
    mocks: {ask: {error: out of funds}}
    expect: {node: ask, error: funds}
