package engine

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/trellis-workflow/trellis/internal/batch"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/store"
	"github.com/trellis-workflow/trellis/variables"
)

// admissionSweep is how often all queues are looked at. That is what makes
// limits right after a crash or a change; pokes only make them quick.
const admissionSweep = time.Second

// admission lets queued executions begin as their workflows' limits allow.
type admission struct {
	engine *Engine
	poked  chan struct{}
	// newcomers lets starts that come together share a decision.
	newcomers batch.Group[*newcomer]

	mu     sync.Mutex
	queues queues
	// roomAt is when a rate limit next has room, if that is known.
	roomAt time.Time
}

// queues holds sets of slots, by their workflows' keys.
type queues map[string]map[string]bool

func (q queues) add(workflow, slot string) {
	if q[workflow] == nil {
		q[workflow] = map[string]bool{}
	}
	q[workflow][slot] = true
}

// newcomer is an execution that has just been queued.
type newcomer struct {
	id, workflow, slot string
	decided            chan bool
}

func newAdmission(e *Engine) *admission {
	a := &admission{engine: e, poked: make(chan struct{}, 1), queues: queues{}}
	a.newcomers = batch.Group[*newcomer]{Lanes: 2, Fit: batch.UpTo[*newcomer](store.MaxAdmitSlots), Run: a.admitNewcomers}
	return a
}

// slotOf gives the key under which a concurrency limit counts an execution. It
// is a digest, since the value may be long or secret.
func (e *Engine) slotOf(current *version, draft jobs.Execution) (string, error) {
	key, err := current.LimitKey(draft, host{e})
	if err != nil {
		return "", invalid("input", "the key of the workflow's concurrency limit cannot be read: %v", err)
	}
	if !current.Workflow.Concurrency.Keyed() {
		return "", nil
	}
	digest := sha256.Sum256([]byte(variables.Text(key)))
	return base64.RawURLEncoding.EncodeToString(digest[:15]), nil
}

// poke has a queue looked at soon.
func (a *admission) poke(workflow, slot string) {
	a.mu.Lock()
	a.queues.add(workflow, slot)
	a.mu.Unlock()
	nudge(a.poked)
}

// admitNew decides about an execution that has just been queued, so that its
// starter sees it begin if there is room.
func (a *admission) admitNew(ctx context.Context, execution jobs.Execution, slot string) jobs.Execution {
	own := &newcomer{execution.ID, execution.Workflow, slot, make(chan bool, 1)}
	if workflow, err := a.limits(ctx, execution.Workflow); err == nil && workflow.Concurrency.Cancels() {
		// Each cancel is a commit, which other workflows' starts must not wait for.
		a.admitNewcomers(ctx, []*newcomer{own})
	} else if !a.newcomers.Add(ctx, own) {
		return execution
	}
	select {
	case decided := <-own.decided:
		if !decided {
			return execution
		}
	case <-ctx.Done():
		return execution
	}
	if reply := a.engine.runners.ask(ctx, execution.ID, &event{}); reply.err == nil {
		return reply.execution
	}
	return execution
}

func (a *admission) admitNewcomers(ctx context.Context, newcomers []*newcomer) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(a.engine.runners.ctx, cancel)()
	some := queues{}
	for _, n := range newcomers {
		some.add(n.workflow, n.slot)
	}
	decided := a.admitAll(ctx, some)
	for _, n := range newcomers {
		n.decided <- slices.Contains(decided, n.id)
	}
}

// admitAll acts on the heads of some queues, and gives the ids that it acted on.
func (a *admission) admitAll(ctx context.Context, some queues) (decided []string) {
	bounded, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	for workflow, slots := range some {
		for part := range slices.Chunk(slices.Collect(maps.Keys(slots)), store.MaxAdmitSlots) {
			ids, err := a.admit(bounded, workflow, part)
			a.engine.warn(ctx, "admitting executions", err, "workflow", workflow)
			decided = append(decided, ids...)
		}
	}
	return decided
}

