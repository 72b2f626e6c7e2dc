package sources

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/trellis-workflow/trellis/variables"
)

// KeepReceipts is the least time for which a receipt is kept.
const KeepReceipts = 7 * 24 * time.Hour

const (
	// writeAttempts bounds the repeats of a transaction that collides with others.
	writeAttempts = 10
	pruneEvery    = time.Hour
	pruneBatch    = 500

	receiptsDefinition = `(id {name} PRIMARY KEY, owner {name} NOT NULL, execution {name} NOT NULL,
		keep_until BIGINT NOT NULL, chain {text} NOT NULL, result {bytes}) {options}`
)

// ErrUnknown is in the error for a write that may have been committed.
var ErrUnknown = errors.New("it is not known whether the write was committed")

var errHalfDone = fmt.Errorf("an earlier attempt was cut off in a statement that commits by itself, so %w, and it is not repeated", ErrUnknown)

// Write identifies a change to a source.
type Write struct {
	// Key is the same for every repeat of the write, and for no other.
	Key       string
	Execution string
	// Chain lists the workflows that led to it, for the triggers that it sets off.
	Chain     []string
	Isolation sql.IsolationLevel
}

// Once runs a function in a transaction, and commits its result, a JSON value,
// with its changes. If the write was committed before, it gives that result
// instead. The function is called again after a collision with another transaction.
func (s *Source) Once(ctx context.Context, write Write, run func(*Session) (any, error)) (any, error) {
	if !s.hasReceipts.Load() {
		if err := s.ensure(ctx, receiptsTable, receiptsDefinition); err != nil {
			return nil, err
		}
		s.hasReceipts.Store(true)
	}
	defer s.pruneIfDue()
	unknown := false
	for attempt := 1; ; attempt++ {
		result, stage, err := s.attempt(ctx, write, run)
		if err == nil {
			return result, nil
		}
		class := s.dialect.classify(err)
		// The claim of the next attempt shows what became of a commit that got no answer.
		lost := stage == committing && class == unanswered
		unknown = lost || unknown && stage == claiming
		if stage == claiming && class == refused && s.hasReceipts.Swap(false) && attempt == 1 {
			// Someone may have dropped the table.
			if err := s.ensure(ctx, receiptsTable, receiptsDefinition); err == nil {
				continue
			}
		}
		if (lost || class == collided) && attempt < writeAttempts && s.pause(ctx, attempt) {
			continue
		}
		if unknown {
			return nil, fmt.Errorf("%w; a retry finds out, and does not write twice: %w", ErrUnknown, err)
		}
		return nil, err
	}
}

func (s *Source) pause(ctx context.Context, attempt int) bool {
	select {
	case <-s.pool.host.Clock.After(rand.N(2 * time.Millisecond << attempt)):
		return true
	case <-ctx.Done():
		return false
	}
}

// stage is how far an attempt came.
type stage int

const (
	claiming stage = iota
	running
	committing
)

// attempt inserts the receipt first, so that a repeat waits for an earlier
// attempt that is still under way, and then finds it done.
func (s *Source) attempt(ctx context.Context, write Write, run func(*Session) (any, error)) (any, stage, error) {
	if s.Kind == SQLite {
		write.Isolation = sql.LevelDefault // it is always serializable
	}
	tx, err := s.writer.BeginTx(ctx, &sql.TxOptions{Isolation: write.Isolation})
	if err != nil {
		return nil, claiming, err
	}
	session := &Session{source: s, q: tx}
	defer func() {
		_ = tx.Rollback() // fails after a commit, and when the connection has gone
		if session.altered {
			s.tables.Clear()
		}
	}()
	claimed, err := session.exec(ctx, s.dialect.claimSQL(s.own(receiptsTable)),
		[]any{write.Key, s.pool.owner(), write.Execution, s.keepUntil(), strings.Join(write.Chain, chainSeparator)})
	if err != nil {
		return nil, claiming, err
	}
	if claimed == 0 {
		result, found, err := s.receipt(ctx, tx, write.Key)
		if err == nil && !found {
			err = errors.New("the receipt could not be stored")
		}
		return result, claiming, err
	}

	result, err := run(session)
	if session.broken != nil && (err == nil || s.dialect.classify(session.broken) == collided) {
		err = session.broken
	}
	if err == nil {
		result, err = s.fillReceipt(ctx, session, write.Key, result)
	}
	if err != nil {
		return nil, running, err
	}
	return result, committing, session.failed(tx.Commit())
}

