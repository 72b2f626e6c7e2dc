// Package sandbox runs JavaScript in QuickJS, within limits on time and memory,
// and with no files, network, timers or modules.
package sandbox

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"sync"
	"time"

	"modernc.org/quickjs"

	"github.com/trellis-workflow/trellis/variables"
)

// compileMemory bounds the compiler.
const compileMemory = 256 << 20

//go:embed harness.js
var harnessSource string

//go:embed utc.js
var utcSource string

var harness = sync.OnceValues(func() (Program, error) { return Compile(utcSource + harnessSource) })

// Program is compiled JavaScript whose value is a function of one argument.
type Program struct{ bytecode []byte }

// Compile compiles a program without running it. A syntax error is an [*Exception].
func Compile(source string) (Program, error) {
	vm, err := quickjs.NewVM()
	if err != nil {
		return Program{}, fmt.Errorf("start JavaScript: %w", err)
	}
	defer vm.Close()
	vm.SetMemoryLimit(compileMemory)
	bytecode, err := vm.Compile(source, quickjs.EvalGlobal)
	return Program{bytecode}, explain(err, compileMemory)
}

// Machine is one instance of a program. It takes one call at a time, and must be closed.
type Machine struct {
	// Log receives each line written to the console.
	Log func(line string)

	program Program
	memory  int
	vm      *quickjs.VM
	// step is the harness's function, once the program is loaded.
	step *quickjs.Value
}

// New gives a machine that may use the given number of bytes.
func New(program Program, memory int) (*Machine, error) {
	vm, err := quickjs.NewVM()
	if err != nil {
		return nil, fmt.Errorf("start JavaScript: %w", err)
	}
	vm.SetMemoryLimit(uintptr(memory))
	return &Machine{Log: func(string) {}, program: program, memory: memory, vm: vm}, nil
}

// Close frees the machine's memory.
func (m *Machine) Close() {
	if m.step != nil {
		m.step.Free()
	}
	_ = m.vm.Close() // It has no way to fail.
}

// Call passes a value to the program's function, and gives what that returns or
// its promise resolves with. Once the context ends, it gives the context's cause.
// After any error the machine is fit only to be closed.
func (m *Machine) Call(ctx context.Context, argument any) (any, error) {
	json, wide, err := encode(argument)
	if err != nil {
		return nil, err
	}
	result, err := m.run(ctx, json, wide)
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, explain(err, m.memory)
	}
	value, err := variables.Decode([]byte(result))
	if err != nil {
		return nil, fmt.Errorf("the result cannot be stored: %w", err)
	}
	return value, nil
}

func (m *Machine) run(ctx context.Context, json, wide string) (string, error) {
	defer m.haltOnDone(ctx)()
	if m.step == nil {
		if err := m.load(); err != nil {
			return "", err
		}
	}
	if _, err := m.step.Call(quickjs.UndefinedValue, json, wide); err != nil {
		return "", err
	}
	// The library stops after about a million jobs, with an error that is not JavaScript's.
	for {
		jobs, err := m.vm.ExecutePendingJobs()
		if _, thrown := errors.AsType[*quickjs.Error](err); thrown || err != nil && jobs == 0 {
			return "", err
		}
		if err == nil {
			break
		}
	}
	outcome, err := m.step.Call(quickjs.UndefinedValue)
	result, returned := outcome.(string)
	if err == nil && !returned {
		err = errors.New("the code awaits a promise that nothing will settle")
	}
	return result, err
}

func (m *Machine) load() error {
	err := m.vm.RegisterHostFunc("write", func(line []any) (any, error) {
		m.Log(fmt.Sprint(line...))
		return nil, nil
	})
	if err != nil {
		return err
	}
	harness, err := harness()
	if err != nil {
		return err
	}
	wrap, err := m.vm.EvalBytecodeValue(harness.bytecode)
	if err != nil {
		return err
	}
	defer wrap.Free()
	main, err := m.vm.EvalBytecodeValue(m.program.bytecode)
	if err != nil {
		return err
	}
	defer main.Free()
	step, err := wrap.CallValue(quickjs.UndefinedValue, main, variables.MaxSize)
	if err == nil {
		m.step = &step
	}
	return err
}

// haltOnDone stops the machine when the context ends, until the function that it
// gives is called.
func (m *Machine) haltOnDone(ctx context.Context) (release func()) {
	released, halted := make(chan struct{}), make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(halted)
		// An async function turns an interrupt into a rejected promise, and its caller
		// goes on. With no stack left, nothing new can be called. The setter only
		// stores words that the engine never writes.
		m.vm.SetMaxStackSize(1)
		// Each entry into JavaScript forgets an earlier interrupt.
		for tick := time.Tick(time.Millisecond); ; {
			m.vm.Interrupt()
			select {
			case <-released:
				return
			case <-tick:
			}
		}
	})
	return func() {
		if close(released); !stop() {
			<-halted
		}
	}
}
