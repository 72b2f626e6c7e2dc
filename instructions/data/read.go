package data

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/internal/sources"
)

// maxRows is the greatest limit, as its tag says.
const maxRows = 10_000

func defineQuery(t target) instructions.Instruction {
	return instructions.Define(describe(instructions.Description{
		Type:    "query",
		Title:   "Query rows",
		Summary: "Gives the first row that matches, or null. With multiple it gives {rows, truncated}.",
	}), query{selection: selection{target: t}})
}

type query struct {
	selection
	Columns     []string `json:"columns,omitempty" title:"Columns" widget:"columns" doc:"The columns to read. By default, all."`
	Sort        []string `json:"sort,omitempty" title:"Sort" doc:"Columns to sort by, with - before one for descending order. The primary key breaks ties."`
	Multiple    bool     `json:"multiple,omitzero" title:"Several rows" doc:"Give {rows, truncated}, where truncated says that more rows match than the limit."`
	Limit       int      `json:"limit,omitzero" title:"Limit" minimum:"1" maximum:"10000" doc:"With multiple, the most rows to give. Without it the job gives all, and fails if more than 10,000 match."`
	Offset      int      `json:"offset,omitzero" title:"Offset" minimum:"0" doc:"How many rows to pass over."`
	FailOnEmpty bool     `json:"failOnEmpty,omitzero" title:"Fail if nothing matches" doc:"Fail the job if no row matches."`
}

func (q *query) Prepare(site instructions.Site) error {
	if written(site.Node, "limit") != nil && written(site.Node, "multiple") == nil {
		return instructions.Invalid("limit", "applies only with multiple: true")
	}
	return q.selection.Prepare(site)
}

func (q query) DescribeResult() (result []instructions.Variable) {
	for _, column := range q.Columns {
		result = append(result, instructions.Variable{Value: column, Label: column})
	}
	if !q.Multiple {
		return result
	}
	return []instructions.Variable{{Value: "rows", Label: "Rows", Children: result}, {Value: "truncated", Label: "Whether more rows match"}}
}

func (q query) Work(ctx context.Context, call *instructions.Call) (instructions.Outcome, error) {
	filter, err := q.parse(q.Filter)
	if err != nil {
		return instructions.Outcome{}, err
	}
	asked := sources.Query{Table: string(q.Table), Columns: q.Columns, Filter: filter, Limit: 1, Offset: q.Offset}
	if q.Multiple {
		asked.Limit = cmp.Or(q.Limit, maxRows)
	}
	for _, term := range q.Sort {
		column, descending := strings.CutPrefix(term, "-")
		asked.Sort = append(asked.Sort, sources.Order{Column: column, Descending: descending})
	}
	var rows []any
	result, err := q.read(ctx, call, func(ctx context.Context, session *sources.Session) (_ any, err error) {
		var more bool
		switch rows, more, err = session.Select(ctx, asked); {
		case q.Multiple && more && q.Limit == 0 && err == nil:
			return nil, fmt.Errorf("more than %d rows match; narrow the filter, or set limit to take only the first", maxRows)
		case q.Multiple:
			if more {
				call.Logf("more rows match than the limit of %d", q.Limit)
			}
			return map[string]any{"rows": rows, "truncated": more}, err
		case len(rows) > 0:
			return rows[0], err
		}
		return nil, err
	})
	if err == nil && len(rows) == 0 && q.FailOnEmpty {
		return instructions.Fail("no row of %s matches", q.Table).WithResult(result), nil
	}
	return resolve(result, err)
}

func defineAggregate(t target) instructions.Instruction {
	return instructions.Define(describe(instructions.Description{
		Type:    "aggregate",
		Title:   "Aggregate",
		Summary: "Counts the rows that match, or gives a column's sum, average, least or greatest value. With no rows a count or a sum is 0, and the others are null.",
	}), aggregate{selection: selection{target: t}, Function: "count"})
}

type aggregate struct {
	selection
	Function instructions.Literal `json:"function" title:"Function" enum:"count,sum,avg,min,max" doc:"What to work out."`
	Column   string               `json:"column,omitzero" title:"Column" widget:"column" doc:"The column, whose nulls are left out. A count needs none."`
	Distinct bool                 `json:"distinct,omitzero" title:"Distinct" doc:"Take each of the column's values once."`
}

func (a *aggregate) Prepare(site instructions.Site) error {
	if written(site.Node, "column") == nil && (a.Function != "count" || a.Distinct) {
		return instructions.Invalid("column", "is required, except to count rows")
	}
	return a.selection.Prepare(site)
}

func (a aggregate) Work(ctx context.Context, call *instructions.Call) (instructions.Outcome, error) {
	filter, err := a.parse(a.Filter)
	if err != nil {
		return instructions.Outcome{}, err
	}
	return resolve(a.read(ctx, call, func(ctx context.Context, session *sources.Session) (any, error) {
		return session.Aggregate(ctx, sources.Aggregation{Table: string(a.Table), Function: string(a.Function), Column: a.Column, Distinct: a.Distinct, Filter: filter})
	}))
}
