package store

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	lookEvery      = time.Second
	inquiryTimeout = 3 * time.Second
	// slowestLink is how many bytes a request is expected to move between two looks.
	slowestLink = 256 << 10
)

var errSilent = errors.New("PostgreSQL does not answer")

// lookout cuts the connections that have gone silent, as they do when a host
// dies or a proxy forgets them. No time limit can tell that from a slow query,
// so it asks PostgreSQL, on a new connection, if it is working on the request.
type lookout struct {
	// config makes connections that are not watched.
	config *pgx.ConnConfig
	// away is set while PostgreSQL cannot be reached, so that nobody waits to find out.
	away atomic.Bool
	// heard counts the reads that brought something.
	heard atomic.Uint64

	mu    sync.Mutex
	lines map[*line]*sighting

	stop    context.CancelFunc
	running sync.WaitGroup
}

// line is a watched connection.
type line struct {
	net.Conn
	lookout *lookout
	cut     context.CancelFunc
	backend atomic.Int32
	// waiting counts the dials, reads and writes under way, and moves those that have ended.
	waiting    atomic.Int32
	moves      atomic.Uint64
	unanswered atomic.Int64 // bytes
}

// sighting is for how many looks a line has been waiting without a move.
type sighting struct {
	moves uint64
	looks int64
}

func newLookout(config *pgx.ConnConfig) *lookout {
	l := &lookout{config: config.Copy(), lines: map[*line]*sighting{}}
	var ctx context.Context
	ctx, l.stop = context.WithCancel(context.Background())
	l.running.Go(func() { l.run(ctx) })
	return l
}

func (l *lookout) close() {
	l.stop()
	l.running.Wait()
}

func (l *lookout) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if l.away.Load() {
		return nil, errSilent
	}
	open, cut := context.WithCancel(context.Background())
	c := &line{lookout: l, cut: cut}
	l.mu.Lock()
	l.lines[c] = &sighting{}
	l.mu.Unlock()
	context.AfterFunc(open, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.lines, c)
	})

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(open, cancel)()
	c.waiting.Add(1)
	defer c.moved()
	conn, err := l.config.DialFunc(ctx, network, address)
	if err != nil {
		if open.Err() != nil {
			err = errSilent // and not a cancellation, which would be taken for the caller's
		}
		cut()
		return nil, err
	}
	c.Conn = conn
	context.AfterFunc(open, func() { _ = conn.Close() })
	return c, nil
}

// identify notes which of PostgreSQL's processes serves a connection. It asks,
// because a pooler makes up the number that comes with the greeting.
func identify(ctx context.Context, conn *pgx.Conn) error {
	raw := conn.PgConn().Conn()
	if secure, ok := raw.(*tls.Conn); ok {
		raw = secure.NetConn()
	}
	var backend int32
	err := conn.QueryRow(ctx, "SELECT pg_backend_pid()", pgx.QueryExecModeSimpleProtocol).Scan(&backend)
	raw.(*line).backend.Store(backend)
	return err
}

func (c *line) Read(p []byte) (int, error) {
	c.waiting.Add(1)
	defer c.moved()
	n, err := c.Conn.Read(p)
	if n > 0 {
		c.unanswered.Store(0)
		c.lookout.heard.Add(1)
	}
	return n, err
}

func (c *line) Write(p []byte) (int, error) {
	c.unanswered.Add(int64(len(p)))
	c.waiting.Add(1)
	defer c.moved()
	return c.Conn.Write(p)
}

func (c *line) Close() error {
	defer c.cut()
	return c.Conn.Close()
}

func (c *line) moved() {
	c.moves.Add(1)
	c.waiting.Add(-1)
}

func (l *lookout) run(ctx context.Context) {
	ticker := time.NewTicker(lookEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		// Inquiries overlap, so that one which hangs does not put off the news that PostgreSQL is back.
		if stuck := l.look(); len(stuck) > 0 || l.away.Load() {
			l.running.Go(func() { l.inquire(ctx, stuck) })
		}
	}
}

// look gives the lines that have waited too long, each with its count of moves.
func (l *lookout) look() map[*line]uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	stuck := map[*line]uint64{}
	for c, seen := range l.lines {
		if moves := c.moves.Load(); moves != seen.moves || c.waiting.Load() == 0 {
			*seen = sighting{moves: moves}
		} else if seen.looks++; seen.looks > c.unanswered.Load()/slowestLink {
			stuck[c] = moves
		}
	}
	return stuck
}

func (l *lookout) inquire(ctx context.Context, stuck map[*line]uint64) {
	heard := l.heard.Load()
	working, err := l.workingBackends(ctx)
	_, answered := errors.AsType[*pgconn.PgError](err)
	switch {
	case answered:
		l.away.Store(false) // it is there, and callers may as well be told its own reason
	case err != nil:
		if l.heard.Load() == heard && ctx.Err() == nil {
			l.away.Store(true)
			l.cutAll(func(*line) bool { return true })
		}
	default:
		l.away.Store(false)
		for c, moves := range stuck {
			if backend := c.backend.Load(); backend != 0 && c.moves.Load() == moves && !slices.Contains(working, backend) {
				// The idle ones have probably gone the same way, and each would cost a wait.
				l.cutAll(func(other *line) bool {
					return other == c || other.waiting.Load() == 0 && !slices.Contains(working, other.backend.Load())
				})
			}
		}
	}
}

// workingBackends lists the processes that are working on a request, or have only just answered one.
func (l *lookout) workingBackends(ctx context.Context) (backends []int32, err error) {
	ctx, cancel := context.WithTimeout(ctx, inquiryTimeout)
	defer cancel()
	conn, err := pgx.ConnectConfig(ctx, l.config)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	err = conn.QueryRow(ctx, `SELECT array_agg(pid) FROM pg_stat_activity WHERE datname = current_database()
		AND (wait_event_type IS DISTINCT FROM 'Client' OR state_change > clock_timestamp() - interval '1 second')`,
		pgx.QueryExecModeSimpleProtocol).Scan(&backends)
	return backends, err
}

func (l *lookout) cutAll(chosen func(*line) bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for c := range l.lines {
		if chosen(c) {
			c.cut()
		}
	}
}
