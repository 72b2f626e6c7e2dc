//go:build unix

package faulttest_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
)

// audit compares the ledger with what the servers say of each execution.
type audit struct {
	ledger *ledger

	mu       sync.Mutex
	breaches map[string][]string
	keys     map[string]bool
	// What the faults brought about, within the promises.
	calls, repeats, late, interrupted, unclearAnswers int
}

func (u *audit) breach(promise, id, format string, args ...any) {
	u.breaches[promise] = append(u.breaches[promise], id+": "+fmt.Sprintf(format, args...))
}

func (u *audit) report(t *testing.T) {
	t.Logf("%d calls, of which %d were repeats and %d came late from a thawed server; %d atMostOnce steps were interrupted; %d answers were sent again",
		u.calls, u.repeats, u.late, u.interrupted, u.unclearAnswers)
	for _, promise := range slices.Sorted(maps.Keys(u.breaches)) {
		list := u.breaches[promise]
		t.Errorf("%s, %d times:\n%s", promise, len(list), strings.Join(list[:min(len(list), 3)], "\n"))
	}
}

func (u *audit) check(a *account, execution client.Execution) {
	u.checkCalls(a)
	if a.workflow.key == "charge" && execution.Error != nil && strings.Contains(execution.Error.Message, "not repeated because of atMostOnce") {
		u.interrupted++
		return
	}
	var output struct {
		ID      string `json:"id"`
		Results []struct {
			Step   string `json:"step"`
			Serial int    `json:"serial"`
			Rival  int    `json:"rival"`
		} `json:"results"`
	}
	if execution.Status != jobs.ExecutionCompleted || json.Unmarshal(execution.Output, &output) != nil || output.ID != a.id {
		u.breach("an answered start did not complete", a.id, "%s is %q with %+v, waiting for %+v", a.workflow.key, execution.Status, execution.Error, execution.WaitingFor)
		return
	}
	var steps []string
	for _, result := range output.Results {
		if result.Rival != 0 {
			u.checkAnswers(a, result.Rival)
		} else {
			steps = append(steps, result.Step)
			u.checkStored(a, result.Step, result.Serial)
		}
	}
	if !slices.Equal(steps, a.workflow.steps) || len(a.calls) != len(steps) || len(a.answers) > 0 && len(output.Results) != len(steps)+1 {
		u.breach("an output was wrong", a.id, "%s gave %s", a.workflow.key, execution.Output)
	}
}

func (u *audit) checkCalls(a *account) {
	for step, calls := range a.calls {
		needed, key := 1, calls[0].key
		if step == stepFlaky {
			needed = 3
		}
		u.calls, u.repeats = u.calls+len(calls), u.repeats+max(len(calls)-needed, 0)
		if step == stepOnce && len(calls) > 1 {
			u.breach("an atMostOnce call was made twice", a.id, "%v", calls)
		}
		if slices.ContainsFunc(calls, func(c call) bool { return c.key != key }) {
			u.breach("a repeat had another idempotency key", a.id, "%s: %v", step, calls)
		}
		if key == "" || u.keys[key] {
			u.breach("a job had no idempotency key of its own", a.id, "%s: %q", step, key)
		}
		u.keys[key] = true
	}
}

// checkStored requires that the result which was kept is that of the last call.
// Nothing can stop a server that was frozen just as it made a call from
// completing that call when it thaws.
func (u *audit) checkStored(a *account, step string, serial int) {
	calls := a.calls[step]
	stored := slices.IndexFunc(calls, func(c call) bool { return c.serial == serial })
	if stored < 0 || step == stepFlaky && stored < 2 {
		u.breach("an output was wrong", a.id, "%s kept the reply %d of %v", step, serial, calls)
		return
	}
	switch later := calls[stored+1:]; {
	case len(later) == 0:
	case len(later) == 1 && slices.ContainsFunc(u.ledger.thaws, func(thaw time.Time) bool {
		return later[0].at.After(thaw) && later[0].at.Sub(thaw) < 2*time.Second
	}):
		u.late++
	default:
		u.breach("a call was repeated after its result was stored", a.id, "%s kept the reply %d of %v", step, serial, calls)
	}
}

func (u *audit) checkAnswers(a *account, winner int) {
	for _, told := range a.answers {
		if told.repeated {
			u.unclearAnswers++
		}
		won := told.rival == winner
		switch {
		case told.status == http.StatusOK && !won:
			u.breach("a wait was answered twice", a.id, "it kept the answer of rival %d: %+v", winner, a.answers)
		case told.status == http.StatusConflict && won && !told.repeated:
			u.breach("an answer that was stored was refused", a.id, "it kept the answer of rival %d: %+v", winner, a.answers)
		case told.status != http.StatusOK && told.status != http.StatusConflict:
			u.breach("an answer got neither 200 nor 409", a.id, "%+v", a.answers)
		}
	}
}

// checkLimit counts the executions of each lane that are between their two calls.
func (u *audit) checkLimit() {
	type change struct {
		*account
		by int
	}
	changes := map[int]change{}
	for _, a := range u.ledger.accounts {
		for step, by := range map[string]int{stepEnter: 1, stepLeave: -1} {
			if calls := a.calls[step]; len(calls) > 0 {
				changes[calls[0].serial] = change{a, by}
			}
		}
	}
	var inside [lanes]int
	for _, serial := range slices.Sorted(maps.Keys(changes)) {
		c := changes[serial]
		if inside[c.lane] += c.by; inside[c.lane] > laneLimit {
			u.breach("a concurrency limit was passed", c.id, "%d at once in lane %d", inside[c.lane], c.lane)
		}
	}
}
