package instructions

import (
	"errors"
	"fmt"

	"github.com/trellis-workflow/trellis/nodes"
)

// ConfigPath is the path of a node's config, relative to the node.
const ConfigPath nodes.Path = "config"

// Invalid is the error with which Prepare refuses a config field, or the whole
// config if field is empty.
func Invalid(field, format string, args ...any) error {
	path := ConfigPath
	if field != "" {
		path = path.Field(field)
	}
	return nodes.Problems{{Path: path, Message: fmt.Sprintf(format, args...)}}
}

// ProblemsOf gives the problems in an error, or the error as one problem.
func ProblemsOf(err error) nodes.Problems {
	if err == nil {
		return nil
	}
	if problems, ok := errors.AsType[nodes.Problems](err); ok {
		return problems
	}
	return nodes.Problems{{Message: err.Error()}}
}
