// Package engine assembles Trellis, and is what a Go program embeds: [Open] one,
// [Engine.Publish] workflows, and [Engine.Start] them.
//
// An engine makes passes over executions in memory, on the goroutine that
// brought the cause where it can, and commits them through the store. Between
// passes an execution is only a row, so any engine on the same database can go
// on with it.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/jonboulle/clockwork"
	"go.opentelemetry.io/otel/trace"

	"github.com/trellis-workflow/trellis/engine/accounts"
	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/internal/egress"
	"github.com/trellis-workflow/trellis/internal/mail"
	"github.com/trellis-workflow/trellis/internal/sources"
	"github.com/trellis-workflow/trellis/internal/telemetry"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/plugins"
	"github.com/trellis-workflow/trellis/store"
	"github.com/trellis-workflow/trellis/triggers"
)

// Config sets an engine up. The zero Config gives one that lives in memory.
type Config struct {
	// Database is a postgres:// URL. Without it the engine uses SQLite in DataDir.
	Database string
	// DataDir is the folder for the SQLite database and its key. With neither
	// this nor Database, nothing outlasts the engine.
	DataDir string
	// Key is any long random text, which protects stored secrets. PostgreSQL
	// requires it; with SQLite one is made in DataDir.
	Key string
	// PublicURL is where the HTTP API is reached, for callback URLs.
	PublicURL string
	// AllowHosts lists the private addresses and CIDR ranges, or "private" for all
	// of them, that a request may reach when its host comes from data.
	AllowHosts []string
	// SMTP is the smtp:// or smtps:// URL of the server that mail goes through, and
	// MailFrom the address that it comes from. Without them, only a mailer node that
	// names its own can send.
	SMTP, MailFrom string
	// Instructions are node types to add to the built-in ones.
	Instructions []instructions.Instruction
	// Triggers are types of trigger to add to the built-in ones.
	Triggers []triggers.Trigger
	// Retention says how long finished executions are kept, where their workflow
	// does not. By default that is for ever.
	Retention nodes.Retention
	// Plugins is a folder of plugins, whose node types are added too.
	Plugins string
	// Logger defaults to slog.Default.
	Logger *slog.Logger
	// TracerProvider, if it is set, gets spans for executions and their outside work.
	TracerProvider trace.TracerProvider
	// Clock defaults to the real one.
	Clock clockwork.Clock
}

// Engine runs workflows. It is safe for concurrent use.
type Engine struct {
	// id is new at each start, so that no server inherits a dead one's claims.
	id        string
	publicURL string
	clock     clockwork.Clock
	logger    *slog.Logger
	metrics   *telemetry.Metrics
	tracer    telemetry.Tracer
	store     *store.Store
	egress    *egress.Client
	sources   *sources.Pool
	mail      *mail.Sender
	accounts  *accounts.Accounts
	// compiledIn holds the node types that are part of the program.
	compiledIn []instructions.Instruction
	plugins    *plugins.Host
	triggers   *triggers.Registry
	// troubles holds, by a subscription's key, the text of what keeps it from firing.
	troubles sync.Map

	catalog   *catalog
	runners   *runners
	watchers  *watchers
	capacity  *capacity
	parsing   parsing
	lease     *lease
	timers    *timers
	outbox    *outbox
	webhooks  *webhooks
	listeners listeners
	offers    *offers
	admission *admission
	retention *retention

	// fleeting is set if nothing outlasts the engine.
	fleeting bool

	services     sync.WaitGroup
	stopServices context.CancelFunc
	closeOnce    sync.Once
	closeErr     error
}

