package engine

import (
	"cmp"
	"context"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/variables"
)

// Limits on what names an execution, in bytes.
const (
	MaxIDLength       = 200
	MaxTags           = 50
	MaxTagNameLength  = 100
	MaxTagValueLength = 500
)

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
	if err := request.normalize(); err != nil {
		return Started{}, err
	}
	if request.ID == "" {
		request.ID = uuid.Must(uuid.NewV7()).String()
	}
	// Before the start, so that the end cannot be missed.
	watch := e.watchers.add(request.ID)
	defer e.watchers.remove(watch)

	reply := e.runners.ask(ctx, request.ID, &event{start: &request})
	switch {
	case reply.err != nil:
		return Started{}, reply.err
	case reply.execution.Workflow != request.Workflow:
		return Started{}, conflict("the id %s belongs to an execution of workflow %s", request.ID, reply.execution.Workflow)
	}
	if reply.sync {
		request.Wait = reply.execution.TimeoutAt.Sub(e.clock.Now()) + time.Second
	}
	execution, err := e.await(ctx, watch, e.masked(reply.execution), request.Wait)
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

// checkText checks text that is kept in a column of its own, where the
// databases would refuse or alter some characters.
func checkText(path nodes.Path, text string, longest int) nodes.Problems {
	switch {
	case len(text) > longest:
		return invalid(path, "longer than the limit of %d bytes", longest)
	case !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl):
		return invalid(path, "must be UTF-8 text without control characters")
	}
	return nil
}

// begin makes the process for a start, from the given view of the catalog.
func (e *Engine) begin(ctx context.Context, view *catalogView, request *StartRequest) (*processor.Process, *version, error) {
	id, err := view.currentVersion(request.Workflow)
	if err != nil {
		return nil, nil, err
	}
	version, err := e.catalog.version(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	if err := cmp.Or(version.runnable(), version.CheckInput(request.Input).Err()); err != nil {
		return nil, nil, err
	}
	execution := jobs.Execution{
		ID: request.ID, Workflow: id.workflow, Version: id.number, Status: jobs.ExecutionPending,
		Input: request.Input, Context: request.Context, Tags: request.Tags, CreatedAt: e.now(),
	}
	timeout := time.Duration(version.Workflow.Timeout)
	if version.Workflow.Sync {
		timeout = cmp.Or(timeout, DefaultSyncTimeout)
	}
	if timeout > 0 {
		execution.TimeoutAt = execution.CreatedAt.Add(timeout).Truncate(time.Microsecond)
	}
	return processor.Start(version.Program, execution, host{e}), version, nil
}

// now is the time as the store will give it back.
func (e *Engine) now() time.Time { return time.UnixMicro(e.clock.Now().UnixMicro()).UTC() }

// host is the engine as a process sees it.
type host struct{ engine *Engine }

func (h host) Now() time.Time                        { return h.engine.clock.Now() }
func (h host) Env() map[string]any                   { return h.engine.catalog.view().env }
func (h host) CallbackURL(t processor.Ticket) string { return h.engine.ticketURL(t) }
