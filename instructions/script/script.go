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
	"github.com/trellis-workflow/trellis/variables"
)

const (
	defaultTimeout = 5 * time.Second

	defaultMemory = 64 << 20
	leastMemory   = 1 << 20
	mostMemory    = 1 << 30

	// maxLog bounds the console's output, in bytes. The job's log keeps less.
	maxLog = 1 << 20
)

// New is the node type that runs JavaScript, each time in a fresh sandbox.
func New() instructions.Instruction { return define(defaultTimeout) }

func define(timeout time.Duration) instructions.Instruction {
	return instructions.Define(instructions.Description{
		Type:  "script",
		Title: "JavaScript",
		Summary: "Runs JavaScript with no files, network, timers or modules, for up to 5 seconds unless the node has a timeout. " +
			"Its result is what the code returns, as JSON.stringify writes it. Console output is kept in the job's log.",
		Group: instructions.GroupCalculation,
	}, script{slots: sandbox.NewSlots(), timeout: timeout, memory: defaultMemory})
}

type script struct {
	Code        instructions.Literal  `json:"code" title:"Code" widget:"javascript" doc:"The body of an async function that sees args. Placeholders in it are not filled in: pass values as arguments. For example: return args.lines.filter(line => line.qty > 0)"`
	Args        any                   `json:"args,omitzero" title:"Arguments" doc:"What the code sees as args, such as {lines: <<input.lines>>}. An integer beyond 2^53 arrives as a BigInt, and may be returned as one; any other number is the nearest JavaScript number."`
	MemoryLimit instructions.Template `json:"memoryLimit,omitzero" title:"Memory limit" doc:"A size from 1MiB to 1GiB, which includes the arguments and the result. The default is 64MiB."`

	program sandbox.Program
	memory  int
	// timeout applies to a node that has none of its own.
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
	if err := s.slots.Take(ctx); err != nil {
		return instructions.Outcome{}, err
	}
	defer s.slots.Release()
	if call.Node.Timeout == 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, s.timeout)
		defer cancel()
	}
	machine, err := sandbox.New(s.program, s.memory)
	if err != nil {
		return instructions.Outcome{}, err
	}
	defer machine.Close()
	machine.Log = logTo(call)

	args := s.Args
	if args == nil {
		args = map[string]any{}
	}
	result, err := machine.Call(ctx, args)
	if errors.Is(err, context.DeadlineExceeded) {
		return instructions.Outcome{}, fmt.Errorf("the script ran for more than %s; give the node a timeout to allow more: %w", s.timeout, err)
	}
	if exception, ok := errors.AsType[*sandbox.Exception](err); ok && exception.Line > 0 {
		call.Logf("thrown at line %d", exception.Line)
	}
	return instructions.Resolve(result), err
}

func logTo(call *instructions.Call) func(string) {
	room := maxLog
	return func(line string) {
		if room <= 0 {
			return
		}
		if room -= len(line) + 1; room > 0 {
			call.Logf("%s", line)
		} else {
			call.Logf("(the console's output is cut after %s)", humanize.IBytes(maxLog))
		}
	}
}
