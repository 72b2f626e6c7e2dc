// Package processor runs workflows in memory. [Compile] turns a version into a
// [Program], once; a [Process] is one execution of it.
//
// A process moves in passes. The caller hands it whatever has happened
// ([Process.Answer], [Process.Finish], [Process.Cancel]), lets it [Process.Run],
// and stores its [Exit] in one transaction. Only then does the caller perform
// the [Work] that it claimed. Until that commit a pass has had no effect, so it
// can be thrown away and made again.
//
// The package knows no SQL, no HTTP and no node type by name.
package processor

import (
	"fmt"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

// Program is a compiled workflow version. It is safe for concurrent use.
type Program struct {
	Workflow *nodes.Workflow

	main          []*step
	steps         map[string]*step
	input, output *variables.Schema
	limitKey      *variables.Template
}

// step is a compiled node.
type step struct {
	node        *nodes.Node
	description *instructions.Description
	config      *instructions.Config
	action      instructions.Action
	branches    map[string][]*step

	// The node is at index in that branch of opener, which is nil on the main chain.
	opener *step
	branch string
	index  int
}

// Waits reports whether any node may wait for a timer or an answer.
func (p *Program) Waits() bool {
	for _, s := range p.steps {
		if s.description.Waits {
			return true
		}
	}
	return false
}

// LimitKey gives the value by which the workflow's concurrency limit groups an execution.
func (p *Program) LimitKey(execution jobs.Execution, host Host) (any, error) {
	if p.limitKey == nil {
		return nil, nil
	}
	return p.limitKey.Eval(New(p, execution, host).main)
}

// CheckInput reports how an input fails the workflow's schema.
func (p *Program) CheckInput(input any) nodes.Problems {
	if p.input == nil {
		return nil
	}
	return p.input.Check(input).Under("input")
}

func (p *Program) checkOutput(output any) error {
	if p.output == nil {
		return nil
	}
	if problems := p.output.Check(output).Under("output"); len(problems) > 0 {
		return fmt.Errorf("the output does not match the workflow's schema: %w", problems)
	}
	return nil
}
