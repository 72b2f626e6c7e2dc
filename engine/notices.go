package engine

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/sdk/client"
	"github.com/trellis-workflow/trellis/store"
	"github.com/trellis-workflow/trellis/variables"
)

// The types of a stream of notices. A notice's body is a client.Notice.
type (
	Notice      = store.Notice
	NoticePlace = store.NoticePlace
)

// noticesOf gives what a pass has to tell the starter, as it will be sent.
func (e *Engine) noticesOf(exit *processor.Exit) (list []store.Notice, err error) {
	execution := &exit.Execution
	starter := execution.Starter
	if starter == nil {
		return nil, nil
	}
	masker := e.catalog.view().masker
	keep := func(data []byte, failed error) []byte {
		if err == nil && failed != nil {
			err = unstorableError{fmt.Errorf("encoding a notice: %w", failed)}
		}
		return data
	}
	shown := func(value any) jsontext.Value {
		value, _ = masker.Value(value)
		return keep(variables.Encode(value))
	}
	add := func(n client.Notice) {
		n.ID, n.Timestamp = uuid.NewString(), execution.UpdatedAt.UTC().Truncate(time.Microsecond)
		n.Conversation, n.Started, n.Execution, n.Workflow = starter.Conversation, starter.Execution, execution.ID, execution.Workflow
		n.Name, _ = masker.Text(n.Name)
		n.Message, _ = masker.Text(n.Message)
		list = append(list, store.Notice{ID: n.ID, Body: keep(json.Marshal(&n, jsontext.AllowInvalidUTF8(true)))})
	}
	for _, notice := range exit.Spoken {
		if told := notice.Notification; told != nil {
			add(client.Notice{Type: client.NoticeNotification, Node: told.Node, Name: told.Name, Value: shown(told.Value)})
			continue
		}
		asked := notice.Request
		request := client.Notice{Type: client.NoticeRequest, Node: asked.Node, Name: asked.Name, Request: strconv.Itoa(asked.ID), Message: asked.Message}
		if asked.Schema != nil {
			request.Schema = shown(asked.Schema)
		}
		add(request)
	}
	if exit.Finished && starter.Execution == execution.ID {
		callback := client.Notice{Type: client.NoticeCallback, Status: execution.Status, Output: shown(execution.Output)}
		if failure := execution.Error; failure != nil {
			callback.Error = &client.Failure{Status: failure.Status, Node: failure.Node}
			callback.Error.Message, _ = masker.Text(failure.Message)
		}
		add(callback)
	}
	return list, err
}

// announce acts on the notices of a pass that has been stored.
func (e *Engine) announce(pass *store.Pass) {
	if len(pass.Notices) == 0 {
		return
	}
	e.listeners.wake(store.LaneOf(pass.Execution.Starter))
	if pass.Execution.Starter.Webhook != nil {
		nudge(e.webhooks.nudged)
	}
}

// NoticeQuery chooses a stretch of a stream of notices.
type NoticeQuery struct {
	// Execution names the stream of one execution, which for a started one
	// includes those under it. Without it the stream is the Conversation's.
	Execution, Conversation string
	// Workflows, if there are any, are those whose starts are included.
	Workflows []string
	After     NoticePlace
	Limit     int
	// Wait is how long to wait if there is nothing after that place yet.
	Wait time.Duration
}

// NoticePage is a stretch of a stream.
type NoticePage struct {
	Notices []Notice
	// More is set if the stretch was cut short.
	More bool
	// Ended is set if the stream is a finished execution's, and this is the last of it.
	Ended bool
}

// Notices reads a stream. Reading on from the place of the last notice read gives
// each once and in order, whichever servers commit them.
func (e *Engine) Notices(ctx context.Context, query NoticeQuery) (NoticePage, error) {
	filter := store.NoticeFilter{Conversation: query.Conversation, Workflows: query.Workflows, After: query.After, Limit: max(query.Limit, 1)}
	starter, finished := &jobs.Starter{Conversation: query.Conversation}, false
	if query.Execution != "" {
		execution, err := e.Execution(ctx, query.Execution)
		if err != nil {
			return NoticePage{}, err
		}
		if starter, finished = execution.Starter, execution.Status.Final(); starter == nil {
			return NoticePage{}, conflict("the execution's start named neither a conversation nor a webhook, so it keeps no notices")
		}
		if filter.Started = starter.Execution; filter.Started != execution.ID {
			filter.Source = execution.ID
		}
	} else if problems := checkConversation(query.Conversation); problems != nil {
		return NoticePage{}, problems
	}

	// Before the first read, so that no commit is missed.
	woken, leave := e.listeners.join(store.LaneOf(starter))
	defer leave()
	for deadline := e.clock.Now().Add(query.Wait); ; {
		notices, more, err := e.store.Notices(ctx, filter)
		left := e.clock.Until(deadline)
		if err != nil || len(notices) > 0 || finished || left <= 0 {
			return NoticePage{notices, more, finished && !more}, err
		}
		if !sleepUnless(ctx, e.clock, left, woken) || e.runners.draining.Load() {
			return NoticePage{}, nil
		}
	}
}
