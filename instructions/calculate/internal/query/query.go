// Package query runs JMESPath, JSONPath and JSONata queries on workflow values.
// No query changes its source or an integer, outlasts its context, or takes
// unbounded memory.
package query

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/trellis-workflow/trellis/instructions/script/sandbox"
)

// The names of the languages.
const (
	JMESPath = "jmespath"
	JSONPath = "jsonpath"
	JSONata  = "jsonata"
)

const (
	// maxSource bounds a query's text, and with it the depth to which parsers recurse.
	maxSource = 16 << 10
	// maxMemory is about how many bytes a query may allocate.
	maxMemory = 256 << 20

	itemBytes   = 16
	memberBytes = 64
)

var errTooGreedy = fmt.Errorf("the query needs more than its %d MiB of memory", maxMemory>>20)

// Query is a compiled query. It is safe for concurrent use.
type Query interface {
	Run(ctx context.Context, source any, variables map[string]any) (any, error)
}

// Compiler compiles queries, which share its JSONata interpreters.
type Compiler struct {
	slots sandbox.Slots
	idle  sync.Pool
}

// NewCompiler gives a compiler. It starts no interpreter until one is needed.
func NewCompiler() *Compiler { return &Compiler{slots: sandbox.NewSlots()} }

// Compile compiles a query in one of the languages.
func (c *Compiler) Compile(language, text string) (Query, error) {
	switch {
	case strings.TrimSpace(text) == "":
		return nil, errors.New("the query is empty")
	case len(text) > maxSource:
		return nil, fmt.Errorf("the query is longer than %d KiB", maxSource>>10)
	case language == JSONPath:
		return compileJSONPath(strings.TrimSpace(text))
	case language == JSONata:
		return c.compileJSONata(text)
	}
	return compileJMESPath(text)
}

// A meter holds one run of a query to its limits. Its first error stays.
type meter struct {
	ctx   context.Context
	bytes int
	err   error
}

// spend pays for memory, and reports whether the run may go on.
func (m *meter) spend(bytes int) bool {
	if m.bytes += bytes; m.bytes > maxMemory {
		m.fail(errTooGreedy)
	}
	m.fail(m.ctx.Err())
	return m.err == nil
}

func (m *meter) fail(err error) {
	if m.err == nil {
		m.err = err
	}
}

// requireVariables makes a misspelt variable an error, rather than a query that matches nothing.
func requireVariables(names []string, variables map[string]any) error {
	for _, name := range names {
		if _, ok := variables[name]; !ok {
			return fmt.Errorf("the query reads the variable %s, which is not among its variables", name)
		}
	}
	return nil
}

var errWideLiteral = errors.New("a number this large cannot be written in the query without losing digits; pass it in variables")
