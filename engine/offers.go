package engine

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/store"
)

const (
	// offersHeld is how many of one workflow's offers are held in memory. The rest wait in the database.
	offersHeld = 256
	// maxPolled bounds the workflows for which any are held.
	maxPolled = 4096
	// How often a waiting poll looks for what this server did not store itself.
	offerScanAlone  = time.Second
	offerScanShared = 100 * time.Millisecond
)

// offers hands workers' events to the polls that wait for them. All that it holds
// is a hint: the offers themselves are rows, and a delivery is a fenced commit.
type offers struct {
	engine *Engine

	mu     sync.Mutex
	queues *simplelru.LRU[string, *offerQueue]
}

// offerQueue is what is known of one workflow that has been polled for.
type offerQueue struct {
	ready []store.Offer
	// backlog is set while the database may hold older offers than a new one.
	backlog   bool
	scanning  bool
	scannedAt time.Time
	polls     []*poll
}

// poll is a worker's wait for the events of some workflows.
type poll struct {
	workflows []string
	woken     chan struct{}
}

func newOffers(e *Engine) *offers {
	queues, _ := simplelru.NewLRU[string, *offerQueue](maxPolled, nil) // fails only for a size below 1
	return &offers{engine: e, queues: queues}
}

func (o *offers) queue(workflow string) *offerQueue {
	q, ok := o.queues.Get(workflow)
	if !ok {
		q = &offerQueue{}
		o.queues.Add(workflow, q)
	}
	return q
}

// announce wakes a poll for each event that a commit has stored.
func (o *offers) announce(exit *processor.Exit) {
	execution := &exit.Execution
	add := func(job, ticket int, timedOut bool) {
		o.mu.Lock()
		defer o.mu.Unlock()
		if q, polled := o.queues.Peek(execution.Workflow); polled {
			if q.backlog = q.backlog || len(q.ready) >= offersHeld; !q.backlog {
				q.add(store.Offer{
					Workflow: execution.Workflow, Execution: execution.ID, CreatedAt: execution.CreatedAt.UnixMicro(),
					Job: job, Ticket: ticket, TimedOut: timedOut,
				})
			}
			q.wake()
		}
	}
	for _, attached := range exit.Attached {
		if attached.Attachment == (jobs.Offer{Open: true}) {
			add(attached.Job, attached.Ticket, false)
		}
	}
	for _, detached := range exit.Detached {
		if detached.Kind == jobs.OfferKind && detached.Status == jobs.Aborted {
			add(detached.Job, detached.Ticket, true)
		}
	}
}

func (q *offerQueue) add(offer store.Offer) {
	if !slices.Contains(q.ready, offer) {
		q.ready = append(q.ready, offer)
	}
}

// wake wakes the poll that has waited longest, if there is anything for it.
func (q *offerQueue) wake() {
	if len(q.polls) > 0 && (len(q.ready) > 0 || q.backlog && !q.scanning) {
		nudge(q.polls[0].woken)
	}
}

// await gives up to limit offers, or none if the deadline comes first.
func (o *offers) await(ctx context.Context, workflows []string, limit int, deadline time.Time) ([]store.Offer, error) {
	e, p := o.engine, &poll{workflows, make(chan struct{}, 1)}
	defer o.leave(p)
	for asked, scanned := e.clock.Now(), false; ctx.Err() == nil; {
		if e.runners.draining.Load() {
			return nil, ErrClosed
		}
		interval := offerScanAlone
		if e.lease.shared() {
			interval = offerScanShared
		}
		now := e.clock.Now()
		last := !now.Before(deadline)
		// A poll that does not wait must not miss what was stored before it came.
		taken, stale := o.take(p, limit, now.Add(-interval), last && !scanned && !asked.Before(deadline))
		switch {
		case len(stale) > 0:
			if err := o.scan(ctx, stale); err != nil {
				return nil, err
			}
			scanned = true
		case len(taken) > 0 || last:
			return taken, nil
		default:
			sleepUnless(ctx, e.clock, min(interval, deadline.Sub(now)), p.woken)
		}
	}
	return nil, nil
}

// take gives the workflows that the caller is to scan or, if there are none, the
// offers that are ready. It picks among the workflows at random, so that none starves.
func (o *offers) take(p *poll, limit int, staleAt time.Time, insist bool) (taken []store.Offer, stale []string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	queues := make([]*offerQueue, len(p.workflows))
	for i, workflow := range p.workflows {
		q := o.queue(workflow)
		if queues[i] = q; !slices.Contains(q.polls, p) {
			q.polls = append(q.polls, p)
		}
		due := !q.scanning && (!q.scannedAt.After(staleAt) || q.backlog && len(q.ready) == 0)
		if due || insist && len(q.ready) == 0 {
			q.scanning, q.backlog, stale = true, false, append(stale, workflow)
		}
	}
	for len(stale) == 0 && len(taken) < limit {
		if queues = slices.DeleteFunc(queues, func(q *offerQueue) bool { return len(q.ready) == 0 }); len(queues) == 0 {
			break
		}
		q := queues[rand.N(len(queues))]
		taken, q.ready = append(taken, q.ready[0]), q.ready[1:]
	}
	return taken, stale
}

func (o *offers) scan(ctx context.Context, workflows []string) error {
	e := o.engine
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	found, err := e.store.Offers(ctx, workflows, e.clock.Now(), offersHeld)
	o.mu.Lock()
	defer o.mu.Unlock()
	counts := map[string]int{}
	for _, offer := range found {
		o.queue(offer.Workflow).add(offer)
		counts[offer.Workflow]++
	}
	for _, workflow := range workflows {
		q := o.queue(workflow)
		if q.scanning, q.backlog = false, q.backlog || counts[workflow] == offersHeld; err == nil {
			q.scannedAt = e.clock.Now()
		} else {
			q.scannedAt = time.Time{}
		}
	}
	return err
}

// leave ends a poll's wait, and passes on to the next what it has left.
func (o *offers) leave(p *poll) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, workflow := range p.workflows {
		if q, ok := o.queues.Peek(workflow); ok {
			q.polls = slices.DeleteFunc(q.polls, func(other *poll) bool { return other == p })
			q.wake()
		}
	}
}
