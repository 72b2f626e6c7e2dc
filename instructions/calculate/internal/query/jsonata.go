package query

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"sync"

	"github.com/trellis-workflow/trellis/instructions/script/sandbox"
	"github.com/trellis-workflow/trellis/variables"
)

// JSONata is a whole programming language, and its Go ports can be neither
// stopped nor kept from overflowing the stack. So its reference implementation
// runs in the JavaScript sandbox.
var (
	//go:embed jsonata/jsonata.min.js
	jsonataLibrary string
	//go:embed jsonata.js
	jsonataDriver string

	jsonataProgram = sync.OnceValues(func() (sandbox.Program, error) {
		return sandbox.Compile("const exports = {}, module = { exports };\n" + jsonataLibrary + "\n;" + jsonataDriver)
	})
)

type jsonataQuery struct {
	compiler *Compiler
	text     string
	// plain is set if the query may run without the sandbox.
	plain plainPath
}

func (c *Compiler) compileJSONata(text string) (Query, error) {
	// Parsing is quick and bounded by the query's length. It takes no slot and has no
	// deadline, so that a busy server cannot find a stored workflow invalid.
	json, err := c.call(context.Background(), map[string]any{"text": text})
	if err != nil {
		return nil, fmt.Errorf("not valid JSONata: %w", err)
	}
	tree, _ := variables.Decode([]byte(asType[string](json))) // One that is too deep to read is not plain.
	return jsonataQuery{c, text, compilePlainPath(tree)}, nil
}

func (q jsonataQuery) Run(ctx context.Context, source any, variables map[string]any) (any, error) {
	if q.plain != nil {
		if result, done := q.plain.run(ctx, source, variables); done {
			return result, nil
		}
	}
	given := map[any]bool{}
	for integer := range wideIntegers([]any{source, variables}) {
		given[integer] = true
	}
	result, err := q.compiler.interpret(ctx, map[string]any{"text": q.text, "wide": len(given) > 0, "source": source, "variables": variables})
	for integer := range wideIntegers(result) {
		if !given[integer] {
			return nil, errors.New("JSONata has computed an integer beyond 2^53, which it cannot do exactly")
		}
	}
	return result, err
}

func wideIntegers(value any) iter.Seq[any] {
	return func(yield func(any) bool) { visitWide(value, yield) }
}

func visitWide(value any, visit func(any) bool) bool {
	switch value := value.(type) {
	case []any:
		return visitAll(value, func(item any) bool { return visitWide(item, visit) })
	case map[string]any:
		for _, member := range value {
			if !visitWide(member, visit) {
				return false
			}
		}
		return true
	}
	return !sandbox.IsWide(value) || visit(value)
}

// A loaded machine has the library in it, which takes far longer than a query.
// It is closed once the pool has dropped it.
type loaded struct {
	*sandbox.Machine
	cleanup runtime.Cleanup
}

func (c *Compiler) interpret(ctx context.Context, request map[string]any) (any, error) {
	return c.slots.Do(ctx, 0, func(ctx context.Context) (any, error) { return c.call(ctx, request) })
}

func (c *Compiler) call(ctx context.Context, request map[string]any) (any, error) {
	machine, ok := c.idle.Get().(*loaded)
	if !ok {
		program, err := jsonataProgram()
		if err != nil {
			return nil, fmt.Errorf("load JSONata: %w", err)
		}
		machine = &loaded{}
		if machine.Machine, err = sandbox.New(program, maxMemory); err != nil {
			return nil, err
		}
		machine.cleanup = runtime.AddCleanup(machine, (*sandbox.Machine).Close, machine.Machine)
	}
	result, err := machine.Call(ctx, request)
	if err == nil {
		c.idle.Put(machine)
		return result, nil
	}
	machine.cleanup.Stop()
	machine.Close()
	if exception, ok := errors.AsType[*sandbox.Exception](err); ok {
		return nil, errors.New(cmp.Or(exception.Message, exception.Text))
	}
	return nil, err
}
