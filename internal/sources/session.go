package sources

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"
)

// Session is where statements run: in a transaction, or each by itself. It is
// not safe for concurrent use.
type Session struct {
	source *Source
	q      querier
	// broken is the error after which the transaction can only be rolled back.
	broken error
	// altered is set once the transaction may have changed the schema.
	altered bool
	// guards counts savepoints, to name them: MySQL forgets one whose name is used again.
	guards int
}

// Source gives the session's source.
func (s *Session) Source() *Source { return s.source }

// Guard runs a function inside a transaction so that, if it fails, only its own
// changes are undone and the transaction can go on.
func (s *Session) Guard(ctx context.Context, run func() error) error {
	s.guards++
	savepoint := "SAVEPOINT trellis_" + strconv.Itoa(s.guards)
	if _, err := s.exec(ctx, savepoint, nil); err != nil {
		return err
	}
	err := run()
	if err != nil {
		if s.source.dialect.classify(s.broken) == collided {
			return err
		}
		// This fails if the database has rolled everything back by itself.
		if _, undoErr := s.q.ExecContext(ctx, "ROLLBACK TO "+savepoint); undoErr != nil {
			s.broken = err
			return err
		}
		s.broken = nil
	}
	_, releaseErr := s.exec(ctx, "RELEASE "+savepoint, nil)
	return errors.Join(err, releaseErr)
}

func (s *Session) exec(ctx context.Context, query string, args []any) (count int, err error) {
	if err := s.usable(); err != nil {
		return 0, err
	}
	result, err := s.q.ExecContext(ctx, query, args...)
	if err != nil {
		return 0, s.failed(err)
	}
	affected, err := result.RowsAffected()
	return int(affected), err
}

func (s *Session) query(ctx context.Context, query string, args []any, table *Table, limit int) (list []any, more bool, err error) {
	if err := s.usable(); err != nil {
		return nil, false, err
	}
	rows, err := s.q.QueryContext(ctx, query, args...)
	if err == nil {
		list, more, err = s.source.scan(rows, table, limit)
	}
	return list, more, s.failed(err)
}

// usable matters on MySQL and SQLite, which may end a transaction at an error and
// then commit each later statement by itself.
func (s *Session) usable() error {
	if s.broken != nil {
		return fmt.Errorf("the transaction has already failed: %w", s.broken)
	}
	return nil
}

// failed takes note of a statement's error, which may come of a schema that has changed.
func (s *Session) failed(err error) error {
	if err == nil {
		return nil
	}
	s.source.tables.Clear()
	if answer, ok := errors.AsType[*pgconn.PgError](err); ok {
		err = explainPostgres(err, answer)
	}
	if _, open := s.q.(*sql.Tx); open {
		s.broken = err
	}
	return err
}

func explainPostgres(err error, answer *pgconn.PgError) error {
	const unknownParameterType = "42P18"
	if answer.Code == unknownParameterType {
		return fmt.Errorf("%w; give the value a type, as in :name::text", err)
	}
	for _, more := range []string{answer.Detail, answer.Hint} {
		if more != "" {
			err = fmt.Errorf("%w %s", err, more)
		}
	}
	return err
}
