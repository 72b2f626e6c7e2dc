package variables

import (
	"errors"
	"fmt"
	"regexp"
	"sync"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/vm"
)

// The budget of one evaluation. It counts work rather than time, so the same
// data always gives the same outcome.
const (
	maxSteps = 50_000_000
	maxBytes = 256 << 20
)

// What things cost against the budget.
const (
	bytesPerStep = 16  // of text that is scanned or copied
	itemBytes    = 16  // an element of a list
	memberBytes  = 48  // a member of an object
	objectBytes  = 128 // an object, before its members
	loopBytes    = 160 // what expr keeps for each loop that it has begun
)

var (
	errTooSlow   = fmt.Errorf("the expression takes more than %d million steps", maxSteps/1_000_000)
	errTooGreedy = fmt.Errorf("the expression takes more than %d MiB of memory", maxBytes>>20)
)

// A machine is the state of one evaluation.
//
// Operators and functions run inside expr's VM, and stop it the way its own do:
// by a panic, which the VM returns as an error. Call fail, spend and what uses
// them only from there.
type machine struct {
	scope        Scope
	roots        Values // the whole roots read so far
	steps, bytes int
	vm           vm.VM

	site *site // the call in progress, and
	args []any // its arguments

	pattern *pattern // the last one compiled from data
}

// A site is a place in an expression that can fail.
type site struct {
	node     ast.Node
	operands []ast.Node
}

// A failure is the panic that stops an evaluation.
type failure struct{ error }

// A mismatch is a failure over the kind of an operand.
type mismatch string

func (m mismatch) Error() string { return string(m) }

func fail(format string, args ...any) {
	panic(failure{fmt.Errorf(format, args...)})
}

func failKind(format string, args ...any) {
	panic(failure{mismatch(fmt.Sprintf(format, args...))})
}

func failOn(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](v T, err error) T {
	failOn(err)
	return v
}

var machines = sync.Pool{New: func() any { return new(machine) }}

func newMachine(scope Scope) *machine {
	m := machines.Get().(*machine)
	m.scope = scope
	m.vm.MemoryBudget = maxBytes // The machine's own count comes first.
	return m
}

func (m *machine) release() {
	const small = 16 << 10
	if m.bytes > small {
		m.vm = vm.VM{} // Its stacks have grown.
	}
	m.scope, m.roots, m.args, m.pattern = nil, nil, nil, nil
	m.steps, m.bytes = 0, 0
	machines.Put(m)
}

func (m *machine) eval(e *Expression) (any, error) {
	if e.path != nil {
		return m.read(e.path)
	}
	v, err := m.vm.Run(e.program, m)
	if err != nil {
		return nil, m.explain(err)
	}
	switch v.(type) {
	case int, bool:
		return v, nil
	}
	v, size, err := measure(v)
	if err != nil {
		return nil, err
	}
	m.count(size/bytesPerStep, 0)
	return v, m.check()
}

// explain says where an evaluation failed, and which operand was missing.
func (m *machine) explain(err error) error {
	failed, ok := errors.AsType[failure](err)
	if !ok {
		if own, ok := errors.AsType[*file.Error](err); ok {
			return errors.New(own.Message)
		}
		return err
	}
	if m.check() != nil {
		return failed.error
	}
	var missing string
	if _, ok := errors.AsType[mismatch](failed.error); ok {
		for i, operand := range m.site.operands {
			if isPath(operand) && m.args[i] == nil {
				missing = " (" + label(operand) + " has no value)"
				break
			}
		}
	}
	return fmt.Errorf("%s: %w%s", label(m.site.node), failed.error, missing)
}

func isPath(node ast.Node) bool {
	switch node.(type) {
	case *ast.MemberNode, *ast.ChainNode, *ast.IdentifierNode:
		return true
	}
	return false
}

var indexKey = regexp.MustCompile(`\["(\d+)"\]`)

func label(node ast.Node) string {
	return excerpt(indexKey.ReplaceAllString(node.String(), ".$1"))
}

// count adds to what has been used, for a later check.
func (m *machine) count(steps, bytes int) {
	m.steps += steps
	m.bytes += bytes
}

func (m *machine) check() error {
	switch {
	case m.bytes > maxBytes:
		return errTooGreedy
	case m.steps > maxSteps:
		return errTooSlow
	}
	return nil
}

// spend pays for work that is about to be done.
func (m *machine) spend(steps, bytes int) {
	m.count(steps, bytes)
	failOn(m.check())
}

// spendText pays for making text of the given length.
func (m *machine) spendText(length int) {
	m.spend(length/bytesPerStep, length)
}

// spendList pays for making a list of the given length.
func (m *machine) spendList(length int) {
	length = min(length, maxBytes)
	m.spend(length/4, length*itemBytes)
}

// spendObject pays for making an object of the given size.
func (m *machine) spendObject(size int) {
	m.spend(4*size, objectBytes+size*memberBytes)
}
