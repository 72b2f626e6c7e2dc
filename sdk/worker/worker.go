// Package worker runs workflows that are written in Go, for a Trellis server.
//
// [Steps] defines a workflow as a function, which is replayed from the top each
// time the workflow goes on. What it has done inside a [Step] is not done again:
//
//	greet := worker.Steps(worker.Spec{Key: "greet"}, func(run *worker.Run, name Name) (string, error) {
//		worker.Sleep(run, "pause", time.Hour)
//		return worker.Step(run, "send", func(ctx context.Context) (string, error) { return send(ctx, name) })
//	})
//	err := worker.New(client.New(server, token), worker.Config{}, greet).Run(ctx)
//
// [Define] gives the layer beneath: handlers for an execution's events, which
// keep their own state and close the execution themselves.
package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/trellis-workflow/trellis/sdk/client"
)

const (
	pollWait = 20 * time.Second
	// maxPollEvents is the most that a server gives to one poll.
	maxPollEvents = 100
)

// Config sets a worker up. Its zero fields have defaults.
type Config struct {
	// Concurrency is how many events are handled at once; 100 by default.
	Concurrency int
	// Grace is how long handlers may go on once Run is told to stop; 10s by default.
	Grace time.Duration
	// Registered says that the workflows are on the server already, so that Run does
	// not save them, and needs only an operator's token.
	Registered bool
	// Logger defaults to slog.Default, and Clock to the real one.
	Logger *slog.Logger
	Clock  clockwork.Clock
}

// Worker polls a server for its workflows' events, and handles them.
type Worker struct {
	client      *client.Client
	config      Config
	definitions []*definition
	pool        *pool
	histories   *histories
}

// New makes a worker for the workflows.
func New(server *client.Client, config Config, workflows ...Definition) *Worker {
	config.Concurrency, config.Grace = cmp.Or(max(config.Concurrency, 0), 100), cmp.Or(config.Grace, 10*time.Second)
	config.Logger, config.Clock = cmp.Or(config.Logger, slog.Default()), cmp.Or(config.Clock, clockwork.NewRealClock())
	w := &Worker{client: server, config: config, pool: newPool(server), histories: newHistories()}
	for _, workflow := range workflows {
		w.definitions = append(w.definitions, workflow.definition())
	}
	return w
}

// Register saves the workflows on the server, which creates, changes or removes
// their schedules. One that has not changed keeps its version.
func (w *Worker) Register(ctx context.Context) error {
	for i, d := range w.definitions {
		if slices.ContainsFunc(w.definitions[:i], func(other *definition) bool { return other.handles(d.Key, d.Node) || d.handles(other.Key, other.Node) }) {
			return fmt.Errorf("workflow %s is defined twice", d.Key)
		}
		if d.Node != "" || w.config.Registered {
			continue
		}
		file, err := d.file()
		if err == nil {
			_, err = persist(ctx, w, func(ctx context.Context) (client.Workflow, error) { return w.client.PutWorkflow(ctx, d.Key, file) })
		}
		if err != nil {
			return fmt.Errorf("registering workflow %s: %w", d.Key, err)
		}
	}
	return nil
}

// Run registers the workflows and handles their events until ctx is done, and then
// gives nil. It outlasts a server that is away, but not one that refuses it.
//
// On stopping it lets each step under way finish, and hands the workflows back.
func (w *Worker) Run(ctx context.Context) error {
	err := w.Register(ctx)
	if err == nil {
		err = w.serve(ctx, pollWait)
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// Drain handles events until a poll finds none and no handler is running. It does not register.
func (w *Worker) Drain(ctx context.Context) error { return w.serve(ctx, 0) }

func (w *Worker) serve(ctx context.Context, wait time.Duration) error {
	working, cutOff := context.WithCancel(context.WithoutCancel(ctx))
	defer cutOff()
	ctx, stop := context.WithCancel(ctx)
	var handlers sync.WaitGroup
	defer func() {
		stop()
		defer time.AfterFunc(w.config.Grace, cutOff).Stop()
		handlers.Wait()
	}()

	request := w.pollRequest(wait)
	busy := make(chan struct{}, w.config.Concurrency)
	for {
		select {
		case busy <- struct{}{}:
			<-busy // only this loop adds to it, so the room stays
		case <-ctx.Done():
			return ctx.Err()
		}
		request.Limit = min(cap(busy)-len(busy), maxPollEvents)
		quiet := len(busy) == 0
		events, err := persist(ctx, w, func(ctx context.Context) ([]client.WorkerEvent, error) { return w.client.Poll(ctx, request) })
		if err != nil {
			return fmt.Errorf("polling: %w", err)
		}
		for _, event := range events {
			busy <- struct{}{}
			handlers.Go(func() {
				defer func() { <-busy }()
				w.handle(working, ctx.Done(), event, request.Acknowledge)
			})
		}
		if wait == 0 && len(events) == 0 {
			if quiet {
				return nil
			}
			handlers.Wait()
		}
	}
}

func (w *Worker) pollRequest(wait time.Duration) client.PollRequest {
	request := client.PollRequest{Wait: wait.String(), Acknowledge: true}
	for _, d := range w.definitions {
		// If a poll's reply is lost, an event that it acknowledged comes back as
		// continued. Only a replay does not mind that.
		request.Workflows, request.Acknowledge = append(request.Workflows, d.Key), request.Acknowledge && d.replayed
	}
	return request
}

// callTimeout keeps a connection that has gone silent from holding a call.
const callTimeout = pollWait + 10*time.Second

// persist makes a call until the server has answered it one way or the other.
func persist[T any](ctx context.Context, w *Worker, call func(context.Context) (T, error)) (T, error) {
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, 2*time.Second) {
		bounded, cancel := context.WithTimeout(ctx, callTimeout)
		reply, err := call(bounded)
		cancel()
		if err == nil || ctx.Err() != nil || !passing(err) {
			return reply, err
		}
		w.config.Logger.WarnContext(ctx, "the server cannot be reached; trying again", "error", err)
		select {
		case <-time.After(pause/2 + rand.N(pause)):
		case <-ctx.Done():
			return reply, ctx.Err()
		}
	}
}

// passing reports whether an error may be gone at the next try.
func passing(err error) bool {
	if problem, ok := errors.AsType[*client.Problem](err); ok {
		return problem.Status >= http.StatusInternalServerError || problem.Status == http.StatusTooManyRequests || problem.Status == http.StatusRequestTimeout
	}
	_, network := errors.AsType[net.Error](err)
	return network || errors.Is(err, io.ErrUnexpectedEOF)
}
