// Package data holds the node types that read and write data sources.
//
// Run checks a node's config and stores it, filled in, with the job. Work goes by
// that alone, so a repeat asks the source for the same, under the same key.
package data

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/internal/sources"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

// All gives the node types.
func All(pool *sources.Pool) []instructions.Instruction {
	c := connection{pool: pool}
	t := target{connection: c}
	return []instructions.Instruction{
		defineQuery(t), defineAggregate(t), defineCreate(t), defineUpdate(t), defineDestroy(t), defineSQL(c), defineTransaction(c),
	}
}

func describe(description instructions.Description) instructions.Description {
	description.Group, description.Pure, description.Transactional = instructions.GroupData, true, true
	return description
}

// connection is the config that all of the types share.
type connection struct {
	Source instructions.Literal `json:"source" title:"Data source" widget:"source" doc:"The name of a data source."`

	pool *sources.Pool
	// caught is set inside a transaction that may go on after this node has failed.
	caught bool
}

func (c *connection) Prepare(site instructions.Site) error {
	if err := requireConstant("source", c.Source, "write the name out"); err != nil {
		return err
	}
	for depth, enclosure := range slices.Backward(site.Enclosing) {
		if enclosure.Node.Type != transactionType {
			continue
		}
		if source := written(enclosure.Node, "source"); source != string(c.Source) {
			return instructions.Invalid("source", "the transaction %s is on %s, and cannot reach another source", enclosure.Node.Key, variables.Text(source))
		}
		c.caught = depth < len(site.Enclosing)-1
		break
	}
	return nil
}

func (connection) Run(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	if len(call.Bound) == 0 {
		return instructions.Work(nil), nil
	}
	return instructions.Work(call.Bound), nil
}

// sessionKey finds the session of the enclosing transaction in a context.
type sessionKey struct{}

type operation func(context.Context, *sources.Session) (any, error)

// defaultTimeout applies to a node that has none. It outlasts the locks of a
// server that has gone silent, which a repeat of its write must wait for.
const defaultTimeout = 5 * time.Minute

var errTimedOut = errors.New("the source took more than 5 minutes; give the node a timeout to allow more")

// join runs an operation in the enclosing transaction, if there is one.
func (c connection) join(ctx context.Context, run operation) (result any, joined bool, err error) {
	session, joined := ctx.Value(sessionKey{}).(*sources.Session)
	switch {
	case !joined:
	case c.caught:
		err = session.Guard(ctx, func() (err error) {
			result, err = run(ctx, session)
			return err
		})
	default:
		result, err = run(ctx, session)
	}
	return result, joined, err
}

func (c connection) read(ctx context.Context, call *instructions.Call, run operation) (any, error) {
	return c.perform(ctx, call, run, func(ctx context.Context, source *sources.Source) (any, error) { return run(ctx, source.Session()) })
}

func (c connection) write(ctx context.Context, call *instructions.Call, run operation) (any, error) {
	return c.writeAt(ctx, call, sql.LevelDefault, run)
}

func (c connection) writeAt(ctx context.Context, call *instructions.Call, isolation sql.IsolationLevel, run operation) (any, error) {
	return c.perform(ctx, call, run, func(ctx context.Context, source *sources.Source) (any, error) {
		write := writeOf(call)
		write.Isolation = isolation
		return source.Once(ctx, write, func(session *sources.Session) (any, error) { return run(ctx, session) })
	})
}

// perform does one thing inside a transaction, whose time limit then holds, and another outside.
func (c connection) perform(ctx context.Context, call *instructions.Call, inside operation, alone func(context.Context, *sources.Source) (any, error)) (any, error) {
	result, joined, err := c.join(ctx, inside)
	if joined {
		return result, err
	}
	limited, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if call.Node.Timeout == 0 {
		defer c.pool.Clock().AfterFunc(defaultTimeout, func() { cancel(errTimedOut) }).Stop()
	}
	err = c.pool.Use(limited, string(c.Source), func(source *sources.Source) (err error) {
		result, err = alone(limited, source)
		return err
	})
	if err != nil && errors.Is(context.Cause(limited), errTimedOut) && !errors.Is(err, sources.ErrUnknown) {
		err = fmt.Errorf("%w: %w", errTimedOut, context.DeadlineExceeded)
	}
	return result, err
}

func writeOf(call *instructions.Call) sources.Write {
	return sources.Write{Key: call.IdempotencyKey(), Execution: call.ExecutionID(), Chain: call.Chain}
}

func resolve(result any, err error) (instructions.Outcome, error) {
	if err != nil {
		return instructions.Outcome{}, err
	}
	return instructions.Resolve(result), nil
}

// target is the config of the types that name a table.
type target struct {
	connection
	Table instructions.Literal `json:"table" title:"Table" widget:"table" doc:"A table or a view. On PostgreSQL it may be schema.table."`
}

func (t *target) Prepare(site instructions.Site) error {
	if err := t.connection.Prepare(site); err != nil {
		return err
	}
	return requireConstant("table", t.Table, "write the name out")
}

// selection is the config of the types that choose rows.
type selection struct {
	target
	Filter map[string]any `json:"filter,omitempty" title:"Filter" widget:"filter" doc:"Conditions by column, such as {status: open, total: {$gt: 100}}. Only the values may be placeholders."`

	// written is the filter before it is filled in.
	written any
}

func (s *selection) Prepare(site instructions.Site) error {
	if err := s.target.Prepare(site); err != nil {
		return err
	}
	s.written = written(site.Node, "filter")
	_, err := s.parse(s.written)
	return err
}

// prepareNarrow is Prepare for the types that must not choose every row.
func (s *selection) prepareNarrow(site instructions.Site) error {
	if err := s.Prepare(site); err != nil {
		return err
	}
	if filter, _ := s.parse(s.written); filter.Empty() {
		return instructions.Invalid("filter", "%v", sources.ErrEmptyFilter)
	}
	return nil
}

func (s *selection) parse(filled any) (sources.Filter, error) {
	filter, err := sources.ParseFilter(s.written, filled)
	return filter, instructions.ProblemsOf(err).Under(instructions.ConfigPath.Field("filter")).Err()
}

// written gives a config field as its author wrote it.
func written(node *nodes.Node, field string) any {
	config, _ := variables.Decode(node.Config) // what is wrong with it is reported in its own place
	fields, _ := config.(map[string]any)
	return fields[field]
}

func requireConstant(field string, text instructions.Literal, mend string) error {
	if text == "" {
		return instructions.Invalid(field, "must not be empty")
	}
	if template, err := variables.CompileTemplate(string(text)); err == nil {
		if _, constant := template.Constant(); !constant {
			return instructions.Invalid(field, "takes no placeholders; %s", mend)
		}
	}
	return nil
}
