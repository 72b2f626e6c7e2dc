package engine

import (
	"slices"

	"github.com/trellis-workflow/trellis/branches"
	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/instructions/calculate"
	"github.com/trellis-workflow/trellis/instructions/control"
	"github.com/trellis-workflow/trellis/instructions/request"
	"github.com/trellis-workflow/trellis/instructions/respond"
	"github.com/trellis-workflow/trellis/instructions/script"
)

func (e *Engine) builtins() []instructions.Instruction {
	return slices.Concat(
		branches.All(),
		calculate.All(),
		control.All(),
		respond.All(),
		[]instructions.Instruction{request.New(e.egress, e.publicURL), script.New()},
	)
}
