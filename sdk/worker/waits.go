package worker

import (
	"reflect"
	"strings"
	"time"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
)

// await gives the result of a step that waits, and halts for as long as there is none.
// Describe says what it waits for, and gives the size of the values in that.
func await[T any](run *Run, name string, describe func(*client.NewStep) int) (T, error) {
	name, step := run.enter(name)
	switch step.Status {
	case "":
		run.proceed()
		wait := client.NewStep{Name: name}
		size := describe(&wait)
		run.store(wait, size)
		fallthrough
	case jobs.Pending:
		run.halt()
	}
	return resultOf[T](run, step)
}

// Sleep waits for a length of time, by a timer that the server stores.
func Sleep(run *Run, name string, length time.Duration) {
	sleep(run, name, client.NewStep{Sleep: max(length, 0).String()})
}

// SleepUntil waits until a time. One in the past does not wait.
func SleepUntil(run *Run, name string, until time.Time) {
	if until.Unix() <= 0 {
		Sleep(run, name, 0)
	} else {
		sleep(run, name, client.NewStep{Until: until})
	}
}

func sleep(run *Run, name string, timer client.NewStep) {
	if _, err := await[any](run, name, func(step *client.NewStep) int {
		step.Sleep, step.Until = timer.Sleep, timer.Until
		return 0
	}); err != nil {
		run.abort("%w", err)
	}
}

// Request asks whoever started the execution, and waits until an answer that fits
// T is given to [client.Client.Provide] under the step's name.
func Request[T any](run *Run, name, message string) (T, error) {
	return await[T](run, name, func(step *client.NewStep) int {
		schema, err := schemaOf(reflect.TypeFor[T]())
		if err != nil {
			run.abort("step %q: %w", step.Name, err)
		}
		step.Request = &client.StepRequest{Name: step.Name, Message: strings.ToValidUTF8(message, "?"), Schema: schema}
		return len(message) + len(schema)
	})
}

// Listen waits for a signal to the execution, and gives its value. One that came early is kept.
func Listen[T any](run *Run, name, signal string) (T, error) {
	return await[T](run, name, func(step *client.NewStep) int {
		step.Signal = signal
		return 0
	})
}

// Child runs another workflow and waits for its output. A child that does not
// complete gives a [*StepError], and one that outlasts the job is cancelled.
func Child[In, Out any](run *Run, name string, workflow *Workflow[In, Out], input In) (Out, error) {
	return await[Out](run, name, func(step *client.NewStep) int {
		encoded := run.encode(step.Name, input)
		step.Child = &client.StepChild{Workflow: workflow.Key(), Input: encoded}
		return len(encoded)
	})
}

// Notify tells whoever started the execution, once, in a step of the notification's name. It does not wait.
func Notify(run *Run, name string, value any) { NotifyAs(run, name, name, value) }

// NotifyAs is [Notify] for a notification that is sent several times, each in a step of its own.
func NotifyAs(run *Run, step, name string, value any) {
	step, stored := run.enter(step)
	if stored.Status == "" {
		run.proceed()
		encoded := run.encode(step, value)
		run.store(client.NewStep{Name: step, Notify: &client.StepNotify{Name: name, Value: encoded}}, len(encoded))
	}
}
