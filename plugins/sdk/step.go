package sdk

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"go.opentelemetry.io/otel/propagation"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/plugins/internal/wire"
	pluginv1 "github.com/trellis-workflow/trellis/plugins/protocol/v1"
)

func (s *service) Steps(stream pluginv1.Plugin_StepsServer) error {
	defer s.watch(stream.Context())()
	for {
		message, err := stream.Recv()
		if err != nil {
			return err
		}
		reply := s.step(stream, message.GetStep())
		if err := stream.Send(&pluginv1.PluginMessage{Message: &pluginv1.PluginMessage_Reply{Reply: reply}}); err != nil {
			return err
		}
	}
}

func (s *service) step(stream pluginv1.Plugin_StepsServer, step *pluginv1.Step) *pluginv1.Reply {
	s.stepping.RLock()
	defer s.stepping.RUnlock()
	ctx, cancel := context.WithTimeout(stream.Context(), step.GetTimeLimit().AsDuration())
	defer cancel()
	ctx = propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier(step.GetTrace()))
	var codec wire.Codec
	call := codec.DecodeCall(step)
	if codec.Err != nil {
		return errorReply(call, codec.Err)
	}
	host := &host{stream: stream, cancel: cancel}
	call.Scope = &scope{host: host}
	if call.Event.Kind == instructions.BranchEnded {
		call.Event.Scope = &scope{host: host, inBranch: true}
	}
	reply, err := s.perform(ctx, host, step, call)
	if unanswered := host.close(); unanswered != nil {
		err = unanswered // the step went on without a value that it had asked for
	}
	if err != nil {
		return errorReply(call, err)
	}
	return reply
}

// perform runs all of the author's code, which includes the marshalling of a result.
func (s *service) perform(ctx context.Context, host *host, step *pluginv1.Step, call *Call) (_ *pluginv1.Reply, err error) {
	kind := "plugin's"
	defer func() {
		if cause := recover(); cause != nil {
			call.Logf("%s", debug.Stack())
			err = fmt.Errorf("the %s node panicked: %v", kind, cause)
		}
	}()
	ready, err := s.find(host, step)
	if err != nil {
		return nil, err
	}
	call.Node, kind = ready.node, ready.node.Type
	outcome, err := ready.action.Step(ctx, call)

	var codec wire.Codec
	reply := &pluginv1.Reply{Log: logOf(call)}
	switch refusal, refused := errors.AsType[*RefusedError](err); {
	case refused && call.Event.Kind == Answered:
		reply.Refusal = &pluginv1.Refusal{Problems: wire.EncodeProblems(refusal.Problems)}
	case err != nil:
		return nil, err
	default:
		reply.Outcome = codec.EncodeOutcome(outcome)
	}
	state, err := instructions.StateValue(call.State)
	reply.State = codec.Encode("the state", codec.Limit("the state", state))
	return reply, errors.Join(codec.Err, err)
}

// find gives a step's node, prepared.
func (s *service) find(host *host, step *pluginv1.Step) (*prepared, error) {
	if ready, ok := s.prepared.Get(step.GetNodeId()); ok {
		return ready, nil
	}
	node := step.GetNode()
	if node == nil {
		node = host.ask(&pluginv1.Question{Question: &pluginv1.Question_Node{Node: true}}).GetNode()
	}
	ready, err := s.prepare(node)
	if err == nil {
		s.prepared.Add(step.GetNodeId(), ready)
	}
	return ready, err
}

func errorReply(call *Call, err error) *pluginv1.Reply {
	status := Error
	if errors.Is(err, context.DeadlineExceeded) {
		status = Aborted
	}
	return &pluginv1.Reply{Outcome: &pluginv1.Outcome{Status: string(status), Message: wire.Text(err.Error())}, Log: logOf(call)}
}

func logOf(call *Call) (lines []string) {
	for _, line := range call.Log {
		lines = append(lines, wire.Text(line))
	}
	return lines
}
