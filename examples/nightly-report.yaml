# Mail the day's orders each night, as a table and as a file.
#
#   trellis run examples/nightly-report.yaml --env SHOP=http://127.0.0.1:8080 \
#     --smtp smtp://127.0.0.1:1025 --mail-from reports@example.com
key: nightly-report
title: Mail a nightly report
triggers:
  - type: schedule
    config: {cron: 0 2 * * *, timezone: Europe/Berlin}
nodes:
  - key: orders
    type: request
    retry: {attempts: 3, delay: 1m}
    config:
      url: <<env.SHOP>>/orders
      query: {within: 24h}

  - key: total
    type: calculation
    config:
      expression: sum(jobsMapByNodeKey.orders.body, .total)

  - key: report
    type: mailer
    retry: {attempts: 5, delay: 1m} # each attempt has the same Message-ID
    config:
      to: [sales@example.com]
      subject: Orders of the last day came to <<jobsMapByNodeKey.total>>
      # What customers typed stays text, in the table and in the file.
      html: |
        <h1>Orders</h1>
        <<htmlTable(jobsMapByNodeKey.orders.body, ["id", "customer", "total"])>>
      attachments:
        - filename: orders.csv
          contentType: text/csv; charset=utf-8
          content: <<toCSV(jobsMapByNodeKey.orders.body, ["id", "customer", "total"])>>

  - key: done
    type: output
    config:
      value: <<jobsMapByNodeKey.total>>
