package sources

import (
	"context"
	"encoding/hex"
	"fmt"
	"sync"

	"github.com/jonboulle/clockwork"

	"github.com/trellis-workflow/trellis/internal/secrets"
)

// Host is what sources need from the engine.
type Host struct {
	// URL gives a source's address, or a NameError if there is no such source.
	URL func(ctx context.Context, name string) (string, error)
	// Key gives the key that seals receipts.
	Key func() *secrets.Key
	// MayRepeat reports which of the executions may yet repeat a write.
	MayRepeat func(ctx context.Context, executions []string) (map[string]bool, error)
	// Files are the engine's own, which no source may open.
	Files []string
	Clock clockwork.Clock
	// Warn reports trouble in the background.
	Warn func(ctx context.Context, message string, err error, attrs ...any)
}

// Pool holds the sources that are in use. It connects to each when it is first needed.
type Pool struct {
	host Host
	// owner tells this installation's rows in a source from those of another.
	owner func() string

	mu      sync.Mutex
	entries map[string]*entry
	closed  bool

	background context.Context
	stop       context.CancelFunc
	chores     sync.WaitGroup
}

// entry is one address of a source. It is closed once it is retired and unused.
type entry struct {
	url string
	// opened is closed when source or err is set.
	opened  chan struct{}
	source  *Source
	err     error
	users   int
	retired bool
}

// NewPool makes a pool, which must be closed.
func NewPool(host Host) *Pool {
	p := &Pool{host: host, entries: map[string]*entry{}}
	p.owner = sync.OnceValue(func() string { return hex.EncodeToString(host.Key().Seal("source owner", nil)[:8]) })
	p.background, p.stop = context.WithCancel(context.Background())
	return p
}

// Use calls a function with the named source, which it must not keep.
func (p *Pool) Use(ctx context.Context, name string, use func(*Source) error) error {
	url, err := p.host.URL(ctx, name)
	if err != nil {
		return err
	}
	e := p.acquire(name, url)
	if e == nil {
		return context.Canceled
	}
	defer p.release(e)
	select {
	case <-e.opened:
	case <-ctx.Done():
		return ctx.Err()
	}
	if e.err != nil {
		return fmt.Errorf("source %s: %w", name, e.err)
	}
	return use(e.source)
}

// Visit connects to an address that the pool does not keep, for one call.
func (p *Pool) Visit(ctx context.Context, name, url string, use func(*Source) error) error {
	source, err := p.open(ctx, name, url)
	if err != nil {
		return err
	}
	defer source.close()
	return use(source)
}

// Privileged reports whether the source's account can reach past its own database.
func (s *Source) Privileged() bool { return s.privileged }

// Clock gives the host's clock.
func (p *Pool) Clock() clockwork.Clock { return p.host.Clock }

// URL gives a source's address.
func (p *Pool) URL(ctx context.Context, name string) (string, error) { return p.host.URL(ctx, name) }

func (p *Pool) acquire(name, url string) *entry {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil
	}
	e := p.entries[name]
	if e == nil || e.url != url {
		p.retire(name)
		e = &entry{url: url, opened: make(chan struct{}), users: 1}
		p.entries[name] = e
		// Apart from its first user, whose giving up must not fail the others.
		p.chores.Go(func() { p.connect(name, e) })
	}
	e.users++
	return e
}

func (p *Pool) connect(name string, e *entry) {
	defer p.release(e)
	defer close(e.opened)
	ctx, cancel := context.WithTimeout(p.background, 3*connectTimeout)
	defer cancel()
	e.source, e.err = p.open(ctx, name, e.url)
	p.mu.Lock()
	defer p.mu.Unlock()
	if e.err != nil && p.entries[name] == e {
		p.retire(name)
	}
}

func (p *Pool) release(e *entry) {
	p.mu.Lock()
	e.users--
	done := e.retired && e.users == 0
	p.mu.Unlock()
	if done && e.source != nil {
		e.source.close()
	}
}

// retire is called with the lock held.
func (p *Pool) retire(name string) {
	e := p.entries[name]
	if e == nil {
		return
	}
	delete(p.entries, name)
	if e.retired = true; e.users == 0 {
		p.chores.Go(e.source.close)
	}
}

// Retain disconnects from every source whose address is not among the given ones.
func (p *Pool) Retain(urls map[string]string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for name, e := range p.entries {
		if urls[name] != e.url {
			p.retire(name)
		}
	}
}

// chore runs a function in the background, unless the pool is closed.
func (p *Pool) chore(run func(context.Context)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.closed {
		p.chores.Go(func() { run(p.background) })
	}
}

// Close disconnects from every source, each as soon as it is unused.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.Retain(nil)
	p.stop()
	p.chores.Wait()
}
