package engine

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/store"
	"github.com/trellis-workflow/trellis/variables"
)

// Limits on what names an execution, in bytes.
const (
	MaxIDLength       = 200
	MaxTags           = 50
	MaxTagNameLength  = 100
	MaxTagValueLength = 500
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
	if len(tags) > MaxTags {
		return invalid("tags", "there may be at most %d tags", MaxTags)
	}
	for name, value := range tags {
		if wrong := checkText("tags", name, MaxTagNameLength); wrong != nil {
			problems = append(problems, wrong...)
		} else if name == "" || strings.ContainsAny(name, "=#") {
			problems = append(problems, invalid("tags", "a tag's name cannot be empty, or hold = or #")...)
		} else {
			problems = append(problems, checkText(nodes.Path("tags").Field(name), value, MaxTagValueLength)...)
		}
	}
	return problems
}

// newborn is an execution that is not stored yet.
type newborn struct {
	process *processor.Process
	record  *store.Record
	version *version
}

// conceive makes a pending execution from a draft, which names the workflow and
// may name a version. It fails if the execution may not start.
func (e *Engine) conceive(ctx context.Context, view *catalogView, draft jobs.Execution) (newborn, error) {
	id, err := view.currentVersion(draft.Workflow)
	if err != nil {
		return newborn{}, err
	}
	current, err := e.catalog.version(ctx, id)
	version := current
	if err == nil && draft.Version != 0 {
		id.number = draft.Version
		version, err = e.catalog.version(ctx, id)
	}
	if err != nil {
		return newborn{}, err
	}
	if err := cmp.Or(version.runnable(), checkChain(draft), version.CheckInput(draft.Input).Err()); err != nil {
		return newborn{}, err
	}
	draft.Version, draft.Status, draft.CreatedAt = id.number, jobs.ExecutionPending, e.now()
	timeout := time.Duration(version.Workflow.Timeout)
	if version.Workflow.Sync {
		timeout = cmp.Or(timeout, DefaultSyncTimeout)
	}
	if timeout > 0 && draft.TimeoutAt.IsZero() {
		draft.TimeoutAt = draft.CreatedAt.Add(timeout)
	}
	draft.Tags = view.masker.Tags(draft.Tags) // they are stored as they are, to be searched
	draft.TimeoutAt = draft.TimeoutAt.Truncate(time.Microsecond)
	// Limits are the workflow's, not a version's.
	record := &store.Record{Queued: current.Workflow.Limited()}
	if record.Slot, err = e.slotOf(current, draft); err != nil {
		return newborn{}, err
	}
	return newborn{processor.New(version.Program, draft, host{e}), record, version}, nil
}

// conceive gives a start's execution.
func (s *start) conceive(ctx context.Context, e *Engine, view *catalogView) (newborn, error) {
	if s.failure == nil {
		return e.conceive(ctx, view, s.draft)
	}
	id, err := view.currentVersion(s.draft.Workflow)
	if err != nil {
		return newborn{}, err
	}
	version, err := e.catalog.version(ctx, id)
	if err != nil {
		return newborn{}, err
	}
	if err := version.runnable(); err != nil {
		return newborn{}, err
	}
	draft := s.draft
	draft.Version, draft.Status, draft.CreatedAt = id.number, jobs.ExecutionPending, e.now()
	process := processor.New(version.Program, draft, host{e})
	process.Abandon(s.failure)
	return newborn{process, &store.Record{}, version}, nil
}

func checkChain(draft jobs.Execution) error {
	if len(draft.Chain) < MaxDepth {
		return nil
	}
	return invalid("", "workflows have started each other more than %d deep: %s > %s", MaxDepth, strings.Join(draft.Chain, " > "), draft.Workflow)
}

// host is the engine as a process sees it.
type host struct{ engine *Engine }

func (h host) Now() time.Time                        { return h.engine.clock.Now() }
func (h host) Env() map[string]any                   { return h.engine.catalog.view().env }
func (h host) CallbackURL(t processor.Ticket) string { return h.engine.ticketURL(t) }
