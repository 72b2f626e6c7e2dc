package plugins

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/propagation"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/plugins/internal/wire"
	pluginv1 "github.com/trellis-workflow/trellis/plugins/protocol/v1"
)

// instruction is a node type that a plugin serves.
type instruction struct {
	host        *Host
	description instructions.Description
}

func (i *instruction) Describe() instructions.Description { return i.description }

// Prepare does not call the plugin, so a stored version compiles the same
// whatever state that is in. [Host.Check] asks it about a version being saved.
func (i *instruction) Prepare(site instructions.Site, constants map[string]any) (instructions.Action, error) {
	return &action{instruction: i, id: i.host.serial.Add(1), site: site, constants: constants}, nil
}

// action is a node whose steps go to whichever process serves its type at the time.
type action struct {
	instruction *instruction
	id          uint64
	site        instructions.Site
	constants   map[string]any
	// sentTo is the id of the process that was last sent the node.
	sentTo atomic.Uint64
}

func (a *action) Step(ctx context.Context, call *instructions.Call) (instructions.Outcome, error) {
	limited := ctx
	limit := a.instruction.host.config.Limits.Step
	if _, hasDeadline := ctx.Deadline(); !hasDeadline {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	outcome, err := a.step(limited, call)
	if ctx.Err() == nil && limited.Err() != nil && (err != nil || outcome.Status == jobs.Aborted || outcome.Status == jobs.Error) {
		message := fmt.Sprintf("timed out after %s, the limit for a plugin's node that has no timeout", nodes.Duration(limit))
		return instructions.Outcome{Status: jobs.Aborted, Message: message}, nil
	}
	return outcome, err
}

func (a *action) step(ctx context.Context, call *instructions.Call) (instructions.Outcome, error) {
	var codec wire.Codec
	step := codec.EncodeCall(call)
	if step.NodeId = a.id; a.instruction.description.Callback {
		step.CallbackUrl = call.CallbackURL()
	}
	step.Trace = map[string]string{}
	propagation.TraceContext{}.Inject(ctx, propagation.MapCarrier(step.Trace))
	if codec.Err != nil {
		return instructions.Outcome{}, codec.Err
	}
	reply, err := a.send(ctx, step, call)
	if errors.Is(err, errUnsent) {
		reply, err = a.send(ctx, step, call) // the process had died unnoticed, so wait for the next
	}
	if err != nil {
		return instructions.Outcome{}, err
	}

	call.Log = append(call.Log, reply.GetLog()...)
	call.State = codec.Decode("the state", reply.GetState())
	outcome := codec.DecodeOutcome(reply.GetOutcome())
	if refusal := reply.GetRefusal(); refusal != nil && codec.Err == nil {
		return outcome, &instructions.RefusedError{Problems: wire.DecodeProblems(refusal.GetProblems())}
	}
	return outcome, codec.Err
}

func (a *action) send(ctx context.Context, step *pluginv1.Step, call *instructions.Call) (*pluginv1.Reply, error) {
	live, err := a.instruction.host.acquire(ctx, a.site.Node.Type)
	if err != nil {
		return nil, err
	}
	defer live.calls.Done()
	if a.sentTo.Swap(live.id) != live.id {
		if step.Node, err = a.node(); err != nil {
			return nil, err
		}
	}
	deadline, _ := ctx.Deadline()
	step.TimeLimit = durationpb.New(time.Until(deadline))
	return live.exchange(ctx, step, func(question *pluginv1.Question) *pluginv1.Answer { return a.answer(call, question) })
}

func (a *action) node() (*pluginv1.Node, error) { return wire.EncodeNode(a.site, a.constants) }
