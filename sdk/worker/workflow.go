package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
)

// Spec describes a workflow. Only Key is required.
type Spec struct {
	Key, Title, Description string
	// Tool offers the workflow to agents, at /mcp.
	Tool bool
	// Timeout limits an execution, its waits included. Zero means no limit.
	Timeout time.Duration
	// Schedule is a cron expression, in UTC. Each time starts one execution, with empty
	// input, and so do the latest 1,000 that passed while no server ran.
	Schedule string
	// AckTimeout and HeartbeatTimeout are the worker node's.
	AckTimeout, HeartbeatTimeout time.Duration
	// State, if set, is a value of the type of the job's state, which the server then checks.
	State any
	// Tags, if set, names the only tags that the handlers may change.
	Tags []string
	// Notifications, if set, holds a value of the right type under each name that the
	// workflow may notify by. The server refuses any other name or type.
	Notifications map[string]any
	// Settings holds further fields of the workflow file, such as concurrency or retention.
	Settings map[string]any

	// Node, if set, names a worker node in a workflow that is drawn or written as a
	// file. The handlers are then that node's, and the workflow is not saved.
	Node string
	// AcknowledgeByHand leaves it to the handlers to call [Job.Acknowledge].
	AcknowledgeByHand bool
}

// Definition is a [Workflow] of any input and output.
type Definition interface {
	Key() string
	definition() *definition
}

type definition struct {
	Spec
	schemas  func() (input, output any, err error)
	handlers map[jobs.EventType][]func(context.Context, *Job) error
	// replayed is set in the step model.
	replayed bool
}

func (d *definition) handles(workflow, node string) bool {
	return d.Key == workflow && (d.Node == "" || d.Node == node)
}

// caughtUp is the most missed times that a server will run.
const caughtUp = 1000

// file gives the workflow that is saved: one worker node.
func (d *definition) file() ([]byte, error) {
	input, output, err := d.schemas()
	if err != nil {
		return nil, err
	}
	config, err := d.nodeConfig()
	if err != nil {
		return nil, err
	}
	file := map[string]any{
		"key": d.Key, "title": d.Title, "description": d.Description, "tool": d.Tool, "input": input, "output": output,
		"nodes": []any{map[string]any{"key": "work", "type": "worker", "config": config}},
	}
	setDuration(file, "timeout", d.Timeout)
	maps.Copy(file, d.Settings)
	if d.Schedule != "" {
		var triggers []any
		if err := convert(file["triggers"], &triggers); err != nil {
			return nil, fmt.Errorf("triggers: %w", err)
		}
		schedule := map[string]any{"cron": d.Schedule, "missed": "all", "catchUpLimit": caughtUp}
		file["triggers"] = append(triggers, map[string]any{"type": "schedule", "config": schedule})
	}
	return json.Marshal(file, json.Deterministic(true))
}

func (d *definition) nodeConfig() (_ map[string]any, err error) {
	config, notifications := map[string]any{}, map[string]any{}
	setDuration(config, "ackTimeout", d.AckTimeout)
	setDuration(config, "heartbeatTimeout", d.HeartbeatTimeout)
	if d.State != nil {
		if config["state"], err = schemaOf(reflect.TypeOf(d.State)); err != nil {
			return nil, err
		}
	}
	if len(d.Tags) > 0 {
		config["tags"] = d.Tags
	}
	for name, value := range d.Notifications {
		if notifications[name], err = schemaOf(cmp.Or(reflect.TypeOf(value), reflect.TypeFor[any]())); err != nil {
			return nil, fmt.Errorf("notification %s: %w", name, err)
		}
		config["notifications"] = notifications
	}
	return config, nil
}

func setDuration(in map[string]any, name string, length time.Duration) {
	if length != 0 {
		in[name] = length.String()
	}
}

// Workflow is a workflow whose input and output schemas follow from its types.
type Workflow[In, Out any] struct{ d definition }

