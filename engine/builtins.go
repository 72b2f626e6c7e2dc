package engine

import (
	"slices"

	"github.com/trellis-workflow/trellis/branches"
	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/instructions/calculate"
	"github.com/trellis-workflow/trellis/instructions/control"
	"github.com/trellis-workflow/trellis/instructions/data"
	"github.com/trellis-workflow/trellis/instructions/mailer"
	"github.com/trellis-workflow/trellis/instructions/people"
	"github.com/trellis-workflow/trellis/instructions/request"
	"github.com/trellis-workflow/trellis/instructions/respond"
	"github.com/trellis-workflow/trellis/instructions/script"
	"github.com/trellis-workflow/trellis/instructions/workers"
)

func (e *Engine) builtins() []instructions.Instruction {
	return slices.Concat(
		branches.All(),
		calculate.All(),
		control.All(),
		data.All(e.sources),
		people.All(directory{e}, e.egress),
		respond.All(),
		[]instructions.Instruction{request.New(e.egress, e.publicURL), script.New(), mailer.New(e.mail), workers.New()},
	)
}
