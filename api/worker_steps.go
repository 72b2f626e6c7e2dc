package api

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/instructions/workers"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/sdk/client"
)

var (
	finishedStepFields = []string{"result", "error", "attempts", "micros", "notify"}
	waitingStepFields  = []string{"sleep", "until", "signal", "child", "request"}
	stepFields         = slices.Concat([]string{"name"}, finishedStepFields, waitingStepFields)
)

func (s *server) storeSteps(c *call, claim engine.Claim) error {
	body, err := c.readFields(`list the steps in {"steps": [...]}`, "steps", "sequence")
	if err != nil {
		return err
	}
	status, err := s.recordSteps(c, claim, &body)
	if err != nil {
		return err
	}
	return c.sendJSON(http.StatusOK, &client.StepsStored{Status: status})
}

func (s *server) storeStepsOfMany(c *call) error {
	body, err := c.readFields(`list the events in {"items": [...]}`, "items")
	items := field[[]any](&body, "items", "a list")
	if len(items) == 0 || len(items) > engine.MaxPollEvents {
		body.fail("items", fmt.Sprintf("must list from 1 to %d events", engine.MaxPollEvents), "")
	}
	if err := cmp.Or(err, body.err()); err != nil {
		return err
	}
	outcomes := make([]client.StepsOutcome, len(items))
	record := func(i int) {
		var item fields
		item.values, _ = items[i].(map[string]any)
		item.refuseUnknown("remove it", []string{"event", "steps", "sequence"})
		claim, err := s.openClaim(c, field[string](&item, "event", "text"))
		if err == nil {
			outcomes[i].Status, err = s.recordSteps(c, claim, &item)
		}
		if err != nil {
			outcomes[i] = client.StepsOutcome{Problem: s.problem(c, "storeStepsOfMany", err)}
		}
	}
	// Side by side, so that they share a commit.
	var others sync.WaitGroup
	for i := 1; i < len(items); i++ {
		others.Go(func() { record(i) })
	}
	record(0)
	others.Wait()
	return c.sendJSON(http.StatusOK, &client.StepsOutcomes{Items: outcomes})
}

// recordSteps stores the steps that a body lists.
func (s *server) recordSteps(c *call, claim engine.Claim, body *fields) (jobs.ExecutionStatus, error) {
	list, sequence := field[[]any](body, "steps", "a list"), body.whole("sequence")
	steps := make([]workers.Step, min(len(list), engine.MaxStepsPerCall+1))
	for i := range steps {
		body.within(nodes.Path("steps").Index(i), list[i], stepFields, func(f *fields) { steps[i] = stepOf(f) })
	}
	err := body.err()
	for _, step := range steps {
		if err == nil && step.Wait != nil && step.Wait.For == jobs.WaitChild {
			err = c.reaches(step.Wait.Name)
		}
	}
	if err != nil {
		return "", err
	}
	return s.engine.RecordSteps(c.r.Context(), claim, steps, sequence)
}

func stepOf(f *fields) workers.Step {
	step := workers.Step{
		Name: field[string](f, "name", "text"), Result: f.values["result"], Error: field[string](f, "error", "text"),
		Attempts: f.whole("attempts"), Took: min(time.Duration(f.whole("micros")), math.MaxInt64/time.Microsecond) * time.Microsecond,
	}
	f.within("notify", f.values["notify"], []string{"name", "value"}, func(f *fields) {
		step.Notify = &instructions.Notification{Name: field[string](f, "name", "text"), Value: f.values["value"]}
	})
	given := func(name string) bool { return f.values[name] != nil }
	i := slices.IndexFunc(waitingStepFields, given)
	if i < 0 {
		return step
	}
	if slices.ContainsFunc(finishedStepFields, given) || slices.ContainsFunc(waitingStepFields[i+1:], given) {
		f.fail(nodes.Path(waitingStepFields[i]), "a step that waits has only this and its name", "")
	}
	step.Wait = &workers.Wait{For: jobs.WaitTimer, After: f.duration("sleep"), Until: f.time("until")}
	if given("signal") {
		step.Wait = &workers.Wait{For: jobs.WaitSignal, Name: field[string](f, "signal", "text")}
	}
	f.within("child", f.values["child"], []string{"workflow", "input"}, func(f *fields) {
		if step.Wait = (&workers.Wait{For: jobs.WaitChild, Name: field[string](f, "workflow", "text"), Value: f.values["input"]}); step.Wait.Value == nil {
			step.Wait.Value = map[string]any{}
		}
	})
	f.within("request", f.values["request"], []string{"name", "message", "schema"}, func(f *fields) {
		step.Wait = &workers.Wait{
			For: jobs.WaitRequest, Name: field[string](f, "name", "text"), Message: field[string](f, "message", "text"), Value: f.values["schema"],
		}
	})
	return step
}

func (s *server) listSteps(c *call, claim engine.Claim) error {
	limit, place := c.query.page(client.MaxLimit)
	after, err := strconv.Atoi(cmp.Or(place, "0"))
	if err != nil {
		c.query.refuseCursor()
	}
	after = max(after, c.query.count("after"))
	if err := c.query.err(); err != nil {
		return err
	}
	steps, next, err := s.engine.Steps(c.r.Context(), claim, after, limit)
	if err != nil {
		return err
	}
	list := client.List[client.Step]{Items: make([]client.Step, len(steps))}
	for i, job := range steps {
		list.Items[i] = client.Step{
			ID: job.ID, Name: job.Step, Status: job.Status, Result: jsonOf(job.Result), Error: job.Error, Attempts: job.Attempts, FinishedAt: job.FinishedAt,
		}
	}
	if next > 0 {
		list.Next = cursorAt(strconv.Itoa(next))
	}
	return c.sendJSON(http.StatusOK, &list)
}
