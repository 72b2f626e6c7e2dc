package plugintest

import (
	"context"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/plugins/internal/wire"
)

// asPlugin holds a type to what a plugin can do: it is never pure, and it sees
// and answers only what the protocol carries.
type asPlugin struct{ instructions.Instruction }

func (p asPlugin) Describe() instructions.Description {
	description := p.Instruction.Describe()
	description.Pure, description.Outside = false, true
	return description
}

func (p asPlugin) Prepare(site instructions.Site, constants map[string]any) (instructions.Action, error) {
	node, err := wire.EncodeNode(site, constants)
	if err == nil {
		site, constants, err = wire.DecodeNode(node)
	}
	if err != nil {
		return nil, err
	}
	action, err := p.Instruction.Prepare(site, constants)
	return carried{action}, err
}

type carried struct{ instructions.Action }

func (c carried) Step(ctx context.Context, call *instructions.Call) (instructions.Outcome, error) {
	outcome, err := c.Action.Step(ctx, call)
	if err != nil {
		return outcome, err
	}
	var codec wire.Codec
	outcome = codec.DecodeOutcome(codec.EncodeOutcome(outcome))
	return outcome, codec.Err
}
