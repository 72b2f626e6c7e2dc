package wire

import (
	"fmt"
	"reflect"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
	pluginv1 "github.com/trellis-workflow/trellis/plugins/protocol/v1"
)

// EncodeOutcome puts an outcome into a message. It fails for one that asks for
// something that the protocol does not carry.
func (c *Codec) EncodeOutcome(o instructions.Outcome) *pluginv1.Outcome {
	// Each field is taken out as it is encoded, so what is left would have been lost.
	m := &pluginv1.Outcome{
		Status:  Text(string(take(&o.Status))),
		Result:  c.Encode("the result", c.Limit("the result", take(&o.Result))),
		Message: Text(take(&o.Message)),
		Cause:   c.encodeFailure(take(&o.Cause)),
		Linger:  take(&o.Linger),
		Work:    take(&o.Work),
		Input:   c.Encode("the input of the outside work", c.Limit("the input of the outside work", take(&o.Input))),
		Output:  take(&o.Output),
		Assign:  Text(take(&o.Assign)),
		End:     take(&o.End),
	}
	if after := take(&o.RetryAfter); after != 0 {
		m.RetryAfter = durationpb.New(after)
	}
	if until := take(&o.Until); !until.IsZero() {
		m.Until = timestamppb.New(until)
	}
	for _, branch := range take(&o.Branches) {
		m.Branches = append(m.Branches, c.encodeBranch(branch))
	}
	c.requireEmpty(&o)
	return m
}

func take[T any](field *T) (value T) {
	value, *field = *field, value
	return value
}

func (c *Codec) requireEmpty(leftover any) {
	rest := reflect.ValueOf(leftover).Elem()
	if c.Err != nil || rest.IsZero() {
		return
	}
	for field, value := range rest.Fields() {
		if !value.IsZero() {
			c.Err = fmt.Errorf("a plugin cannot use %s.%s, which version %d of the plugin protocol does not carry; compile the node type into the program instead",
				rest.Type().Name(), field.Name, Version)
			return
		}
	}
}

// DecodeOutcome undoes EncodeOutcome. The plugin may be in any language, so it
// checks what the processor takes on trust from a type that is compiled in.
func (c *Codec) DecodeOutcome(m *pluginv1.Outcome) instructions.Outcome {
	o := instructions.Outcome{
		Status: jobs.Status(m.GetStatus()), Result: c.Decode("the result", m.GetResult()), Message: m.GetMessage(),
		Cause: c.decodeFailure(m.GetCause()), RetryAfter: m.GetRetryAfter().AsDuration(), Linger: m.GetLinger(),
		Work: m.GetWork(), Input: c.Decode("the input of the outside work", m.GetInput()),
		Output: m.GetOutput(), Assign: m.GetAssign(), End: m.GetEnd(), Until: c.decodeUntil(m.GetUntil()),
	}
	for _, branch := range m.GetBranches() {
		o.Branches = append(o.Branches, c.decodeBranch(branch))
	}
	return o
}

func (c *Codec) decodeUntil(m *timestamppb.Timestamp) time.Time {
	if m == nil {
		return time.Time{}
	}
	c.fail("the timer", m.CheckValid())
	return m.AsTime()
}

const branchScope = "the branch's scope"

func (c *Codec) encodeBranch(b instructions.Branch) *pluginv1.Branch {
	m := &pluginv1.Branch{
		Name: Text(take(&b.Name)), Scope: c.Encode(branchScope, c.Limit(branchScope, take(&b.Scope))),
		Repeat: pluginv1.Repeat(take(&b.Repeat)), Round: uint32(take(&b.Round)),
	}
	c.requireEmpty(&b)
	return m
}

func (c *Codec) decodeBranch(m *pluginv1.Branch) instructions.Branch {
	if _, known := pluginv1.Repeat_name[int32(m.GetRepeat())]; !known {
		c.fail("the branch", fmt.Errorf("unknown repeat %d", m.GetRepeat()))
	}
	return instructions.Branch{
		Name: m.GetName(), Scope: c.Limit(branchScope, c.Decode(branchScope, m.GetScope())),
		Repeat: instructions.Repeat(m.GetRepeat()), Round: int(m.GetRound()),
	}
}

const failureResult = "the failure's result"

func (c *Codec) encodeFailure(f *jobs.Failure) *pluginv1.Failure {
	if f == nil {
		return nil
	}
	return &pluginv1.Failure{Status: Text(string(f.Status)), Node: Text(f.Node), Message: Text(f.Message), Result: c.Encode(failureResult, f.Result)}
}

func (c *Codec) decodeFailure(m *pluginv1.Failure) *jobs.Failure {
	if m == nil {
		return nil
	}
	status := jobs.Status(m.GetStatus())
	if status == jobs.Resolved || !jobs.Pending.CanBecome(status) {
		c.fail("the failure", fmt.Errorf("%.40q is not the status of one", status))
	}
	return &jobs.Failure{
		Status: status, Node: m.GetNode(), Message: m.GetMessage(),
		Result: c.Limit(failureResult, c.Decode(failureResult, m.GetResult())),
	}
}