func (s *Source) fillReceipt(ctx context.Context, session *Session, key string, result any) (any, error) {
	// What the engine could not store must not be committed.
	result, err := variables.Normalize(result)
	if err != nil {
		return nil, fmt.Errorf("the result cannot be stored: %w", err)
	}
	data, err := variables.Encode(result)
	if err != nil {
		return nil, err
	}
	b := s.builder()
	query := "UPDATE " + s.own(receiptsTable) + " SET result = " + b.value(s.pool.host.Key().Seal("receipt "+key, data)) + " WHERE id = " + b.value(key)
	_, err = session.exec(ctx, query, b.args)
	return result, err
}

// committed gives the result of a write, if it was committed. It needs no right to write.
func (s *Source) committed(ctx context.Context, key string) (result any, found bool, err error) {
	if !s.hasReceipts.Load() {
		if there, err := s.has(ctx, receiptsTable); !there {
			return nil, false, err
		}
		s.hasReceipts.Store(true)
	}
	result, found, err = s.receipt(ctx, s.reader, key)
	if s.dialect.classify(err) == refused {
		return nil, false, nil // an account that may not read receipts has written none
	}
	return result, found, err
}

func (s *Source) receipt(ctx context.Context, q querier, key string) (result any, found bool, err error) {
	var sealed []byte
	b := s.builder()
	query := "SELECT result FROM " + s.own(receiptsTable) + " WHERE id = " + b.value(key)
	if err := each(ctx, q, query, b.args, []any{&sealed}, func() { found = true }); err != nil || !found {
		return nil, false, err
	}
	if sealed == nil {
		return nil, true, errHalfDone
	}
	data, err := s.pool.host.Key().Open("receipt "+key, sealed)
	if err != nil {
		return nil, true, fmt.Errorf("the write was committed, but its receipt cannot be read: %w", err)
	}
	result, err = variables.DecodeStored(data)
	return result, true, err
}

func (s *Source) keepUntil() int { return int(s.pool.host.Clock.Now().Add(KeepReceipts).Unix()) }

// pruneIfDue follows writes, so that a source that is not written to costs nothing.
func (s *Source) pruneIfDue() {
	host := &s.pool.host
	now, last := host.Clock.Now().Unix(), s.prunedAt.Load()
	if now-last < int64(pruneEvery.Seconds()) || !s.prunedAt.CompareAndSwap(last, now) {
		return
	}
	s.pool.chore(func(ctx context.Context) {
		err := s.pool.Use(ctx, s.Name, func(current *Source) error { return current.prune(ctx, int(now)) })
		host.Warn(ctx, "pruning receipts", err, "source", s.Name)
	})
}

// prune removes the receipts whose time is up, unless their execution may yet repeat the write.
func (s *Source) prune(ctx context.Context, now int) error {
	for after := ""; ; {
		byExecution := map[string][]any{}
		var execution string
		b := s.builder()
		query := fmt.Sprintf("SELECT id, execution FROM %s WHERE id > %s AND owner = %s AND keep_until < %s ORDER BY id LIMIT %d",
			s.own(receiptsTable), b.value(after), b.value(s.pool.owner()), b.value(now), pruneBatch)
		err := each(ctx, s.reader, query, b.args, []any{&after, &execution}, func() { byExecution[execution] = append(byExecution[execution], after) })
		if err != nil || len(byExecution) == 0 {
			return err
		}
		needed, err := s.pool.host.MayRepeat(ctx, slices.Collect(maps.Keys(byExecution)))
		if err != nil {
			return err
		}
		var keep, drop []any
		for execution, keys := range byExecution {
			if needed[execution] {
				keep = append(keep, keys...)
			} else {
				drop = append(drop, keys...)
			}
		}
		if err := errors.Join(
			s.execIn(ctx, s.writer, "DELETE FROM "+s.own(receiptsTable), drop),
			s.execIn(ctx, s.writer, fmt.Sprintf("UPDATE %s SET keep_until = %d", s.own(receiptsTable), s.keepUntil()), keep),
		); err != nil {
			return err
		}
	}
}

// execIn runs a statement on the rows that have the ids.
func (s *Source) execIn(ctx context.Context, q querier, statement string, ids []any) error {
	if len(ids) == 0 {
		return nil
	}
	b := s.builder()
	statement += " WHERE id " + b.in(b, false, ids)
	_, err := q.ExecContext(ctx, statement, b.args...)
	return err
}
