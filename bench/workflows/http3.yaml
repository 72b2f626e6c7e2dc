key: http3
nodes:
  - key: call1
    type: request
    config:
      method: POST
      url: <<env.SERVICE>>/increment
      body:
        n: <<input.n>>
  - key: call2
    type: request
    config:
      method: POST
      url: <<env.SERVICE>>/increment
      body:
        n: <<jobsMapByNodeKey.call1.body.n>>
  - key: call3
    type: request
    config:
      method: POST
      url: <<env.SERVICE>>/increment
      body:
        n: <<jobsMapByNodeKey.call2.body.n>>
  - {key: done, type: output, config: {value: <<jobsMapByNodeKey.call3.body.n>>}}
