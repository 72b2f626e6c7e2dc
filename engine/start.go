package engine

import (
	"context"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/variables"
)

// Limits on what names an execution, in bytes.
const (
	MaxIDLength       = 200
	maxTags           = 50
	maxTagNameLength  = 100
	maxTagValueLength = 500
)

// MaxDepth is how long a chain of workflows may be in which each calls or triggers the next.
const MaxDepth = 20

// DefaultSyncTimeout is the timeout of a sync workflow that sets none.
const DefaultSyncTimeout = 30 * time.Second

// StartRequest says what to start.
type StartRequest struct {
	Workflow string
	// Input is any Go value that JSON can hold, which the caller must not change
	// afterwards. Nil is the empty object.
	Input any
	// ID makes the start safe to repeat: the same id again gives the stored
	// execution. Ids are global, and one is made if none is given.
	ID   string
	Tags map[string]string
	// Context is what a trigger has to tell besides the input.
	Context map[string]any
	// Trigger is the type of that trigger, and Chain the workflows that set it off, if any did.
	Trigger string
	Chain   []string
	// TimeoutAt replaces the deadline that follows from the workflow's timeout.
	TimeoutAt time.Time
	// Conversation, any id of the caller's, and Webhook ask for the execution's
	// notices: its requests, its notifications and its final callback.
	Conversation string
	Webhook      *Webhook
	// Wait is how long to wait for the execution to finish. A sync workflow is
	// always waited for.
	Wait time.Duration
}

// Started is the answer to a start.
type Started struct {
	jobs.Execution
	// Created is false if the id was already stored.
	Created bool
}

// Start stores a new execution of a workflow's current version, and runs it up
// to its first commit. Once it returns without an error the execution survives
// any crash.
func (e *Engine) Start(ctx context.Context, request StartRequest) (Started, error) {
	return e.startAs(ctx, &start{}, request)
}

func (e *Engine) startAs(ctx context.Context, s *start, request StartRequest) (Started, error) {
	if err := request.normalize(); err != nil {
		return Started{}, err
	}
	if request.ID == "" {
		request.ID = uuid.Must(uuid.NewV7()).String()
	}
	starter, err := e.starterOf(&request)
	if err != nil {
		return Started{}, err
	}
	s.draft = jobs.Execution{
		ID: request.ID, Workflow: request.Workflow, Input: request.Input, Context: request.Context, Tags: request.Tags,
		TimeoutAt: request.TimeoutAt, Origin: jobs.Origin{Trigger: request.Trigger, Chain: request.Chain, Starter: starter},
	}
	return e.start(ctx, s, request.Wait)
}

// start is the event that makes an execution.
type start struct {
	draft jobs.Execution
	rerun *processor.Rerun
	// allowed, if set, is asked of the very catalog that the execution is stored under.
	allowed func(*catalogView) bool
	// detached leaves even a sync workflow to finish by itself.
	detached bool
	// failure, if set, is what the execution fails with before it begins.
	failure error
}

func (e *Engine) start(ctx context.Context, s *start, wait time.Duration) (Started, error) {
	defer e.tracer.Start(ctx, &s.draft)()
	id := s.draft.ID
	// Before the start, so that the end cannot be missed.
	watch := e.watchers.add(id)
	defer e.watchers.remove(watch)

	reply := e.runners.ask(ctx, id, &event{start: s})
	switch {
	case reply.err != nil:
		return Started{}, reply.err
	case reply.execution.Workflow != s.draft.Workflow:
		return Started{}, conflict("the id %s belongs to an execution of workflow %s", id, reply.execution.Workflow)
	}
	if reply.created && reply.queued {
		reply.execution = e.admission.admitNew(ctx, reply.execution, reply.slot)
	}
	if reply.sync && !s.detached {
		wait = reply.execution.TimeoutAt.Sub(e.clock.Now()) + time.Second
	}
	execution, err := e.await(ctx, watch, e.masked(reply.execution), wait)
	return Started{execution, reply.created}, err
}

func (r *StartRequest) normalize() error {
	problems := append(checkText("id", r.ID, MaxIDLength), checkTags(r.Tags)...)
	if r.ID == "." || r.ID == ".." {
		problems = append(problems, invalid("id", "%s cannot be an id, because a URL cannot hold it", r.ID)...)
	}
	if r.Input == nil {
		r.Input = map[string]any{}
	}
	var err error
	if r.Input, err = variables.Normalize(r.Input); err != nil {
		problems = append(problems, invalid("input", "%v", err)...)
	}
	if r.Context != nil {
		normal, err := variables.Normalize(r.Context)
		if err != nil {
			problems = append(problems, invalid("context", "%v", err)...)
		}
		r.Context, _ = normal.(map[string]any)
	}
	return problems.Err()
}

func checkTags(tags map[string]string) (problems nodes.Problems) {
	if len(tags) > maxTags {
		return invalid("tags", "there may be at most %d tags", maxTags)
	}
	for name, value := range tags {
		if wrong := checkText("tags", name, maxTagNameLength); wrong != nil {
			problems = append(problems, wrong...)
		} else if name == "" || strings.ContainsAny(name, "=#") {
			problems = append(problems, invalid("tags", "a tag's name cannot be empty, or hold = or #")...)
		} else {
			problems = append(problems, checkText(nodes.Path("tags").Field(name), value, maxTagValueLength)...)
		}
	}
	return problems
}
