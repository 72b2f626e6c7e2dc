package sources

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
)

var errTooManyRows = fmt.Errorf("the statement gives more than the limit of %d rows; add a LIMIT, and read the rest in a loop", maxRows)

// Script is SQL as its author wrote it: statements with :name parameters.
type Script struct {
	// It is read once for each kind of source, since they quote and comment differently.
	readings map[Kind]reading
}

type reading struct {
	statements []*statement
	err        error
}

// ParseScript reads SQL, and refuses what no kind of source would take. If
// params is not nil, it must have every parameter.
func ParseScript(text string, params map[string]any) (*Script, error) {
	script := &Script{readings: map[Kind]reading{}}
	var first error
	valid := false
	for _, kind := range []Kind{Postgres, MySQL, SQLite} {
		statements, err := readScript(kind, text, params)
		script.readings[kind], first, valid = reading{statements, err}, cmp.Or(first, err), valid || err == nil
	}
	if !valid {
		return nil, first
	}
	return script, nil
}

func readScript(kind Kind, text string, params map[string]any) ([]*statement, error) {
	tokens, err := lex(kind, text)
	if err != nil {
		return nil, err
	}
	for _, t := range tokens {
		if t.kind != parameter || params == nil {
			continue
		}
		if _, given := params[t.text[1:]]; !given {
			return nil, missingParameter(t.text[1:])
		}
	}
	statements := split(tokens)
	if len(statements) == 0 {
		return nil, errors.New("there is no statement")
	}
	for _, s := range statements {
		if err := s.check(kind); err != nil {
			return nil, err
		}
	}
	return statements, nil
}

// Run runs a script as a part of the session's transaction. It gives {rows, count}:
// the rows of the last statement, and the number that it gave or changed.
func (s *Session) Run(ctx context.Context, script *Script, params map[string]any) (any, error) {
	if s.source.commitsItself(script) {
		return nil, errors.New("MySQL commits at a statement that changes the schema, so it cannot be inside a transaction")
	}
	return s.run(ctx, script, params)
}

func (s *Session) run(ctx context.Context, script *Script, params map[string]any) (any, error) {
	var rows []any
	var count int
	reading := script.readings[s.source.Kind]
	if reading.err != nil {
		return nil, reading.err
	}
	for _, next := range reading.statements {
		b := s.source.builder()
		text, err := next.render(b, params)
		if err != nil {
			return nil, err
		}
		s.altered = s.altered || next.mayAlter()
		more := false
		if next.givesRows() {
			rows, more, err = s.query(ctx, text, b.args, nil, maxRows)
			count = len(rows)
		} else {
			rows = []any{}
			count, err = s.exec(ctx, text, b.args)
		}
		if more {
			err = errTooManyRows
		}
		if err != nil {
			return nil, err
		}
		if next.mayAlter() {
			count = 0 // SQLite would repeat the count of an earlier statement
		}
	}
	return map[string]any{"rows": rows, "count": count}, nil
}

// commitsItself reports whether the source would commit in the middle of the script.
func (s *Source) commitsItself(script *Script) bool {
	return s.Kind == MySQL && slices.ContainsFunc(script.readings[MySQL].statements, (*statement).mayAlter)
}

// Run runs a script by itself, and once if it writes.
func (s *Source) Run(ctx context.Context, write Write, script *Script, params map[string]any) (result any, err error) {
	if result, err = s.read(ctx, write.Key, script, params); !errors.Is(err, errWrites) {
		return result, err
	}
	result, err = s.Once(ctx, write, func(session *Session) (any, error) { return session.run(ctx, script, params) })
	if s.commitsItself(script) && len(script.readings[MySQL].statements) == 1 && s.dialect.classify(err) == refused {
		// Only the empty receipt was committed, so the statement may be tried again.
		_, forgetErr := s.writer.ExecContext(ctx, "DELETE FROM "+receiptsTable+" WHERE id = ? AND result IS NULL", write.Key)
		err = errors.Join(err, forgetErr)
	}
	return result, err
}

// errWrites is the error with which read turns a script down, having changed nothing.
var errWrites = errors.New("the script writes")

// read runs a script that only reads. The database is the judge of that, since
// a SELECT may call a function that writes.
func (s *Source) read(ctx context.Context, key string, script *Script, params map[string]any) (result any, err error) {
	statements := script.readings[s.Kind].statements
	if slices.ContainsFunc(statements, func(s *statement) bool { return !s.mayOnlyRead() }) {
		return nil, errWrites
	}
	session := s.Session()
	if s.Kind != SQLite { // whose readers cannot write
		// A function may have written at an earlier attempt, and see no need to now.
		if slices.ContainsFunc(statements, func(s *statement) bool { return s.has("(") }) {
			if result, found, err := s.committed(ctx, key); found || err != nil {
				return result, err
			}
		}
		tx, err := s.reader.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
		if err != nil {
			return nil, err
		}
		// A commit, because PostgreSQL lets such a transaction send notifications.
		defer func() { _ = tx.Commit() }() // the rows stand, whatever becomes of the connection
		session.q = tx
	}
	if result, err = session.run(ctx, script, params); s.dialect.classify(err) == readOnly {
		return nil, errWrites
	}
	return result, err
}
