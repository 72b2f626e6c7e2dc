// Package variables holds the data that flows through a workflow, and the ways
// an author reads it: expressions, templates, URLs and schemas. The language is
// described in docs/expressions.md.
//
// A value is nil, a bool, a string of valid UTF-8, an int, a finite float64, a
// [Number], a []any or a map[string]any. Values are shared rather than copied,
// so nobody may change one. A number means the decimal that it is written as,
// whichever of the three types carries it.
//
// Everything compiled here is safe for concurrent use.
package variables
