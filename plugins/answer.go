package plugins

import (
	"errors"
	"fmt"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/plugins/internal/wire"
	pluginv1 "github.com/trellis-workflow/trellis/plugins/protocol/v1"
	"github.com/trellis-workflow/trellis/variables"
)

// answer tells a plugin what it asks during a step.
func (a *action) answer(call *instructions.Call, question *pluginv1.Question) *pluginv1.Answer {
	answer, err := a.lookUp(*call, question)
	if err != nil {
		return &pluginv1.Answer{Error: wire.Text(err.Error())}
	}
	return answer
}

func (a *action) lookUp(call instructions.Call, question *pluginv1.Question) (_ *pluginv1.Answer, err error) {
	if question.GetInBranch() {
		if call.Scope = call.Event.Scope; call.Scope == nil {
			return nil, errors.New("no branch has ended")
		}
	}
	var codec wire.Codec
	var value any
	found := true
	switch asked := question.GetQuestion().(type) {
	case *pluginv1.Question_Node:
		node, err := a.node()
		return &pluginv1.Answer{Node: node}, err
	case *pluginv1.Question_Evaluate:
		value, err = call.Evaluate(codec.Decode("the template", asked.Evaluate))
	case *pluginv1.Question_Read:
		if root := variables.Root(asked.Read.GetRoot()); asked.Read.Key == nil {
			value = call.Scope.Root(root)
		} else {
			value, found = call.Scope.Member(root, asked.Read.GetKey())
		}
	default:
		err = fmt.Errorf("version %d of the protocol, as this server knows it, has no such question", wire.Version)
	}
	answer := &pluginv1.Answer{Value: codec.Encode("the answer", value), Missing: !found}
	return answer, errors.Join(codec.Err, err)
}
