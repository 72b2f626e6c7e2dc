package plugins

import (
	"context"
	"log/slog"
	"time"

	"github.com/trellis-workflow/trellis/instructions"
)

// The delay before a restart doubles with each failure, until a process has lasted.
const (
	firstDelay   = 100 * time.Millisecond
	longestDelay = 30 * time.Second
	lasted       = time.Minute
)

// plugin is one file in the folder, and whichever process runs it.
type plugin struct {
	host   *Host
	name   string
	logger *slog.Logger
	// replaced tells the supervisor that the file has changed, and remove that it is gone.
	replaced chan struct{}
	remove   context.CancelFunc

	// The rest changes only under the host's mutex and, but for conflict, only by the supervisor.
	process   *process
	types     []instructions.Description
	status    Status
	since     time.Time
	trouble   string
	conflict  string
	crashes   int
	lastCrash string
}

// load starts the plugin in a file that is new or has changed.
func (h *Host) load(name string) {
	h.update(func() {
		p := h.plugins[name]
		if p == nil {
			ctx, remove := context.WithCancel(h.ctx)
			p = &plugin{
				host: h, name: name, logger: h.config.Logger.With("plugin", name),
				replaced: make(chan struct{}, 1), remove: remove, status: Starting, since: h.config.Clock.Now(),
			}
			h.plugins[name] = p
			h.services.Go(func() { p.supervise(ctx) })
		}
		select {
		case p.replaced <- struct{}{}:
		default:
		}
	})
}

// unload withdraws a plugin's types, and stops it once its calls have finished.
func (h *Host) unload(name string) {
	h.update(func() {
		h.plugins[name].logger.Warn("a plugin has been removed")
		h.plugins[name].remove()
		delete(h.plugins, name)
	})
}

// pause waits for the next poll, and reports false if ctx ends first.
func (h *Host) pause(ctx context.Context) bool {
	select {
	case <-h.config.Clock.After(h.config.Limits.Poll):
		return true
	case <-ctx.Done():
		return false
	}
}

// supervise keeps the plugin running until ctx ends.
func (p *plugin) supervise(ctx context.Context) {
	defer p.host.update(func() { p.swap(nil) })
	clock, delay := p.host.config.Clock, firstDelay
	var retry <-chan time.Time
	backOff := func() { retry, delay = clock.After(delay), min(2*delay, longestDelay) }
	for {
		var failed <-chan struct{}
		if p.process != nil {
			failed = p.process.ctx.Done()
		}
		select {
		case <-ctx.Done():
			return
		case <-failed:
			if ctx.Err() != nil {
				return
			}
			if clock.Since(p.since) >= lasted {
				delay = firstDelay
			}
			p.crashed(context.Cause(p.process.ctx), delay)
			backOff()
			continue
		case <-p.replaced:
			delay = firstDelay
		case <-retry:
		}
		if retry = nil; !p.start(ctx) {
			backOff()
		}
	}
}

// start runs the file as it is now. If that fails, a process that is running goes on.
func (p *plugin) start(ctx context.Context) bool {
	next, err := startProcess(ctx, p)
	if err != nil && ctx.Err() != nil {
		return false
	}
	p.host.update(func() {
		if err == nil {
			p.swap(next)
			p.types, p.trouble = next.types, ""
			p.enter(Running)
			p.logger.Info("started a plugin", "types", p.typeNames(), "pid", next.pid)
			return
		}
		trouble := "it cannot start: " + err.Error()
		if p.process != nil {
			trouble = "the earlier file is still running, because the new one cannot start: " + err.Error()
		} else if p.types = nil; p.status != Broken {
			p.enter(Broken)
		}
		if trouble != p.trouble {
			p.trouble = trouble
			p.logger.Error("a plugin is broken", "error", trouble)
		}
	})
	return err == nil
}

func (p *plugin) crashed(cause error, delay time.Duration) {
	p.logger.Error("a plugin has failed, and will be restarted", "error", cause, "after", delay)
	p.host.update(func() {
		p.swap(nil)
		p.trouble, p.lastCrash = cause.Error(), cause.Error()
		p.crashes++
		p.enter(Restarting)
	})
}

// swap sends new calls to another process, and lets the last one finish its own.
func (p *plugin) swap(next *process) {
	if p.process != nil {
		p.host.services.Go(p.process.retire)
	}
	p.process = next
}

func (p *plugin) enter(status Status) { p.status, p.since = status, p.host.config.Clock.Now() }

func (p *plugin) typeNames() []string {
	names := make([]string, len(p.types))
	for i, description := range p.types {
		names[i] = description.Type
	}
	return names
}