// Open connects to the database, brings its schema up to date, and takes up the
// executions that are due.
func Open(ctx context.Context, config Config) (_ *Engine, err error) {
	e := &Engine{
		id:        uuid.NewString(),
		publicURL: strings.TrimRight(config.PublicURL, "/"),
		clock:     cmp.Or[clockwork.Clock](config.Clock, clockwork.NewRealClock()),
		logger:    cmp.Or(config.Logger, slog.Default()),
		metrics:   telemetry.NewMetrics(),
		tracer:    telemetry.NewTracer(config.TracerProvider),
		watchers:  newWatchers(),
		capacity:  newCapacity(),
		parsing:   newParsing(),
	}
	policy, err := egress.ParsePolicy(config.AllowHosts)
	if err != nil {
		return nil, err
	}
	if e.mail, err = mail.NewSender(mail.Config{URL: config.SMTP, From: config.MailFrom, Policy: policy}); err != nil {
		return nil, err
	}
	e.egress = egress.NewClient(policy)
	e.sources, e.fleeting = e.newSourcePool(config), config.Database == "" && config.DataDir == ""
	e.compiledIn = append(e.builtins(), config.Instructions...)
	if e.triggers, err = triggers.NewRegistry(append(e.builtinTriggers(), config.Triggers...)...); err != nil {
		return nil, err
	}
	e.catalog = newCatalog(e)
	if err := e.setInstructions(nil); err != nil {
		return nil, err
	}
	if e.store, err = openStore(ctx, config); err != nil {
		return nil, err
	}
	e.accounts = accounts.New(accounts.Config{Store: e.store, Clock: e.clock, PublicURL: e.publicURL, Mask: e.Mask, Warn: e.warn})
	e.runners, e.lease, e.timers = newRunners(e), &lease{engine: e}, newTimers(e)
	e.retention = &retention{engine: e, server: config.Retention}
	e.offers = newOffers(e)
	e.outbox, e.admission = newOutbox(e), newAdmission(e)
	e.webhooks = newWebhooks(e)
	e.openPlugins(ctx, config.Plugins)
	e.registerGauges()
	if err := errors.Join(e.catalog.refresh(ctx), e.lease.join(ctx)); err != nil {
		e.closePlugins()
		return nil, errors.Join(fmt.Errorf("starting the engine: %w", err), e.store.Close())
	}

	ctx, e.stopServices = context.WithCancel(context.WithoutCancel(ctx))
	for _, service := range []func(context.Context){e.timers.run, e.lease.run, e.reconcile, e.outbox.run, e.webhooks.run, e.admission.run, e.retention.run} {
		e.services.Go(func() { service(ctx) })
	}
	e.watchTriggers(ctx)
	return e, nil
}

// Close stops the engine. It begins no more outside work, waits until ctx is done
// for what is under way, and hands every unfinished execution back to the
// database. Work that it had to cut off is repeated by whoever takes it up.
func (e *Engine) Close(ctx context.Context) error {
	e.closeOnce.Do(func() {
		e.runners.drain(ctx)
		e.stopServices()
		e.services.Wait()
		e.runners.close()
		e.admission.newcomers.Close()
		e.outbox.close(ctx)
		e.watchers.releaseAll()
		e.listeners.wakeAll()
		e.egress.Close()
		e.closeSources(ctx)
		e.closePlugins()
		e.closeErr = errors.Join(e.lease.leave(context.WithoutCancel(ctx)), e.store.Close())
	})
	return e.closeErr
}

// Ready gives nil if the engine can take work, and otherwise the reason.
func (e *Engine) Ready(ctx context.Context) error {
	if e.runners.draining.Load() {
		return ErrClosed
	}
	return e.store.Ping(ctx)
}

// PublicURL is where the HTTP API is reached, without a final slash.
func (e *Engine) PublicURL() string { return e.publicURL }

// Instructions describes every node type, sorted by name.
func (e *Engine) Instructions() []instructions.Description {
	return e.catalog.types.Load().registry.Descriptions()
}

// setInstructions makes the node types those compiled in and the given ones.
// Every workflow is compiled afresh when it is next needed.
func (e *Engine) setInstructions(more []instructions.Instruction) error {
	registry, err := instructions.NewRegistry(slices.Concat(e.compiledIn, more)...)
	if err == nil {
		e.catalog.types.Store(newTypes(registry))
	}
	return err
}

// now is the time as the store will give it back.
func (e *Engine) now() time.Time { return store.Time(e.clock.Now()) }

// warn logs trouble in the background, unless that is only the engine stopping.
func (e *Engine) warn(ctx context.Context, message string, err error, attrs ...any) {
	if err != nil && ctx.Err() == nil {
		e.logger.WarnContext(ctx, message, append(attrs, "error", e.Mask(err.Error()))...)
	}
}
