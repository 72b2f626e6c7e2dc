package display

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/trellis-workflow/trellis/sdk/client"
)

// fieldLimit is the most characters of an input or output that Execution shows.
const fieldLimit = 1000

// Execution writes an execution, one field a line, leaving out the empty ones.
func Execution(w io.Writer, e client.Execution) error {
	var t table
	field := func(name, value string) {
		if value != "" {
			t.add(name+":", value)
		}
	}
	field("Execution", e.ID)
	field("Workflow", fmt.Sprintf("%s, version %d", e.Workflow, e.Version))
	field("Status", string(e.Status))
	field("Origin", origin(e))
	field("Started", moment(e.CreatedAt))
	field("Took", took(e.CreatedAt, e.FinishedAt))
	if e.TimeoutAt != nil && !e.Status.Final() {
		field("Times out", moment(*e.TimeoutAt))
	}
	field("Tags", tags(e.Tags))
	field("Input", shorten(compact(e.Input), fieldLimit))
	field("Output", shorten(compact(e.Output), fieldLimit))
	field("Error", Failure(e.Error))
	for _, wait := range e.WaitingFor {
		field("Waiting for", waiting(wait))
		field("Callback", wait.CallbackURL)
	}
	return t.write(w)
}

// Executions writes a table of executions.
func Executions(w io.Writer, executions []client.Execution) error {
	t := table{{"ID", "WORKFLOW", "STATUS", "STARTED", "TOOK", "ORIGIN", "DETAIL"}}
	for _, e := range executions {
		detail := shorten(cmp.Or(Failure(e.Error), firstWait(e), compact(e.Output)), cellLimit)
		t.add(e.ID, e.Workflow, string(e.Status), moment(e.CreatedAt), took(e.CreatedAt, e.FinishedAt), origin(e), detail)
	}
	return t.write(w)
}

// Jobs writes a table of jobs. A node is followed by the rounds of the loops around it.
func Jobs(w io.Writer, jobs []client.Job) error {
	t := table{{"JOB", "NODE", "STATUS", "TOOK", "DETAIL"}}
	for _, job := range jobs {
		node, status := job.Node, string(job.Status)
		for _, round := range job.Rounds {
			node += "[" + strconv.Itoa(round) + "]"
		}
		if job.Step != "" {
			node += ": " + job.Step
		}
		if job.Attempts > 1 {
			status += fmt.Sprintf(" (attempt %d)", job.Attempts)
		}
		if job.Kept {
			status += " (kept)"
		}
		if job.Child != "" {
			node += " > " + job.Child
		}
		detail := cmp.Or(job.Error, compact(job.Result))
		if detail == "" && job.WaitingFor != nil {
			detail = waiting(client.Wait{Reason: job.WaitingFor.Reason, Name: job.WaitingFor.Name, Until: job.WaitingFor.Until})
		}
		t.add(job.ID, node, status, took(job.StartedAt, job.FinishedAt), shorten(detail, cellLimit))
	}
	return t.write(w)
}

// Workflows writes a table of workflows.
func Workflows(w io.Writer, workflows []client.Workflow) error {
	t := table{{"KEY", "VERSION", "STATE", "SAVED", "TITLE"}}
	for _, workflow := range workflows {
		state := "disabled"
		if workflow.Enabled {
			state = "enabled"
		}
		t.add(workflow.Key, strconv.Itoa(workflow.Version), state, moment(workflow.UpdatedAt), shorten(workflow.Title, cellLimit))
	}
	return t.write(w)
}

// Variables writes a table of stored variables.
func Variables(w io.Writer, variables []client.Variable) error {
	t := table{{"NAME", "SET", "VALUE"}}
	for _, variable := range variables {
		value := "(secret)"
		if !variable.Secret {
			value = shorten(cmp.Or(compact(variable.Value), "null"), cellLimit)
		}
		t.add(variable.Name, moment(variable.UpdatedAt), value)
	}
	return t.write(w)
}

// Failure says where and why an execution stopped, or nothing if it did not.
func Failure(failure *client.Failure) string {
	switch {
	case failure == nil:
		return ""
	case failure.Node == "":
		return failure.Message
	}
	return failure.Node + ": " + cmp.Or(failure.Message, string(failure.Status))
}

func tags(tags map[string]string) string {
	pairs := slices.Sorted(maps.Keys(tags))
	for i, name := range pairs {
		pairs[i] = name + "=" + tags[name]
	}
	return strings.Join(pairs, ", ")
}

func waiting(wait client.Wait) string {
	text := string(wait.Reason)
	if wait.Name != "" {
		text += " " + wait.Name
	}
	if wait.Node != "" {
		text += " at " + wait.Node
	}
	if wait.Until != nil {
		text += " until " + moment(*wait.Until)
	}
	return text
}

func firstWait(e client.Execution) string {
	switch len(e.WaitingFor) {
	case 0:
		return ""
	case 1:
		return waiting(e.WaitingFor[0])
	}
	return waiting(e.WaitingFor[0]) + ", and more"
}
