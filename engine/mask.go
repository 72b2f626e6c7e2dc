package engine

import (
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/store"
)

// Mask hides the secrets in a text that is to be shown or logged, such as an error's.
func (e *Engine) Mask(text string) string {
	masked, _ := e.catalog.view().masker.Text(text)
	return masked
}

// masked gives an execution in memory as the store would show it.
func (e *Engine) masked(execution jobs.Execution) jobs.Execution {
	masker := e.catalog.view().masker
	execution.Input, _ = masker.Value(execution.Input)
	execution.Output, _ = masker.Value(execution.Output)
	execution.WaitingFor = masker.Waits(execution.WaitingFor)
	if masked, found := masker.Value(execution.Context); found {
		execution.Context = masked.(map[string]any)
	}
	if failure := execution.Error; failure != nil {
		execution.Error = &jobs.Failure{Status: failure.Status, Node: failure.Node}
		execution.Error.Message, _ = masker.Text(failure.Message)
	}
	execution.UpdatedAt = store.Time(execution.UpdatedAt)
	return execution
}

// maskJob does the same for a job, in place.
func (e *Engine) maskJob(job *jobs.Job) {
	masker := e.catalog.view().masker
	job.Input, _ = masker.Value(job.Input)
	job.Result, _ = masker.Value(job.Result)
	job.Error, _ = masker.Text(job.Error)
	for i, line := range job.Log {
		job.Log[i], _ = masker.Text(line)
	}
}
