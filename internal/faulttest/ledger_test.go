//go:build unix

package faulttest_test

import (
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"
)

// ledger is the service that the workflows call. It writes down all that it is
// asked and told, and never looks into the database.
type ledger struct {
	ctx       context.Context
	servers   cluster
	answering sync.WaitGroup

	mu       sync.Mutex
	serial   int
	accounts map[string]*account
	// thaws are the times at which a server was continued after it had lost its lease.
	thaws []time.Time
}

// account is what is known of one execution and its children.
type account struct {
	id       string
	workflow *workflow
	lane     int
	calls    map[string][]call
	answers  []answer
}

type call struct {
	serial int
	key    string
	at     time.Time
}

func (c call) String() string {
	return fmt.Sprintf("#%d at %s with key %.8s", c.serial, c.at.Format("15:04:05.000"), c.key)
}

// answer is what one of a callback's two rivals was told in the end.
type answer struct {
	rival, status int
	// repeated is set if an earlier try got no clear reply.
	repeated bool
}

func (l *ledger) open(a *account) {
	l.mu.Lock()
	defer l.mu.Unlock()
	a.calls, l.accounts[a.id] = map[string][]call{}, a
}

func (l *ledger) noteThaw() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.thaws = append(l.thaws, time.Now())
}

func (l *ledger) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /{id}/{step}", l.serve)
	return mux
}

func (l *ledger) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	id, step := r.PathValue("id"), r.PathValue("step")
	l.mu.Lock()
	l.serial++
	a, serial := l.accounts[id], l.serial
	a.calls[step] = append(a.calls[step], call{serial, r.Header.Get("Idempotency-Key"), time.Now()})
	count := len(a.calls[step])
	l.mu.Unlock()

	luck := int(crc32.ChecksumIEEE([]byte(id + step)))
	if step == stepRegister && count == 1 {
		for rival := 1; rival <= 2; rival++ {
			l.answering.Go(func() { l.answer(a, string(body), rival, luck) })
		}
	}
	// Slow enough that every fault finds calls under way.
	pause(r.Context(), time.Duration(luck%200)*time.Millisecond)
	if w.Header().Set("Content-Type", "application/json"); step == stepFlaky && count <= 2 {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	fmt.Fprintf(w, `{"step": %q, "serial": %d}`, step, serial)
}

// answer posts to a callback, before or after the reply to register. The rivals
// go at the same moment through different servers.
func (l *ledger) answer(a *account, callback string, rival, luck int) {
	address, err := url.Parse(callback)
	if err != nil {
		panic(err)
	}
	pause(l.ctx, time.Duration(luck/200%400)*time.Millisecond)
	reply, repeated := l.servers.insist(l.ctx, luck%3+rival, callerPatience, http.MethodPost, address.Path, fmt.Sprintf(`{"rival": %d}`, rival))
	l.mu.Lock()
	defer l.mu.Unlock()
	a.answers = append(a.answers, answer{rival, reply.status, repeated})
}
