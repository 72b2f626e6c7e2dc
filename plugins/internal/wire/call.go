package wire

import (
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/trellis-workflow/trellis/instructions"
	pluginv1 "github.com/trellis-workflow/trellis/plugins/protocol/v1"
)

// EncodeCall puts into a message all of a call but its node, its callback URL
// and its scopes.
func (c *Codec) EncodeCall(call *instructions.Call) *pluginv1.Step {
	event := &call.Event
	m := &pluginv1.Step{
		Event: &pluginv1.Event{Kind: string(event.Kind), Value: c.Encode("the event", event.Value), Failure: c.encodeFailure(event.Failure)},
		State: c.Encode("the state", call.State), ExecutionId: call.ExecutionID(), IdempotencyKey: call.IdempotencyKey(),
		Attempt: int64(call.Attempt), Now: timestamppb.New(call.Now),
	}
	if len(call.Bound) > 0 {
		m.Bound = c.Encode("the config", call.Bound)
	}
	if event.Kind == instructions.BranchEnded {
		m.Event.Branch = c.encodeBranch(event.Branch)
	}
	return m
}

// DecodeCall undoes EncodeCall.
func (c *Codec) DecodeCall(m *pluginv1.Step) *instructions.Call {
	event := m.GetEvent()
	bound, _ := c.Decode("the config", m.GetBound()).(map[string]any)
	return &instructions.Call{
		Job: job{m}, Now: m.GetNow().AsTime(), Attempt: int(m.GetAttempt()), Bound: bound, State: c.Decode("the state", m.GetState()),
		Event: instructions.Event{
			Kind: instructions.EventKind(event.GetKind()), Value: c.Decode("the event", event.GetValue()),
			Branch: c.decodeBranch(event.GetBranch()), Failure: c.decodeFailure(event.GetFailure()),
		},
	}
}

type job struct{ step *pluginv1.Step }

func (j job) ExecutionID() string    { return j.step.GetExecutionId() }
func (j job) IdempotencyKey() string { return j.step.GetIdempotencyKey() }
func (j job) CallbackURL() string    { return j.step.GetCallbackUrl() }
