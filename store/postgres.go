package store

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"
)

const (
	postgresQueryConnections = 10
	postgresWriters          = 2
)

type postgres struct {
	db, leaseDB *bun.DB
	lookout     *lookout
	// commits has connections of its own, so that no flood of reads can hold up a write.
	commits  *pgxpool.Pool
	rendered sync.Map // *statement to its SQL
}

func openPostgres(ctx context.Context, url string) (*postgres, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	conn := config.ConnConfig
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = 5 * time.Second
	}
	if conn.RuntimeParams["application_name"] == "" {
		conn.RuntimeParams["application_name"] = "trellis"
	}
	lookout := newLookout(conn)
	conn.DialFunc = lookout.dial
	config.MaxConns = postgresWriters
	config.AfterConnect = setUpSession
	commits, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		lookout.close()
		return nil, err
	}
	return &postgres{db: openBun(conn, postgresQueryConnections), leaseDB: openBun(conn, 1), lookout: lookout, commits: commits}, nil
}

func openBun(conn *pgx.ConnConfig, connections int) *bun.DB {
	// bun's queries carry their values in their text, so preparing them would be waste.
	queries := conn.Copy()
	queries.DefaultQueryExecMode = pgx.QueryExecModeSimpleProtocol
	db := stdlib.OpenDB(*queries, stdlib.OptionAfterConnect(setUpSession))
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return bun.NewDB(db, pgdialect.New())
}

const sessionSettings = `
	-- A statement that was planned while its table was nearly empty must not scan it for ever after.
	SET enable_seqscan = off; SET enable_mergejoin = off; SET enable_hashjoin = off;
	SET plan_cache_mode = force_generic_plan; SET jit = off;
	-- A server that has stalled or vanished must not hold locks.
	SET idle_in_transaction_session_timeout = '4s';
	SET tcp_keepalives_idle = 3; SET tcp_keepalives_interval = 1; SET tcp_keepalives_count = 4;
	-- Whatever the defaults, a commit is flushed, and a statement sees what was committed before its lock.
	SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
	SET default_transaction_isolation = 'read committed'`

func setUpSession(ctx context.Context, conn *pgx.Conn) error {
	// A pool connects in the background, with no time limit of its own.
	ctx, cancel := context.WithTimeout(ctx, conn.Config().ConnectTimeout)
	defer cancel()
	if _, err := conn.Exec(ctx, sessionSettings); err != nil {
		return err
	}
	return identify(ctx, conn)
}

func (p *postgres) databases() (reader, writer *bun.DB) { return p.db, p.db }
func (p *postgres) leases() *bun.DB                     { return p.leaseDB }
func (*postgres) exclusive() bool                       { return false }
func (*postgres) now() string                           { return "(EXTRACT(EPOCH FROM clock_timestamp()) * 1000000)::int8" }
func (*postgres) lock() string                          { return "FOR UPDATE" }
func (*postgres) skipLocked() string                    { return "FOR UPDATE SKIP LOCKED" }
func (*postgres) amongList() string                     { return "= ANY($1::text[])" }
func (*postgres) list(values []string) any              { return values }
func (*postgres) writers() int                          { return postgresWriters }

// reclaim leaves it to autovacuum.
func (*postgres) reclaim(context.Context) error { return nil }

func (p *postgres) close() error {
	defer p.lookout.close()
	p.commits.Close()
	return errors.Join(p.db.Close(), p.leaseDB.Close())
}

func (*postgres) refused(err error) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return false
	}
	switch pgErr.Code[:2] {
	case "22", "23", "54": // bad data, a broken constraint, a limit of the program
		return true
	}
	return false
}

func (p *postgres) write(ctx context.Context, fenced []*bulk, rest func(map[string]bool) []*bulk) (_ map[string]bool, err error) {
	defer func() {
		if err != nil && !p.refused(err) {
			p.commits.Reset() // what broke one connection has probably broken the others
		}
	}()
	passed := map[string]bool{}
	var first, second pgx.Batch
	if rest == nil {
		// A batch is one transaction by itself.
		p.queue(&first, fenced, passed)
		return passed, p.commits.SendBatch(ctx, &first).Close()
	}
	// BEGIN and COMMIT travel with the statements, which halves the trips.
	return passed, p.commits.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		first.Queue("begin")
		p.queue(&first, fenced, passed)
		err := conn.SendBatch(ctx, &first).Close()
		if err == nil {
			p.queue(&second, rest(passed), nil)
			second.Queue("commit")
			err = conn.SendBatch(ctx, &second).Close()
		}
		if p.refused(err) {
			// If this fails too, the pool closes a connection that is still in a transaction.
			_, _ = conn.Exec(ctx, "rollback")
		}
		return err
	})
}

// queue adds the statements to a batch, noting in passed, if it is given, the rows that they wrote.
func (p *postgres) queue(batch *pgx.Batch, bulks []*bulk, passed map[string]bool) {
	for _, b := range bulks {
		arrays := make([]any, len(b.columns))
		for i, c := range b.columns {
			switch c.kind {
			case text:
				arrays[i] = array[string](b.rows, i)
			case number:
				arrays[i] = array[int64](b.rows, i)
			case bytea:
				arrays[i] = array[[]byte](b.rows, i)
			}
		}
		if passed == nil {
			batch.Queue(p.render(b.statement), arrays...)
			continue
		}
		batch.Queue(p.render(b.statement)+" RETURNING executions.id", arrays...).Query(func(rows pgx.Rows) error {
			for rows.Next() {
				passed[string(rows.RawValues()[0])] = true
			}
			return rows.Err()
		})
	}
}

func array[T any](rows [][]any, column int) pgtype.FlatArray[T] {
	values := make(pgtype.FlatArray[T], len(rows))
	for i, row := range rows {
		values[i] = row[column].(T)
	}
	return values
}

func (p *postgres) render(s *statement) string {
	if sql, ok := p.rendered.Load(s); ok {
		return sql.(string)
	}
	arrays := s.parameters(func(c column, n string) string { return "$" + n + "::" + string(c.kind) + "[]" })
	names := s.parameters(func(c column, _ string) string { return c.name })
	sql := strings.Replace(s.sql, "{rows}", "unnest("+arrays+") AS r("+names+")", 1)
	p.rendered.Store(s, sql)
	return sql
}
