// Package examples holds workflow files to learn from. Its test runs each one.
package examples
