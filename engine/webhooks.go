package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/trellis-workflow/trellis/sdk/signature"
	"github.com/trellis-workflow/trellis/store"
)

const (
	webhookPoll = time.Second
	// webhookLease is how long a claim outlasts the server that has it.
	webhookLease   = 5 * time.Second
	webhookTimeout = 20 * time.Second
	// maxWebhooks bounds the claims under way, and noticesPerClaim what a crash can repeat.
	maxWebhooks     = 512
	noticesPerClaim = 100
	// The pause after a failure doubles from a second to an hour, so this many take three days.
	maxWebhookFailures = 85
	longestWebhookRest = time.Hour
)

// webhooks sends notices to starters' URLs. One server at a time has an
// execution's, and sends the next only when the last was taken. It is apart from
// the outbox so that no slow receiver holds up what executions tell each other.
type webhooks struct {
	engine *Engine
	nudged chan struct{}

	mu   sync.Mutex
	done []store.Sending

	// The rest is the loop's.
	senders sync.WaitGroup
	// claimed gives the receiver of each execution that is being sent for.
	claimed   map[string]string
	keptAt    time.Time
	unwritten map[string]unwritten
}

// unwritten is a result that is not stored yet, and since when.
type unwritten struct {
	store.Sending
	since time.Time
}

func newWebhooks(e *Engine) *webhooks {
	return &webhooks{engine: e, nudged: make(chan struct{}, 1), claimed: map[string]string{}, unwritten: map[string]unwritten{}}
}

func (w *webhooks) run(ctx context.Context) {
	e := w.engine
	for ctx.Err() == nil {
		bounded, cancel := context.WithTimeout(ctx, readTimeout)
		e.warn(ctx, "sending webhooks", errors.Join(w.record(bounded), w.keep(bounded), w.claim(ctx, bounded)))
		cancel()
		pause := webhookPoll
		if len(w.unwritten) > 0 {
			pause /= 20
		}
		sleepUnless(ctx, e.clock, pause, w.nudged)
	}
	w.senders.Wait()
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastReadTimeout)
	defer cancel()
	_ = w.record(last) // what it misses is sent again when the claims run out
}

// record stores the results that have come in.
func (w *webhooks) record(ctx context.Context) error {
	e := w.engine
	w.mu.Lock()
	for _, done := range w.done {
		w.unwritten[done.Execution] = unwritten{done, e.clock.Now()}
	}
	w.done = nil
	w.mu.Unlock()
	if len(w.unwritten) == 0 {
		return nil
	}
	results := make([]store.Sending, 0, len(w.unwritten))
	for _, result := range w.unwritten {
		results = append(results, result.Sending)
	}
	released, err := e.store.ReleaseWebhooks(ctx, e.id, results)
	for id, result := range w.unwritten {
		// One that could not be stored for so long is another server's by now.
		if slices.Contains(released, id) || e.clock.Since(result.since) > webhookLease {
			delete(w.unwritten, id)
			delete(w.claimed, id)
		}
	}
	return err
}

func (w *webhooks) keep(ctx context.Context) error {
	e := w.engine
	if len(w.claimed) == 0 || e.clock.Since(w.keptAt) < webhookPoll {
		return nil
	}
	w.keptAt = e.clock.Now()
	return e.store.KeepWebhooks(ctx, e.id, slices.Collect(maps.Keys(w.claimed)), w.keptAt.Add(webhookLease))
}

func (w *webhooks) claim(ctx, bounded context.Context) error {
	e := w.engine
	for {
		chosen, crowded, err := w.choose(bounded)
		if len(chosen) == 0 {
			return err
		}
		now := e.clock.Now()
		hooks, err := e.store.ClaimWebhooks(bounded, e.id, chosen, now, now.Add(webhookLease))
		for _, hook := range hooks {
			w.begin(ctx, hook)
		}
		// More may be due behind those that were passed over, or that another server took.
		if err != nil || len(hooks) == 0 || len(hooks) == len(chosen) && !crowded {
			return err
		}
	}
}

