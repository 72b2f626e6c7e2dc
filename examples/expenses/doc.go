// Package expenses holds an expense approval that a table's new row starts, and the test that runs it.
package expenses
