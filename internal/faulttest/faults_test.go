//go:build unix

package faulttest_test

import (
	"math/rand/v2"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/faulttest"
)

// pastTheLease is long enough for the other servers to take over.
const pastTheLease = 7 * time.Second

// fault does something to a server or its database, and returns when it is over.
// The servers may take longer to recover, so that faults overlap.
type fault struct {
	name    string
	inflict func(*member)
}

// saboteur makes the faults.
type saboteur struct {
	t        *testing.T
	random   *rand.Rand
	ledger   *ledger
	postgres *dbtest.Server
}

func (s *saboteur) faults() []fault {
	kill, terminate := fault{"kill -9", s.kill}, fault{"SIGTERM", s.terminate}
	if s.postgres == nil {
		return []fault{kill, kill, kill, kill, terminate}
	}
	cut, silence := s.atCommit((*faulttest.Link).Cut), s.atCommit((*faulttest.Link).Silence)
	return []fault{
		kill, kill, terminate,
		{"kill -9 at a commit", s.killAtCommit},
		{"short freeze", func(m *member) { s.freeze(m, s.upTo(2*time.Second)) }},
		{"freeze past the lease", func(m *member) { s.freeze(m, pastTheLease) }},
		{"PostgreSQL crash", s.crash},
		{"connections cut", func(m *member) { m.proxy.Cut() }},
		{"connections silent", func(m *member) { m.proxy.Silence() }},
		{"black hole past the lease", s.blackhole},
		{"cut at a commit", cut}, {"cut at a commit", cut}, {"cut at a commit", cut},
		{"silent at a commit", silence},
	}
}

// run inflicts whole rounds of the faults, each in an order of its own, and counts them by name.
func (s *saboteur) run(atLeast int) map[string]int {
	counts := map[string]int{}
	for done := 0; done < atLeast; {
		round := s.faults()
		s.random.Shuffle(len(round), func(i, j int) { round[i], round[j] = round[j], round[i] })
		for _, f := range round {
			time.Sleep(200*time.Millisecond + s.upTo(400*time.Millisecond))
			victim := s.random.IntN(len(s.ledger.servers))
			s.t.Logf("%s server %d: %s", time.Now().Format("15:04:05.000"), victim, f.name)
			f.inflict(s.ledger.servers[victim])
			counts[f.name]++
			done++
		}
	}
	return counts
}

func (s *saboteur) upTo(limit time.Duration) time.Duration {
	return time.Duration(s.random.Int64N(int64(limit)))
}

func (s *saboteur) kill(m *member) {
	m.url.Store(nil)
	m.Kill()
	m.start()
}

func (s *saboteur) terminate(m *member) {
	m.url.Store(nil)
	// The status is not 0 if it could not reach the database to hand over.
	m.Signal(syscall.SIGTERM)
	m.Wait()
	m.start()
}

func (s *saboteur) killAtCommit(m *member) {
	process := m.Process
	s.atCommit(func(*faulttest.Link) {
		m.url.Store(nil)
		process.Kill()
	})(m)
	m.start()
}

func (s *saboteur) freeze(m *member, duration time.Duration) {
	m.Signal(syscall.SIGSTOP)
	if time.Sleep(duration); duration >= pastTheLease {
		s.ledger.noteThaw()
	}
	m.Signal(syscall.SIGCONT)
}

func (s *saboteur) crash(*member) {
	require.NoError(s.t, s.postgres.Crash())
	require.NoError(s.t, s.postgres.Restart(s.t.Context()))
}

func (s *saboteur) blackhole(m *member) {
	defer m.proxy.Blackhole()()
	time.Sleep(pastTheLease)
}

func (s *saboteur) atCommit(act func(*faulttest.Link)) func(*member) {
	return func(m *member) {
		done := make(chan struct{})
		m.proxy.AtNextCommit(func(link *faulttest.Link) {
			act(link)
			close(done)
		})
		select {
		case <-done:
		case <-time.After(time.Minute):
			require.FailNow(s.t, "the server has stopped committing")
		}
	}
}
