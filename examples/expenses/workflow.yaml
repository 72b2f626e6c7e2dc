# An expense approval that starts when any program inserts a row.
#
# It needs a data source named office with the table below, users for the
# employees and their managers, and at least one user in the group finance.
#
#   CREATE TABLE expenses (id INTEGER PRIMARY KEY, employee TEXT, manager TEXT,
#     purpose TEXT, amount INTEGER, status TEXT, decided_by TEXT)
key: expense
title: Approve an expense
triggers:
  - type: table
    config: {source: office, table: expenses, events: [insert]}
nodes:
  - key: review
    type: approval
    config:
      # From 1,000 on, everyone in finance must agree too.
      assignees: '<<input.amount < 1000 ? [input.manager] : [input.manager, "group:finance"]>>'
      inOrder: true
      title: <<input.purpose>> for <<input.employee>>
      data:
        Purpose: <<input.purpose>>
        Amount: <<input.amount>>
      deadline: 7d
      # The nodes below only record the outcome, so they run after each.
      continueOn: [rejected, expired]
  - key: record
    type: update
    config:
      source: office
      table: expenses
      filter: {id: <<input.id>>}
      values:
        status: <<jobsMapByNodeKey.review.outcome>>
        decided_by: <<jobsMapByNodeKey.review.user.email>>
  - key: tell
    type: notification
    config:
      to: <<input.employee>>
      title: '<<input.purpose>>: <<jobsMapByNodeKey.review.outcome>>'
      text: <<jobsMapByNodeKey.review.comment>>
