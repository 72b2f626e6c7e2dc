// Package orders holds an example in which a signed webhook updates an order in a transaction.
package orders