func (a *admission) admit(ctx context.Context, key string, slots []string) (decided []string, err error) {
	e := a.engine
	for round := 1; ; round++ {
		workflow, err := a.limits(ctx, key)
		if err != nil {
			return decided, err
		}
		admission, err := e.store.Admit(ctx, workflow, slots, e.clock.Now())
		if err != nil {
			return decided, err
		}
		a.expectRoom(admission.RoomAt)
		decided = slices.Concat(decided, admission.Admitted, admission.Dropped, admission.Replaced)
		for _, id := range admission.Admitted {
			e.timers.wake(id)
		}
		for _, id := range admission.Dropped {
			err = errors.Join(err, a.drop(ctx, id))
		}
		for _, id := range admission.Replaced {
			err = errors.Join(err, e.cancel(ctx, id, "replaced by a newer execution under the workflow's concurrency limit").err)
		}
		// What has replaced others begins in the next round, unless it is replaced in turn.
		again := len(admission.Replaced) > 0
		if err == nil && (admission.More || again && round == 2) {
			for _, slot := range slots {
				a.poke(key, slot) // the other queues have their turn first
			}
		}
		if err != nil || !again || round == 2 {
			return decided, err
		}
	}
}

func (a *admission) drop(ctx context.Context, id string) error {
	return a.engine.runners.ask(ctx, id, &event{apply: func(_ context.Context, r *runner) error {
		if r.record.Queued { // room may have come since
			r.process.Cancel("dropped, because the workflow's concurrency limit was reached")
		}
		return nil
	}}).err
}

func (a *admission) limits(ctx context.Context, key string) (*nodes.Workflow, error) {
	id, err := a.engine.catalog.view().lastVersion(key)
	if err != nil {
		return nil, err
	}
	current, err := a.engine.catalog.version(ctx, id)
	if err != nil {
		return nil, err
	}
	return current.Workflow, nil
}

func (a *admission) expectRoom(at time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !at.IsZero() && (a.roomAt.IsZero() || at.Before(a.roomAt)) {
		a.roomAt = at
		nudge(a.poked)
	}
}

func (a *admission) run(ctx context.Context) {
	e := a.engine
	sweepAt := e.clock.Now()
	for ctx.Err() == nil {
		a.mu.Lock()
		poked := a.queues
		a.queues = queues{}
		if !a.roomAt.IsZero() && a.roomAt.Before(sweepAt) {
			sweepAt, a.roomAt = a.roomAt, time.Time{}
		}
		a.mu.Unlock()

		a.admitAll(ctx, poked)
		bounded, cancel := context.WithTimeout(ctx, readTimeout)
		if began := e.clock.Now(); !began.Before(sweepAt) {
			e.warn(ctx, "admitting executions", a.sweep(bounded))
			// Long queues take long to survey, which must not become all that the database does.
			sweepAt = e.clock.Now().Add(max(admissionSweep, 5*e.clock.Since(began)))
		}
		cancel()
		sleepUnless(ctx, e.clock, e.clock.Until(sweepAt), a.poked)
	}
}

func (a *admission) sweep(ctx context.Context) error {
	e := a.engine
	keys, err := e.store.QueuedWorkflows(ctx)
	if len(keys) > 0 {
		// Limits from before another server's change would let too many through.
		if err := e.catalog.refresh(ctx); err != nil {
			return err
		}
	}
	for _, key := range keys {
		err = errors.Join(err, a.sweepWorkflow(ctx, key))
	}
	return err
}

func (a *admission) sweepWorkflow(ctx context.Context, key string) error {
	workflow, err := a.limits(ctx, key)
	if err != nil {
		return err
	}
	slots, err := a.engine.store.OpenSlots(ctx, workflow)
	for part := range slices.Chunk(slots, store.MaxAdmitSlots) {
		if err == nil {
			_, err = a.admit(ctx, key, part)
		}
	}
	return err
}
