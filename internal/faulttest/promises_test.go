//go:build unix

package faulttest_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
)

const (
	// callerPatience is how long a caller waits before it tries another server.
	callerPatience = time.Second
	callers        = 128
	// settleWithin is how long after the last fault everything must have finished.
	settleWithin = time.Minute
)

// plan is the least that a run does. The load goes on for as long as the faults do.
type plan struct {
	seed                          uint64
	executions, faults, perSecond int
}

// planOf gives a short plan, or a soak of as many executions as TRELLIS_SOAK says.
func planOf(t *testing.T) plan {
	setting := func(name string, otherwise int) int {
		if os.Getenv(name) == "" {
			return otherwise
		}
		value, err := strconv.Atoi(os.Getenv(name))
		require.NoError(t, err, name)
		return value
	}
	p := plan{seed: uint64(setting("TRELLIS_FAULT_SEED", 1)), executions: 500, faults: 10, perSecond: 100}
	if soak := setting("TRELLIS_SOAK", 0); soak > 0 {
		p.executions, p.faults, p.perSecond = soak, soak/500, 250
	}
	return p
}

func TestThreeServersKeepThePromisesUnderFaults(t *testing.T) {
	t.Parallel()
	// With this default a crash loses the last commits, unless the servers override it.
	postgres, database := ownPostgres(t, "synchronous_commit=off")
	runUnderFaults(t, &saboteur{postgres: postgres}, cluster{newMember(t, database), newMember(t, database), newMember(t, database)})
}

func TestSQLiteKeepsThePromisesUnderKills(t *testing.T) {
	t.Parallel()
	runUnderFaults(t, &saboteur{}, cluster{newMember(t, "")})
}

func runUnderFaults(t *testing.T, s *saboteur, servers cluster) {
	p, began := planOf(t), time.Now()
	ctx, stop := context.WithCancel(t.Context())
	l := &ledger{ctx: ctx, servers: servers, accounts: map[string]*account{}}
	mock := httptest.NewServer(l.handler())
	var load sync.WaitGroup
	defer func() {
		stop()
		load.Wait()
		mock.Close()
		l.answering.Wait()
	}()
	servers[0].SetEnv("MOCK", mock.URL)
	for _, w := range workflows {
		servers[0].Publish(w.file())
	}

	calm := make(chan struct{})
	load.Go(func() { startExecutions(t, l, p, calm) })
	s.t, s.ledger, s.random = t, l, rand.New(rand.NewPCG(p.seed, 0))
	faults := s.run(p.faults)
	close(calm)
	load.Wait()

	// Nothing asks after an execution until all have finished, so none is helped along.
	assert.EventuallyWithT(t, func(c *assert.CollectT) {
		unfinished, err := servers[0].Client.Executions(ctx, client.ExecutionFilter{
			Statuses: []jobs.ExecutionStatus{jobs.ExecutionPending, jobs.ExecutionInProgress, jobs.ExecutionListening},
		})
		require.NoError(c, err)
		require.Zero(c, len(unfinished.Items), "executions are stranded")
	}, settleWithin, 200*time.Millisecond)
	mock.Close()
	l.answering.Wait()

	u := auditAll(t, l)
	t.Logf("seed %d: %d executions in %s, under these faults: %v", p.seed, len(l.accounts), time.Since(began).Round(time.Second), faults)
	u.report(t)
	require.Positive(t, u.repeats+u.interrupted, "no fault met any work, so the run shows nothing")
}

// startExecutions starts executions at the plan's pace, and sees each start through to a 2xx.
func startExecutions(t *testing.T, l *ledger, p plan, calm <-chan struct{}) {
	random, cards := rand.New(rand.NewPCG(p.seed, 1)), deck()
	room, began := make(chan struct{}, callers), time.Now()
	var starts sync.WaitGroup
	defer starts.Wait()
	for i := 0; l.ctx.Err() == nil; i++ {
		select {
		case <-calm:
			if i >= p.executions {
				return
			}
		default:
		}
		pause(l.ctx, time.Until(began.Add(time.Duration(i)*time.Second/time.Duration(p.perSecond))))
		a := &account{id: "e" + strconv.Itoa(i), workflow: cards[random.IntN(len(cards))], lane: random.IntN(lanes)}
		l.open(a)
		room <- struct{}{}
		starts.Go(func() {
			defer func() { <-room }()
			body := fmt.Sprintf(`{"id": %q, "input": {"id": %[1]q, "lane": %d}}`, a.id, a.lane)
			reply, _ := l.servers.insist(l.ctx, i, callerPatience, http.MethodPost, "/v1/workflows/"+a.workflow.key+"/executions", body)
			assert.True(t, reply.status/100 == 2 || l.ctx.Err() != nil, "a start got %d: %s", reply.status, reply.body)
		})
	}
}

func auditAll(t *testing.T, l *ledger) *audit {
	u := &audit{ledger: l, breaches: map[string][]string{}, keys: map[string]bool{}}
	var readers errgroup.Group
	readers.SetLimit(8)
	for _, a := range l.accounts {
		readers.Go(func() error {
			var execution client.Execution
			reply, _ := l.servers.insist(l.ctx, a.lane, settleWithin, http.MethodGet, "/v1/executions/"+a.id, "")
			u.mu.Lock()
			defer u.mu.Unlock()
			if reply.status != http.StatusOK || json.Unmarshal(reply.body, &execution) != nil {
				u.breach("an answered start was lost", a.id, "%d %s", reply.status, reply.body)
			} else {
				u.check(a, execution)
			}
			return nil
		})
	}
	require.NoError(t, readers.Wait())
	u.checkLimit()
	return u
}
