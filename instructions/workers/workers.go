// Package workers is the node type whose job is done by a program outside the server.
//
// The job goes round four phases. An event is offered; a poll has it delivered;
// the worker acknowledges it and holds the job; and a release lets it rest until
// the next event is offered. Each delivery is a new claim, and only the latest
// claim may write. The engine brings what workers say as a [Command].
package workers

import (
	"context"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
)

// MaxDeliveries is how often an event is delivered without being acknowledged.
const MaxDeliveries = 4

// DefaultAckTimeout is the ackTimeout of a node that sets none.
const DefaultAckTimeout = 30 * time.Second

// New gives the node type.
func New() instructions.Instruction {
	return instructions.Define(instructions.Description{
		Type:  "worker",
		Title: "Worker",
		Summary: "Hands the job to a program of yours that polls for this workflow. Its result is what the worker completes with, " +
			"which is also the execution's output if the node is the last and the workflow has no output node.",
		Group:  instructions.GroupOutside,
		Pure:   true,
		Waits:  true,
		Awaits: jobs.WaitWorker,
	}, config{AckTimeout: nodes.Duration(DefaultAckTimeout)})
}

type config struct {
	Input            instructions.Template `json:"input,omitzero" title:"Input" doc:"What the worker is given; the execution's input by default."`
	AckTimeout       nodes.Duration        `json:"ackTimeout" title:"Time to acknowledge" doc:"How long a worker has to acknowledge an event. After four deliveries without that, the job fails."`
	HeartbeatTimeout nodes.Duration        `json:"heartbeatTimeout,omitzero" title:"Time between heartbeats" doc:"How long a worker may be silent before another is given the job; ackTimeout by default."`
	State            instructions.Schema   `json:"state,omitzero" title:"State schema" doc:"A JSON Schema for the state that the worker keeps between events."`

	Tags          []instructions.Literal         `json:"tags,omitempty" title:"Tags" doc:"The names of the tags that the worker may change, besides user; any by default."`
	Notifications map[string]instructions.Schema `json:"notifications,omitempty" title:"Notification schemas" doc:"A JSON Schema for each name under which the worker may notify; anything by default."`

	givesOutput bool
}

func (c *config) Prepare(site instructions.Site) error {
	if c.AckTimeout <= 0 {
		return instructions.Invalid("ackTimeout", "must be longer than zero")
	}
	main := site.Workflow.Nodes
	c.givesOutput = site.Node.Key == main[len(main)-1].Key
	for _, node := range site.Workflow.All() {
		c.givesOutput = c.givesOutput && node.Type != "output"
	}
	return nil
}

// HasOwnInput reports whether a worker node gives its worker something else than the execution's input.
func HasOwnInput(node *nodes.Node) bool {
	var fields map[string]any
	return json.Unmarshal(node.Config, &fields) == nil && fields["input"] != nil
}

func (c config) Run(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	if call.Step != nil {
		return beginWait(call)
	}
	j, err := c.job(call)
	if err != nil {
		return instructions.Outcome{}, err
	}
	if c.Input.IsSet() {
		input, err := c.Input.Eval(call.Scope)
		if err != nil {
			return instructions.Outcome{}, fmt.Errorf("input: %w", err)
		}
		j.Input = instructions.List{input}
	}
	if call.Attempt > 1 {
		j.Retried = call.Now.UnixMicro()
	}
	j.offer(instructions.Unbegun)
	return j.wait(), nil
}

func (c config) Resume(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	if call.Step != nil {
		return endWait(call.Event), nil
	}
	j, err := c.job(call)
	if err != nil {
		return instructions.Outcome{}, err
	}
	switch call.Event.Kind {
	case instructions.TimerDue:
		return j.timerDue(), nil
	case instructions.BranchEnded:
		j.stepEnded(call.Event.Branch.Step)
		return j.wait(), nil
	}
	command, ok := call.Event.Value.(*Command)
	if !ok {
		return instructions.Outcome{}, refusal("", "only a worker can answer this job")
	}
	return j.obey(command)
}

func refusal(path nodes.Path, format string, args ...any) error {
	return &instructions.RefusedError{Problems: nodes.Problems{{Path: path, Message: fmt.Sprintf(format, args...)}}}
}