// choose picks the webhooks to claim, and reports whether it passed any over. A receiver
// gets a place only while it has fewer than are free, so slow ones leave room for the rest.
func (w *webhooks) choose(ctx context.Context) (chosen []string, crowded bool, err error) {
	free, held := maxWebhooks-len(w.claimed), map[string]int{}
	if free == 0 {
		return nil, false, nil
	}
	var full [][]byte
	for _, receiver := range w.claimed {
		if held[receiver]++; held[receiver] == free {
			full = append(full, []byte(receiver))
		}
	}
	due, err := w.engine.store.DueWebhooks(ctx, w.engine.clock.Now(), full, free)
	for _, hook := range due {
		if receiver := string(hook.Receiver); held[receiver] < free-len(chosen) {
			held[receiver]++
			chosen = append(chosen, hook.Execution)
		}
	}
	return chosen, len(chosen) < len(due), err
}

func (w *webhooks) begin(ctx context.Context, hook store.Webhook) {
	if _, sending := w.claimed[hook.Execution]; sending {
		return
	}
	w.claimed[hook.Execution] = string(hook.Target[:store.ReceiverSize])
	w.senders.Go(func() {
		result := w.send(ctx, hook)
		w.mu.Lock()
		defer w.mu.Unlock()
		w.done = append(w.done, result)
		nudge(w.nudged)
	})
}

var errGone = errors.New("the receiver answered 410 Gone")

// send delivers a webhook's next notices, up to the first that fails.
func (w *webhooks) send(ctx context.Context, hook store.Webhook) store.Sending {
	e, result := w.engine, store.Sending{Webhook: hook}
	notices, _, err := e.store.Notices(ctx, store.NoticeFilter{Started: hook.Execution, After: hook.Sent, Limit: noticesPerClaim})
	if err != nil || len(notices) == 0 {
		e.warn(ctx, "reading notices", err, "execution", hook.Execution)
		result.DueAt = e.clock.Now().Add(webhookPoll)
		return result
	}
	for _, notice := range notices {
		if err = w.post(ctx, hook.Target, notice); err != nil {
			break
		}
		result.Sent, result.Failures, result.Error = notice.Place, 0, ""
		result.Delivered++
	}
	result.DueAt = e.clock.Now()
	if err == nil || ctx.Err() != nil {
		return result
	}
	result.DueAt = result.DueAt.Add(min(time.Second<<min(result.Failures, 12), longestWebhookRest))
	result.Failures++
	result.Error = strings.ToValidUTF8(strings.ReplaceAll(fmt.Sprintf("%.500s", e.Mask(err.Error())), "\x00", ""), "?")
	if result.GivenUp = errors.Is(err, errGone) || result.Failures >= maxWebhookFailures; result.GivenUp {
		e.warn(ctx, "giving up on a webhook", err, "execution", hook.Execution)
	}
	return result
}

func (w *webhooks) post(ctx context.Context, sealed []byte, notice store.Notice) error {
	e := w.engine
	target, err := openWebhookTarget(e.store.Key(), sealed)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, webhookTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.url, bytes.NewReader(notice.Body))
	if err != nil {
		return errors.New("the URL is not valid")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Trellis")
	// It lets net/http send again at once when a kept-alive connection turns out to be closed.
	request.Header.Set("Idempotency-Key", notice.ID)
	signature.Sign(request.Header, target.key, notice.ID, e.clock.Now(), notice.Body)
	response, err := e.egress.Deliver(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10) // so that the connection can be used again
	switch {
	case response.StatusCode == http.StatusGone:
		return errGone
	case response.StatusCode/100 != 2:
		return fmt.Errorf("the receiver answered %d", response.StatusCode)
	}
	return nil
}

// WebhookState is how far an execution's notices have been sent.
type WebhookState = store.Webhook

// WebhookState reads how the sending to an execution's starter stands.
func (e *Engine) WebhookState(ctx context.Context, id string) (WebhookState, error) {
	execution, err := e.Execution(ctx, id)
	if err != nil {
		return WebhookState{}, err
	}
	if execution.Starter == nil || execution.Starter.Webhook == nil {
		return WebhookState{}, notFound("the execution's start named no webhook")
	}
	state, err := e.store.Webhook(ctx, execution.Starter.Execution)
	if errors.Is(err, ErrNotFound) {
		return WebhookState{}, nil // it has had nothing to tell yet
	}
	return state, err
}
