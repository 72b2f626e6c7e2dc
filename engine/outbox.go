package engine

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/trellis-workflow/trellis/store"
)

const (
	outboxPoll = 500 * time.Millisecond
	// messageLease is how long a message is left to the server that has it.
	messageLease = 5 * time.Second
	// maxDeliveries bounds those under way. The rest wait in the database.
	maxDeliveries = 1024
)

// outbox delivers the messages that passes have stored. The server that stored
// one tries it at once; if that fails, or it dies, any server tries again. So
// every courier must be safe to repeat.
type outbox struct {
	engine   *Engine
	couriers map[string]courier
	room     chan struct{}

	mu        sync.Mutex
	delivered []store.Message
}

// courier delivers one kind of message. One whose target is gone counts as delivered.
type courier func(context.Context, store.Message) error

func newOutbox(e *Engine) *outbox {
	return &outbox{engine: e, room: make(chan struct{}, maxDeliveries), couriers: map[string]courier{
		messageChildEnded: e.deliverChildEnded,
		messageCancel:     e.deliverCancel,
		messageTaskMail:   e.taskMailer(),
	}}
}

func (o *outbox) message(kind, target string, payload []byte) store.Message {
	return store.Message{Kind: kind, Target: target, Payload: payload, DueAt: o.engine.clock.Now().Add(messageLease)}
}

// send begins to deliver stored messages, as far as there is room.
func (o *outbox) send(messages []store.Message) {
	for _, m := range messages {
		select {
		case o.room <- struct{}{}:
		default:
			return
		}
		if !o.engine.runners.spawn(func(ctx context.Context) { o.deliver(ctx, m); <-o.room }) {
			<-o.room
		}
	}
}

func (o *outbox) deliver(ctx context.Context, m store.Message) {
	if err := o.couriers[m.Kind](ctx, m); err != nil && !errors.Is(err, ErrNotFound) {
		if !errors.Is(err, ErrUnavailable) {
			o.engine.warn(ctx, "delivering a message", err, "execution", m.Execution, "kind", m.Kind)
		}
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.delivered = append(o.delivered, m)
}

func (o *outbox) run(ctx context.Context) {
	e := o.engine
	for sleep(ctx, e.clock, outboxPoll) {
		bounded, cancel := context.WithTimeout(ctx, readTimeout)
		err := o.forgetDelivered(bounded)
		if free := maxDeliveries - len(o.room); err == nil && free > 0 {
			var due []store.Message
			now := e.clock.Now()
			due, err = e.store.DueMessages(bounded, now, now.Add(messageLease), free)
			o.send(due)
		}
		cancel()
		e.warn(ctx, "emptying the outbox", err)
	}
}

// forgetDelivered deletes the messages that have been delivered. A repeat is
// safe, but a mail sent twice is still a nuisance, so a failure loses none.
func (o *outbox) forgetDelivered(ctx context.Context) error {
	o.mu.Lock()
	delivered := o.delivered
	o.delivered = nil
	o.mu.Unlock()
	err := o.engine.store.DeleteMessages(ctx, delivered)
	if err != nil {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.delivered = append(delivered, o.delivered...)
	}
	return err
}

// close must follow the last delivery.
func (o *outbox) close(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastReadTimeout)
	defer cancel()
	o.engine.warn(ctx, "emptying the outbox", o.forgetDelivered(ctx))
}
