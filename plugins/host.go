// Package plugins runs third-party node types as processes of their own, on
// hashicorp/go-plugin. A [Host] keeps the programs in one folder running, and
// offers their types as instructions. Authors use package sdk.
package plugins

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/trellis-workflow/trellis/instructions"
)

// Config sets a host up.
type Config struct {
	// Dir is the folder that holds the plugins.
	Dir string
	// Reserved lists the types that no plugin may claim.
	Reserved []string
	// OnChange is given all of the plugins' types whenever they change. It must
	// not call the host.
	OnChange func([]instructions.Instruction)
	// Mask hides secrets in what plugins write.
	Mask   func(string) string
	Limits Limits
	// Logger defaults to slog.Default, and Clock to the real one.
	Logger *slog.Logger
	Clock  clockwork.Clock
}

// Limits say how long a host waits for things. A zero field takes its default.
type Limits struct {
	// Open is how long Open waits for the plugins to start: 3s.
	Open time.Duration
	// Start is how long a plugin may take to start and describe itself: 10s.
	Start time.Duration
	// Check is how long a plugin may take over one workflow's nodes: 5s.
	Check time.Duration
	// Step limits a step whose node has no timeout: 5m.
	Step time.Duration
	// Restart is how long a call waits for a plugin that is restarting: 5s.
	Restart time.Duration
	// Hang is how long a plugin may be silent, or go on with a cancelled call: 10s.
	Hang time.Duration
	// Poll is the time between looks at the folder and at each plugin's health: 1s.
	Poll time.Duration
}

func (l Limits) orDefaults() Limits {
	return Limits{
		Open: cmp.Or(l.Open, 3*time.Second), Start: cmp.Or(l.Start, 10*time.Second), Check: cmp.Or(l.Check, 5*time.Second),
		Step: cmp.Or(l.Step, 5*time.Minute), Restart: cmp.Or(l.Restart, 5*time.Second),
		Hang: cmp.Or(l.Hang, 10*time.Second), Poll: cmp.Or(l.Poll, time.Second),
	}
}

// Host runs the plugins in a folder. It is safe for concurrent use.
type Host struct {
	config Config
	// ctx ends at Close, and every process with it.
	ctx      context.Context
	stop     context.CancelFunc
	services sync.WaitGroup
	// serial numbers processes and prepared nodes.
	serial atomic.Uint64

	mu      sync.Mutex
	plugins map[string]*plugin
	// owners gives the plugin that serves each type in offered.
	owners  map[string]*plugin
	offered *instructions.Registry
	opened  bool
	// changed is closed, and replaced, whenever any of the above changes.
	changed chan struct{}
}

// Open starts the plugins in a folder, and waits briefly for them. It cannot
// fail: what is wrong with a plugin shows in the log and in its [Health].
func Open(ctx context.Context, config Config) *Host {
	config.Limits = config.Limits.orDefaults()
	config.Logger = cmp.Or(config.Logger, slog.Default())
	config.Clock = cmp.Or[clockwork.Clock](config.Clock, clockwork.NewRealClock())
	if dir, err := filepath.Abs(config.Dir); err == nil {
		config.Dir = dir // a plugin is started from another working folder
	}
	h := &Host{config: config, plugins: map[string]*plugin{}, changed: make(chan struct{})}
	h.offered, _ = instructions.NewRegistry() // nothing in it to clash
	h.ctx, h.stop = context.WithCancel(context.WithoutCancel(ctx))

	folder := &folder{host: h}
	folder.scan()
	_ = h.await(ctx, config.Limits.Open, func() bool {
		return !slices.ContainsFunc(h.sorted(), func(p *plugin) bool { return p.status == Starting })
	})
	// Types are given out only now, so that a clash is not decided by which plugin started faster.
	h.update(func() { h.opened = true })
	h.services.Go(folder.watch)
	return h
}

// Close stops every plugin, and cuts off the calls that are under way.
func (h *Host) Close() {
	h.stop()
	h.services.Wait()
}

func (h *Host) sorted() []*plugin {
	return slices.SortedFunc(maps.Values(h.plugins), func(a, b *plugin) int { return cmp.Compare(a.name, b.name) })
}

// update changes the plugins' state, and works out what follows from it.
func (h *Host) update(change func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change()
	if h.opened {
		h.assignTypes()
	}
	close(h.changed)
	h.changed = make(chan struct{})
}

var errGaveUp = errors.New("gave up waiting")

// await waits until ready, which it calls with the mutex held, gives true.
func (h *Host) await(ctx context.Context, limit time.Duration, ready func() bool) error {
	var timeout <-chan time.Time
	for {
		h.mu.Lock()
		done, changed := ready(), h.changed
		h.mu.Unlock()
		if done {
			return nil
		}
		if timeout == nil {
			timeout = h.config.Clock.After(limit)
		}
		select {
		case <-changed:
		case <-timeout:
			return errGaveUp
		case <-h.ctx.Done():
			return errGaveUp
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// acquire gives the process that serves a type, waiting briefly if its plugin is
// restarting. The caller must call its calls.Done.
func (h *Host) acquire(ctx context.Context, kind string) (live *process, err error) {
	var owner *plugin
	var trouble string
	err = h.await(ctx, h.config.Limits.Restart, func() bool {
		if owner = h.owners[kind]; owner == nil {
			return true
		}
		if trouble = owner.trouble; owner.process == nil || owner.process.ctx.Err() != nil {
			return false
		}
		live = owner.process
		live.calls.Add(1)
		return true
	})
	switch {
	case owner == nil:
		return nil, fmt.Errorf("the plugin with the type %s is broken or has been removed", kind)
	case errors.Is(err, errGaveUp):
		return nil, fmt.Errorf("plugin %s is not running: %s", owner.name, cmp.Or(trouble, "it was stopped"))
	}
	return live, err
}