// Define makes a workflow in the lifecycle model. Give it handlers with [Workflow.On].
// Without any it still serves to start a workflow that another program runs.
func Define[In, Out any](spec Spec) *Workflow[In, Out] {
	return &Workflow[In, Out]{definition{
		Spec: spec, handlers: map[jobs.EventType][]func(context.Context, *Job) error{},
		schemas: func() (input, output any, err error) {
			if input, err = schemaOf(reflect.TypeFor[In]()); err == nil {
				output, err = schemaOf(reflect.TypeFor[Out]())
			}
			return input, output, err
		},
	}}
}

func (w *Workflow[In, Out]) definition() *definition { return &w.d }

// Key gives the workflow's key.
func (w *Workflow[In, Out]) Key() string { return w.d.Key }

// The types of event.
const (
	Started   = jobs.EventStarted
	Continued = jobs.EventContinued
	TimedOut  = jobs.EventTimedOut
)

// Handler handles one event. It should end by completing, failing, cancelling or
// releasing the job. Its context ends if the job goes to another worker, or ends elsewhere.
type Handler[In, Out any] func(ctx context.Context, instance *Instance[In, Out]) error

// On adds a handler for events of the given types. An event's handlers run in the
// order in which they were added, until one gives an error.
func (w *Workflow[In, Out]) On(handler Handler[In, Out], first jobs.EventType, more ...jobs.EventType) *Workflow[In, Out] {
	for _, event := range append([]jobs.EventType{first}, more...) {
		w.d.handlers[event] = append(w.d.handlers[event], func(ctx context.Context, job *Job) error {
			instance := &Instance[In, Out]{Job: job}
			if err := json.Unmarshal(job.event.Input, &instance.Input, client.ValueOptions); err != nil {
				err = fmt.Errorf("the input does not fit the worker's type: %w", err)
				return errors.Join(err, job.Fail(ctx, err.Error())) // no later event would fit either
			}
			return handler(ctx, instance)
		})
	}
	return w
}

// Instance is a job, with the types of its workflow.
type Instance[In, Out any] struct {
	*Job
	Input In
}

// Complete ends the job with an output.
func (i *Instance[In, Out]) Complete(ctx context.Context, output Out) error {
	return i.complete(ctx, output, nil)
}

// CompleteAndStart ends the job with an output and, in the same commit, starts
// the execution that [Workflow.Next] describes.
func (i *Instance[In, Out]) CompleteAndStart(ctx context.Context, output Out, next client.Successor) error {
	return i.complete(ctx, output, &next)
}

// Next describes an execution of the workflow, for [Instance.CompleteAndStart].
func (w *Workflow[In, Out]) Next(input In) client.Successor {
	return client.Successor{Workflow: w.d.Key, Input: input}
}

// Start starts an execution. An id that is not empty makes that safe to repeat: the
// same id again gives the stored execution. [client.Client.Start] has more settings.
func (w *Workflow[In, Out]) Start(ctx context.Context, server *client.Client, id string, input In) (client.Execution, error) {
	return server.Start(ctx, w.d.Key, client.StartRequest{ID: id, Input: input}, 0)
}

// Result waits for an execution to finish, and gives its output, or an error that
// says how else it ended.
func (w *Workflow[In, Out]) Result(ctx context.Context, server *client.Client, id string) (output Out, err error) {
	var execution client.Execution
	for err == nil && !execution.Status.Final() {
		execution, err = server.Execution(ctx, id, pollWait)
	}
	switch {
	case err != nil:
		return output, err
	case execution.Error != nil:
		return output, fmt.Errorf("execution %s is %s: %s", id, execution.Status, execution.Error.Message)
	case execution.Status != jobs.ExecutionCompleted:
		return output, fmt.Errorf("execution %s is %s", id, execution.Status)
	}
	err = json.Unmarshal(execution.Output, &output, client.ValueOptions)
	return output, err
}

func convert(from, into any) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}
