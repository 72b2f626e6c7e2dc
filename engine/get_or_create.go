package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/google/uuid"

	"github.com/trellis-workflow/trellis/jobs"
)

// GetOrCreate gives the newest unfinished execution of a workflow that has the
// request's tags, and otherwise starts one. Callers that race get the same.
//
// If match is not empty, only the tags that it names are compared. An execution
// that is found takes the other tags and the deadline.
func (e *Engine) GetOrCreate(ctx context.Context, request StartRequest, match []string) (Started, error) {
	tags := e.catalog.view().masker.Tags(request.Tags)
	wanted := maps.Clone(tags)
	if len(match) > 0 {
		wanted = map[string]string{}
	}
	for _, name := range match {
		if wanted[name] = tags[name]; tags[name] == "" {
			return Started{}, invalid("match", "names the tag %.100q, which is not given", name)
		}
	}
	if len(wanted) == 0 {
		return Started{}, invalid("tags", "at least one is needed to look for; to look by id, start the workflow with it")
	}
	found, last, err := e.findActive(ctx, ExecutionFilter{Workflow: request.Workflow, Tags: wanted, Limit: 1})
	wait := request.Wait
	for request.Wait = 0; err == nil && found == nil; last = request.ID {
		// The id follows from the execution before, so that of two starts only one is stored.
		request.ID = uuid.NewSHA1(uuid.NameSpaceURL, fmt.Appendf(nil, "trellis:get-or-create %q %q %q", request.Workflow, wanted, last)).String()
		var started Started
		if started, err = e.Start(ctx, request); started.Created {
			if wait > 0 {
				started.Execution, err = e.Wait(ctx, started.ID, wait)
			}
			return started, err
		}
		if !started.Status.Final() && hasTags(started.Tags, wanted) {
			found = &started.Execution
		}
	}
	if err != nil {
		return Started{}, err
	}
	if !hasTags(found.Tags, tags) || !request.TimeoutAt.IsZero() {
		// One that has just finished was still the match.
		if _, err := e.Update(ctx, found.ID, Update{Tags: tags, TimeoutAt: request.TimeoutAt}); err != nil && !errors.Is(err, ErrConflict) {
			return Started{}, err
		}
	}
	execution, err := e.Wait(ctx, found.ID, wait)
	return Started{Execution: execution}, err
}

// findActive gives the newest unfinished execution that a filter chooses, or else
// the id of the newest that has finished.
func (e *Engine) findActive(ctx context.Context, filter ExecutionFilter) (active *jobs.Execution, last string, err error) {
	list, err := e.Executions(ctx, filter)
	if len(list) > 0 && list[0].Status.Final() {
		last, filter.Statuses = list[0].ID, jobs.ActiveStatuses()
		list, err = e.Executions(ctx, filter)
	}
	if len(list) == 0 {
		return nil, last, err
	}
	return &list[0].Execution, "", nil
}

func hasTags(tags, wanted map[string]string) bool {
	for name, value := range wanted {
		if tags[name] != value {
			return false
		}
	}
	return true
}
