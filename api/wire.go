package api

import (
	"fmt"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
	"github.com/trellis-workflow/trellis/variables"
)

// ExecutionOf gives an execution from the engine as the API shows it, with the
// URLs that answer its waits.
func ExecutionOf(e *engine.Engine, execution jobs.Execution) client.Execution {
	shown := client.Execution{
		ID: execution.ID, Workflow: execution.Workflow, Version: execution.Version, Status: execution.Status,
		Input: jsonOf(execution.Input), Output: jsonOf(execution.Output), Tags: execution.Tags, Jobs: execution.Jobs,
		WaitingFor: make([]client.Wait, len(execution.WaitingFor)),
		CreatedAt:  execution.CreatedAt.UTC(), UpdatedAt: execution.UpdatedAt.UTC(),
		FinishedAt: timeOf(execution.FinishedAt()), TimeoutAt: timeOf(execution.TimeoutAt),
		Trigger: execution.Trigger, Parent: execution.Parent, RetryOf: execution.RetryOf,
	}
	if execution.Starter != nil {
		shown.Conversation = execution.Starter.Conversation
	}
	if len(execution.Context) > 0 {
		shown.Context = jsonOf(execution.Context)
	}
	if failure := execution.Error; failure != nil {
		shown.Error = &client.Failure{Status: failure.Status, Node: failure.Node, Message: failure.Message}
	}
	for i := range execution.WaitingFor {
		shown.WaitingFor[i] = waitOf(e, &execution, &execution.WaitingFor[i])
	}
	return shown
}

// JobsOf gives a page of jobs from the engine as the API shows them, with the
// URLs that answer them.
func JobsOf(e *engine.Engine, page *engine.JobPage) []client.Job {
	list := make([]client.Job, len(page.Jobs))
	for i, job := range page.Jobs {
		shown := &list[i]
		*shown = client.Job{
			ID: strconv.Itoa(job.ID), Node: job.Node, Step: job.Step, Rounds: job.Rounds, Status: job.Status, Result: jsonOf(job.Result),
			Error: job.Error, Attempts: job.Attempts, Log: job.Log, StartedAt: job.StartedAt.UTC(), FinishedAt: timeOf(job.FinishedAt),
			Child: job.Child, Kept: job.Kept,
		}
		if job.Input != nil {
			shown.Input = jsonOf(job.Input)
		}
		if job.Wait != nil {
			shown.WaitingFor = new(waitOf(e, &page.Execution, job.Wait))
			shown.CallbackURL = shown.WaitingFor.CallbackURL
		}
	}
	return list
}

func waitOf(e *engine.Engine, execution *jobs.Execution, wait *jobs.Wait) client.Wait {
	shown := client.Wait{Node: wait.Node, Reason: wait.Reason, Name: wait.Name, CallbackURL: e.CallbackURL(execution, wait), Until: timeOf(wait.Until)}
	if wait.Request > 0 {
		shown.Request = strconv.Itoa(wait.Request)
	}
	if wait.Job > 0 {
		shown.Job = strconv.Itoa(wait.Job)
	}
	return shown
}

// jsonOf encodes a value that the engine has stored, and so has encoded before.
func jsonOf(value any) jsontext.Value {
	data, err := variables.Encode(value)
	if err != nil {
		panic(fmt.Errorf("encoding a stored value: %w", err))
	}
	return data
}

func timeOf(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC())
}

func jsonIf(present bool, value any) []byte {
	if !present {
		return nil
	}
	return jsonOf(value)
}
