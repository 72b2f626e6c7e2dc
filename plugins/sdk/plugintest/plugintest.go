// Package plugintest runs a node type in a test, with no server and no database.
//
//	run := plugintest.Start(t, greet, plugintest.Case{
//		Workflow: `nodes: [{key: hello, type: greet, config: {name: <<input.name>>}}]`,
//		Input:    map[string]any{"name": "Ada"},
//	})
//	result := run.Result("hello")
//
// The workflow is validated and run by the engine's own processor, so config,
// variables, branches and retries work as they will on a server. Steps are taken
// one at a time, in the test's goroutine, and the clock moves only by [Run.Skip].
package plugintest

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/trellis-workflow/trellis/branches"
	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/instructions/control"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/variables"
)

// Case is a workflow to run, and what it is given.
type Case struct {
	// Workflow is the YAML of a workflow file, which needs no key. Beside the type
	// under test it may use those that steer, such as loop, try, delay and output.
	Workflow string
	// Input and the values of Env are any Go values that JSON can hold.
	Input any
	Env   map[string]any
}

// Run is an execution that has gone as far as it can.
type Run struct {
	t       testing.TB
	host    *host
	process *processor.Process
	settled []jobs.Job
	exit    *processor.Exit
}

// Validate gives what would be wrong with a workflow that is saved, or nil.
func Validate(instruction instructions.Instruction, workflow string) error {
	_, err := compile(instruction, workflow)
	return err
}

func compile(instruction instructions.Instruction, workflow string) (*processor.Program, error) {
	registry, err := instructions.NewRegistry(slices.Concat(
		branches.All(), control.All(), []instructions.Instruction{asPlugin{instruction}})...)
	if err != nil {
		return nil, err
	}
	file, problems := nodes.Parse([]byte(workflow))
	if file == nil {
		return nil, problems
	}
	if file.Workflow.Key == "" {
		if file, problems = nodes.Parse([]byte(workflow + "\nkey: test\n")); file == nil {
			return nil, problems
		}
	}
	program, more := processor.Compile(file.Workflow, registry)
	return program, file.Locate(append(problems, more...)).Err()
}

// Start runs a workflow until it has finished or waits. One that is not valid fails the test.
func Start(t testing.TB, instruction instructions.Instruction, c Case) *Run {
	t.Helper()
	r := &Run{t: t, host: &host{now: time.Now().UTC().Truncate(time.Microsecond)}}
	program, err := compile(instruction, c.Workflow)
	r.must("the workflow is not valid", err)
	r.host.env, _ = r.value(c.Env).(map[string]any)
	r.process = processor.Start(program, jobs.Execution{
		ID: "test", Workflow: program.Workflow.Key, Version: 1, Status: jobs.ExecutionPending, Input: r.value(c.Input), CreatedAt: r.host.now,
	}, r.host)
	r.advance()
	return r
}

func (r *Run) advance() {
	r.t.Helper()
	for busy := true; busy; busy = r.exit.Busy || r.exit.Unclaimed {
		r.process.Run(r.t.Context(), math.MaxInt)
		r.process.Claim(func() bool { return true })
		var err error
		r.exit, err = r.process.Exit()
		r.must("the execution cannot be stored", err)
		r.settled = append(r.settled, r.exit.Settled...)
		_, works := r.process.Running(func(processor.WorkID) bool { return false })
		for _, work := range works {
			r.process.Finish(work.Do(r.t.Context()))
		}
	}
}

// Answer posts a value to the callback URL of a node that is waiting.
func (r *Run) Answer(node string, value any) {
	r.t.Helper()
	execution := r.Execution()
	i := slices.IndexFunc(execution.WaitingFor, func(wait jobs.Wait) bool { return wait.Node == node && wait.Ticket != 0 })
	if i < 0 {
		r.t.Fatalf("%s is not waiting for an answer; %s", node, r.standing())
	}
	wait := execution.WaitingFor[i]
	ticket := processor.Ticket{Execution: execution.ID, CreatedAt: execution.CreatedAt, Job: wait.Job, Number: wait.Ticket}
	r.must("the answer was not taken", r.process.Answer(r.t.Context(), ticket, r.value(value)))
	r.advance()
}

// Skip moves the clock on, firing each timer on the way.
func (r *Run) Skip(by time.Duration) {
	r.t.Helper()
	end := r.host.now.Add(by)
	for !r.exit.WakeAt.IsZero() && !r.exit.WakeAt.After(end) {
		if r.exit.WakeAt.After(r.host.now) {
			r.host.now = r.exit.WakeAt
		}
		r.advance()
	}
	r.host.now = end
}

// Execution gives the execution as it stands, with its status, output and error.
func (r *Run) Execution() jobs.Execution { return r.exit.Execution }

// Job gives the job of a node that settled last, with its result, error and log.
// If there is none, it fails the test.
func (r *Run) Job(node string) jobs.Job {
	r.t.Helper()
	for _, job := range slices.Backward(r.settled) {
		if job.Node == node {
			return job
		}
	}
	r.t.Fatalf("no job of %s has settled; %s", node, r.standing())
	return jobs.Job{}
}

// Result gives a node's result as a JSON value. Unless its job resolved, it fails the test.
func (r *Run) Result(node string) any {
	r.t.Helper()
	job := r.Job(node)
	if job.Status != jobs.Resolved {
		r.t.Fatalf("%s ended as %s: %s", node, job.Status, job.Error)
	}
	return job.Result
}

func (r *Run) standing() string {
	execution := r.Execution()
	if failure := execution.Error; failure != nil {
		return fmt.Sprintf("the execution stopped at %s: %s", failure.Node, failure.Message)
	}
	return "the execution is " + string(execution.Status)
}

func (r *Run) value(given any) any {
	r.t.Helper()
	value, err := variables.Normalize(given)
	r.must("JSON cannot hold the value", err)
	return value
}

func (r *Run) must(what string, err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatalf("%s: %v", what, err)
	}
}

type host struct {
	now time.Time
	env map[string]any
}

func (h *host) Now() time.Time      { return h.now }
func (h *host) Env() map[string]any { return h.env }

func (h *host) CallbackURL(ticket processor.Ticket) string {
	return fmt.Sprintf("https://trellis.invalid/callbacks/%d-%d", ticket.Job, ticket.Number)
}
