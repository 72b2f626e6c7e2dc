package sources

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// The events that a watch may ask for.
const (
	Insert = "insert"
	Update = "update"
	Delete = "delete"
)

// lockPatience is how long a change of triggers waits for a table. The table's
// other users queue up behind it meanwhile.
const lockPatience = 2 * time.Second

const outboxDefinition = `(id {serial} PRIMARY KEY, watch {name} NOT NULL, token {name} NOT NULL, event {name} NOT NULL,
	chain {text}, new_row {text}, old_row {text}, UNIQUE (watch, id)) {options}`

// Watch asks for a workflow's own copy of the changes to a table. Database
// triggers put them in an outbox, in the transaction that makes them.
type Watch struct {
	Workflow, Table string
	Events          []string
	// Columns are those that the table must have.
	Columns []string
}

// ID leaves out the events, so that changing those loses nothing in the outbox.
func (w Watch) ID() string { return digest(w.Workflow, w.Table) }

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:6])
}

// capturer is what differs between the databases' triggers.
type capturer interface {
	// exclusively runs a function while no other holds the named lock, and in a
	// transaction where one can hold changes to the schema.
	exclusively(ctx context.Context, db *sql.DB, lock string, run func(querier) error) error
	// ifFree runs a function with the source's connections, unless another holds the named lock.
	ifFree(ctx context.Context, s *Source, lock string, run func(reader, writer querier) error) error
	// triggersSQL lists the name and the quoted table of every trigger.
	triggersSQL() string
	// triggerSQL is what follows the name in CREATE TRIGGER.
	triggerSQL(o outbox, table *Table, watch, event string) string
	dropTriggerSQL(t trigger) string
	// helperSQL makes and removes what the triggers need besides the outbox.
	helperSQL(o outbox) (create, drop []string)
	// gapless makes statements about the tables' triggers take effect as one.
	gapless(tables, statements []string) []string
	// decodeCaptured reads a value in a row that a trigger wrote.
	decodeCaptured(t columnType, value any) (any, error)
}

// outbox is named for the installation and the source, so that others which use
// the same database share nothing with it.
type outbox struct{ name, sql string }

func (s *Source) nameOutbox() outbox {
	name := outboxPrefix + digest(s.pool.owner(), s.Name)
	return outbox{name, s.own(name)}
}

// trigger is a database trigger. Its name tells its outbox, its watch and its
// definition, so the database's catalog is the only record of what is installed.
type trigger struct{ name, table string }

func (o outbox) triggerPrefix() string {
	return "trellis_" + strings.TrimPrefix(o.name, outboxPrefix) + "_"
}

// Capture installs the triggers of the watches, and removes all others with their
// changes, and with the last of them the outbox. It gives the trouble of each watch.
//
// Servers take turns at each change. Having got its turn it calls confirm, which
// must fail if the watches are no longer the ones that are wanted.
func (s *Source) Capture(ctx context.Context, watches []Watch, confirm func() error) (troubles map[string]error, err error) {
	installed, err := s.installed(ctx, s.reader)
	if err != nil {
		return nil, err
	}
	var refusal error
	inTurn := func(change func(querier) error) error {
		return s.dialect.exclusively(ctx, s.writer, s.outbox.name, func(q querier) error {
			if refusal = confirm(); refusal != nil {
				return refusal
			}
			return change(q)
		})
	}
	troubles = map[string]error{}
	for _, watch := range watches {
		id := watch.ID()
		changes, err := s.plan(ctx, s.reader, watch, installed[id])
		if len(changes) > 0 {
			err = inTurn(func(q querier) error { return s.install(ctx, q, watch) })
		}
		if refusal != nil {
			return nil, refusal
		}
		troubles[id] = err
		delete(installed, id)
	}
	for id := range installed {
		err = errors.Join(err, inTurn(func(q querier) error { return s.uninstall(ctx, q, id) }))
	}
	if err != nil || len(watches) > 0 {
		return troubles, err
	}
	if there, err := s.HasOutbox(ctx); !there {
		return troubles, err
	}
	return troubles, inTurn(func(q querier) error { return s.dropOutbox(ctx, q) })
}

// HasOutbox reports whether the database holds this source's outbox.
func (s *Source) HasOutbox(ctx context.Context) (bool, error) { return s.has(ctx, s.outbox.name) }

