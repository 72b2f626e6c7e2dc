// Package script holds the node type that runs JavaScript.
package script

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/instructions/script/sandbox"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

const (
	defaultTimeout = 5 * time.Second

	defaultMemory = 64 << 20
	leastMemory   = 1 << 20
	mostMemory    = 1 << 30
)

// New is the node type that runs JavaScript, each time in a fresh sandbox.
func New() instructions.Instruction { return define(defaultTimeout) }

func define(timeout time.Duration) instructions.Instruction {
	return instructions.Define(instructions.Description{
		Type:  "script",
		Title: "JavaScript",
		Summary: "Runs JavaScript with no files, network, timers or modules, for up to 5 seconds unless it has a time limit or a timeout. " +
			"Its result is what the code returns, as JSON.stringify writes it. Console output is kept in the job's log.",
		Group: instructions.GroupCalculation,
	}, script{slots: sandbox.NewSlots(), timeout: timeout, memory: defaultMemory})
}

type script struct {
	Code        instructions.Literal  `json:"code" title:"Code" widget:"javascript" doc:"The body of an async function that sees args. Placeholders in it are not filled in: pass values as arguments. There is no Intl, and local time is UTC on every server. For example: return args.lines.filter(line => line.qty > 0)"`
	Args        any                   `json:"args,omitzero" title:"Arguments" doc:"What the code sees as args, such as {lines: <<input.lines>>}. An integer beyond 2^53 arrives as a BigInt, and may be returned as one; any other number is the nearest JavaScript number."`
	MemoryLimit instructions.Template `json:"memoryLimit,omitzero" title:"Memory limit" widget:"text" doc:"A size from 1MiB to 1GiB, which includes the arguments and the result. The default is 64MiB."`
	TimeLimit   instructions.Template `json:"timeLimit,omitzero" title:"Time limit" widget:"text" doc:"How long the code may run, such as 200ms. Passing it is an error like any that the code throws, while a node's timeout aborts the job."`
	Catch       bool                  `json:"catch,omitzero" title:"Go on after an error" doc:"If the code throws or passes its limits, the job resolves with the error's message."`

	program sandbox.Program
	memory  int
	// timeout is the time limit, or else applies to a node that has no timeout of its own.
	timeout time.Duration
	slots   sandbox.Slots
}

func (s *script) Prepare(instructions.Site) (err error) {
	if s.MemoryLimit.IsSet() {
		limit, _ := s.MemoryLimit.Constant()
		size, err := humanize.ParseBytes(variables.Text(limit))
		if err != nil || size < leastMemory || size > mostMemory {
			return instructions.Invalid("memoryLimit", "want a size from 1MiB to 1GiB, such as 128MiB, with no placeholder")
		}
		s.memory = int(size)
	}
	if s.TimeLimit.IsSet() {
		limit, _ := s.TimeLimit.Constant()
		length, err := nodes.ParseDuration(variables.Text(limit))
		if err != nil || length <= 0 {
			return instructions.Invalid("timeLimit", "want a duration such as 200ms, with no placeholder")
		}
		s.timeout = length
	}
	// The code starts on the first line, so that line numbers are its own.
	if s.program, err = sandbox.Compile("(async function (args) {" + string(s.Code) + "\n})"); err != nil {
		if exception, ok := errors.AsType[*sandbox.Exception](err); ok {
			lines := 1 + strings.Count(strings.TrimRight(string(s.Code), "\n"), "\n")
			return instructions.Invalid("code", "line %d of the code: %s", min(max(exception.Line, 1), lines), exception.Text)
		}
		return instructions.Invalid("code", "%v", err)
	}
	return nil
}

func (s script) Run(ctx context.Context, call *instructions.Call) (instructions.Outcome, error) {
	timeout := s.timeout
	if call.Node.Timeout != 0 && !s.TimeLimit.IsSet() {
		timeout = 0 // The context carries the node's own.
	}
	var output console
	result, err := s.slots.Do(ctx, timeout, func(ctx context.Context) (any, error) { return s.execute(ctx, &output) })
	for _, line := range output.written() {
		call.Logf("%s", line)
	}
	if exception, ok := errors.AsType[*sandbox.Exception](err); ok && exception.Line > 0 {
		call.Logf("thrown at line %d", exception.Line)
	}
	switch {
	case !errors.Is(err, context.DeadlineExceeded) || timeout == 0:
	case !s.TimeLimit.IsSet():
		err = fmt.Errorf("the script ran for more than %s; give the node a timeout to allow more: %w", timeout, err)
	case ctx.Err() == nil:
		err = fmt.Errorf("the script ran for more than its time limit of %s", timeout)
	}
	if err != nil && s.Catch && ctx.Err() == nil {
		return instructions.Resolve(err.Error()), nil
	}
	return instructions.Resolve(result), err
}

func (s *script) execute(ctx context.Context, output *console) (any, error) {
	machine, err := sandbox.New(s.program, s.memory)
	if err != nil {
		return nil, err
	}
	defer machine.Close()
	machine.Log = output.write
	if s.Args == nil {
		return machine.Call(ctx, map[string]any{})
	}
	return machine.Call(ctx, s.Args)
}
