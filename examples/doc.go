// Package examples holds workflow files to learn from. Its test runs each one.
package examples

import "embed"

// Files holds the workflow files, which the admin UI offers as starting points.
//
//go:embed *.yaml
var Files embed.FS