// installed gives the outbox's triggers by watch.
func (s *Source) installed(ctx context.Context, q querier) (map[string][]trigger, error) {
	byWatch, prefix := map[string][]trigger{}, s.outbox.triggerPrefix()
	var t trigger
	err := each(ctx, q, s.dialect.triggersSQL(), nil, []any{&t.name, &t.table}, func() {
		if rest, ours := strings.CutPrefix(t.name, prefix); ours {
			watch, _, _ := strings.Cut(rest, "_")
			byWatch[watch] = append(byWatch[watch], t)
		}
	})
	return byWatch, err
}

// Watchable says why the table, or the given columns of it, cannot be watched.
func (t *Table) Watchable(columns []string) error {
	switch {
	case t.view:
		return fmt.Errorf("%s is a view; watch the tables behind it", t.Name)
	case t.unsafe != "":
		return fmt.Errorf("the changes to %s cannot be followed: %s", t.Name, t.unsafe)
	}
	return t.lacks(columns)
}

// plan gives the statements that turn the installed triggers into those of a watch.
func (s *Source) plan(ctx context.Context, q querier, watch Watch, installed []trigger) ([]string, error) {
	table, err := (&Session{source: s, q: q}).Describe(ctx, watch.Table)
	if err == nil {
		err = table.Watchable(watch.Columns)
	}
	if err != nil {
		return nil, err
	}
	var statements []string
	var wanted []trigger
	for _, event := range watch.Events {
		definition := s.dialect.triggerSQL(s.outbox, table, watch.ID(), event)
		t := trigger{s.outbox.triggerPrefix() + watch.ID() + "_" + digest(definition), table.sql}
		if wanted = append(wanted, t); !slices.Contains(installed, t) {
			statements = append(statements, "CREATE TRIGGER "+t.name+" "+definition)
		}
	}
	tables := []string{table.sql}
	for _, t := range installed {
		switch {
		case t.table != table.sql: // it went with a table that was renamed, and its name is needed
			tables, statements = append(tables, t.table), slices.Insert(statements, 0, s.dialect.dropTriggerSQL(t))
		case !slices.Contains(wanted, t):
			statements = append(statements, s.dialect.dropTriggerSQL(t))
		}
	}
	if statements == nil {
		return nil, nil
	}
	return s.dialect.gapless(slices.Compact(tables), statements), nil
}

func (s *Source) install(ctx context.Context, q querier, watch Watch) error {
	installed, err := s.installed(ctx, q)
	if err != nil {
		return err
	}
	statements, err := s.plan(ctx, q, watch, installed[watch.ID()])
	if err != nil || statements == nil {
		return err
	}
	helpers, _ := s.dialect.helperSQL(s.outbox)
	if err := execAll(ctx, q, slices.Concat([]string{s.createSQL(s.outbox.name, outboxDefinition)}, helpers, statements)); err != nil {
		return fmt.Errorf("installing the triggers on %s: %w", watch.Table, err)
	}
	return nil
}

func (s *Source) uninstall(ctx context.Context, q querier, watch string) error {
	installed, err := s.installed(ctx, q)
	if err != nil || installed[watch] == nil {
		return err
	}
	var statements []string
	for _, t := range installed[watch] {
		statements = append(statements, s.dialect.dropTriggerSQL(t))
	}
	statements = append(statements, "DELETE FROM "+s.outbox.sql+" WHERE watch = '"+watch+"'")
	if err := execAll(ctx, q, statements); err != nil {
		return fmt.Errorf("removing the triggers on %s: %w", installed[watch][0].table, err)
	}
	return nil
}

func (s *Source) dropOutbox(ctx context.Context, q querier) error {
	// A trigger without its outbox would fail every write to its table.
	if installed, err := s.installed(ctx, q); err != nil || len(installed) > 0 {
		return err
	}
	_, statements := s.dialect.helperSQL(s.outbox)
	return execAll(ctx, q, append(statements, "DROP TABLE IF EXISTS "+s.outbox.sql))
}

func execAll(ctx context.Context, q querier, statements []string) error {
	for _, statement := range statements {
		if _, err := q.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

func inTransaction(ctx context.Context, db *sql.DB, run func(querier) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // fails after a commit
	if err := run(tx); err != nil {
		return err
	}
	return tx.Commit()
}
