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
	db *bun.DB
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
	config.MaxConns = postgresWriters
	config.AfterConnect = setUpSession
	commits, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}

	// bun's queries carry their values in their text, so preparing them would be waste.
	queries := conn.Copy()
	queries.DefaultQueryExecMode = pgx.QueryExecModeSimpleProtocol
	db := stdlib.OpenDB(*queries, stdlib.OptionAfterConnect(setUpSession))
	db.SetMaxOpenConns(postgresQueryConnections)
	db.SetMaxIdleConns(postgresQueryConnections)
	return &postgres{db: bun.NewDB(db, pgdialect.New()), commits: commits}, nil
}

// setUpSession keeps a statement that was planned while its table was nearly
// empty from scanning it for ever after, and a stalled server from holding locks.
func setUpSession(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, `SET enable_seqscan = off; SET enable_mergejoin = off; SET enable_hashjoin = off;
		SET plan_cache_mode = force_generic_plan; SET jit = off; SET idle_in_transaction_session_timeout = '4s'`)
	return err
}

func (p *postgres) databases() (reader, writer *bun.DB) { return p.db, p.db }
func (*postgres) exclusive() bool                       { return false }
func (*postgres) now() string                           { return "(EXTRACT(EPOCH FROM clock_timestamp()) * 1000000)::int8" }
func (*postgres) lock() string                          { return "FOR UPDATE" }
func (*postgres) skipLocked() string                    { return "FOR UPDATE SKIP LOCKED" }
func (*postgres) writers() int                          { return postgresWriters }

func (p *postgres) close() error {
	p.commits.Close()
	return p.db.Close()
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

func (p *postgres) write(ctx context.Context, fenced []*bulk, rest func(map[string]bool) []*bulk) (map[string]bool, error) {
	passed := map[string]bool{}
	if rest == nil {
		// A batch is one transaction by itself, which saves the trips for BEGIN and COMMIT.
		return passed, p.commits.SendBatch(ctx, p.batch(fenced, passed)).Close()
	}
	return passed, pgx.BeginFunc(ctx, p.commits, func(tx pgx.Tx) error {
		if err := tx.SendBatch(ctx, p.batch(fenced, passed)).Close(); err != nil {
			return err
		}
		return tx.SendBatch(ctx, p.batch(rest(passed), nil)).Close()
	})
}

// batch queues the statements, noting in passed, if it is given, the rows that they wrote.
func (p *postgres) batch(bulks []*bulk, passed map[string]bool) *pgx.Batch {
	var batch pgx.Batch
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
	return &batch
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
