# A payment provider posts {"order": 1, "amount": 25.5}, signed by the Standard Webhooks
# scheme. The payment and the order's new balance are committed together, or not at all.
#
#   sqlite3 shop.db < examples/orders/schema.sql
#   trellis sources set shop "sqlite://$PWD/shop.db"
#   trellis env set PAYMENTS_SECRET --secret < secret.txt
#   trellis apply examples/orders/payment.yaml
key: order-payment
title: Record a payment
sync: true
triggers:
  - type: webhook
    config:
      auth: {type: standard-webhooks, secret: <<env.PAYMENTS_SECRET>>}
input:
  type: object
  required: [order, amount]
  properties:
    order: {type: integer}
    amount: {type: number, exclusiveMinimum: 0}
nodes:
  - key: record
    type: transaction
    # Two payments at once must not both start from the same balance.
    config: {source: shop, isolation: serializable}
    branches:
      - name: body
        nodes:
          - key: order
            type: query
            config: {source: shop, table: orders, filter: {id: <<input.order>>}, failOnEmpty: true}
          - key: payment
            type: create
            config: {source: shop, table: payments, values: {order_id: <<input.order>>, amount: <<input.amount>>}}
          - key: due
            type: calculation
            config: {expression: jobsMapByNodeKey.order.due - input.amount}
          - key: notOverpaid
            type: condition
            config: {expression: jobsMapByNodeKey.due >= 0, rejectOnFalse: true}
          - key: settle
            type: update
            config:
              source: shop
              table: orders
              filter: {id: <<input.order>>}
              values:
                due: <<jobsMapByNodeKey.due>>
                status: '<<jobsMapByNodeKey.due == 0 ? "paid" : "open">>'
  - key: done
    type: output
    config: {value: {due: <<jobsMapByNodeKey.due>>}}
