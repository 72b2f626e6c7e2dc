package data

import (
	"context"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/internal/sources"
)

func defineSQL(c connection) instructions.Instruction {
	return instructions.Define(describe(instructions.Description{
		Type:    "sql",
		Title:   "SQL",
		Summary: "Runs statements in one transaction, exactly once if they write, and gives the rows of the last.",
	}), statements{connection: c})
}

type statements struct {
	connection
	SQL       instructions.Literal `json:"sql" title:"SQL" widget:"sql" doc:"Statements, with :name for each value."`
	Params    map[string]any       `json:"params,omitempty" title:"Parameters" doc:"Values by name, which are bound and never pasted. A list may stand in IN (:name)."`
	WithCount bool                 `json:"withCount,omitzero" title:"With the count" doc:"Give {rows, count}, where count is how many rows the last statement gave or changed."`

	script *sources.Script
}

func (s *statements) Prepare(site instructions.Site) (err error) {
	if err := s.connection.Prepare(site); err != nil {
		return err
	}
	if err := requireConstant("sql", s.SQL, "write :name there, and the placeholder under params"); err != nil {
		return err
	}
	known := map[string]any{}
	if params := written(site.Node, "params"); params != nil {
		known, _ = params.(map[string]any) // nil if it is one placeholder
	}
	if s.script, err = sources.ParseScript(string(s.SQL), known); err != nil {
		return instructions.Invalid("sql", "%v", err)
	}
	return nil
}

func (s statements) DescribeResult() []instructions.Variable {
	if !s.WithCount {
		return nil
	}
	return []instructions.Variable{{Value: "rows", Label: "Rows"}, {Value: "count", Label: "Rows given or changed"}}
}

func (s statements) Work(ctx context.Context, call *instructions.Call) (instructions.Outcome, error) {
	result, err := s.perform(ctx, call,
		func(ctx context.Context, session *sources.Session) (any, error) {
			return session.Run(ctx, s.script, s.Params)
		},
		func(ctx context.Context, source *sources.Source) (any, error) {
			return source.Run(ctx, writeOf(call), s.script, s.Params)
		})
	if both, ok := result.(map[string]any); ok && !s.WithCount {
		result = both["rows"]
	}
	return resolve(result, err)
}
