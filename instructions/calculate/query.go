package calculate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/instructions/calculate/internal/query"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

// queryTimeout is the longest that a query may run. A node's timeout can only shorten it.
const queryTimeout = 5 * time.Second

// JSONQuery is the node type that runs a JMESPath, JSONPath or JSONata query.
func JSONQuery() instructions.Instruction {
	return instructions.Define(instructions.Description{
		Type:  "json-query",
		Title: "JSON query",
		Summary: "Selects and reshapes data with JMESPath, JSONPath or JSONata. Its result is what the query gives. " +
			"A query may take 5 seconds and 256 MiB, and meets an object's members in the order of their names.",
		Group: instructions.GroupCalculation,
		Pure:  true,
	}, jsonQuery{Engine: query.JMESPath, compiler: query.NewCompiler()})
}

type jsonQuery struct {
	Source      instructions.Template `json:"source" title:"Source" doc:"The value to query, such as <<jobsMapByNodeKey.fetch.body>>. Text is not parsed; use <<fromJSON(input.text)>> for that."`
	Engine      instructions.Literal  `json:"engine" title:"Language" enum:"jmespath,jsonpath,jsonata" doc:"jmespath also has arithmetic, let, group_by, items, from_items, lower, upper and compare. jsonpath is that of RFC 9535, and gives a list of matches; its filters also have compare and looseEqual, as expressions do. jsonata can do the most, but beyond names and simple filters it is far slower, and suits thousands of items rather than millions. It computes in floats: it passes on integers beyond 2^53, and fails rather than compute with them."`
	Expression  instructions.Literal  `json:"expression" title:"Query" widget:"textarea" doc:"It has no placeholders: pass data as variables. For example lines[?price > $least].sku in JMESPath, $.lines[?@.price > var('least')].sku in JSONPath, or lines[price > $least].sku in JSONata."`
	Variables   instructions.Template `json:"variables,omitzero" title:"Variables" doc:"Values by name, such as {least: <<input.least>>}. JMESPath and JSONata read one as $least, and JSONPath as var('least')."`
	Unwrap      bool                  `json:"unwrap,omitzero" title:"Unwrap a single match" doc:"For JSONPath: give a single match without its list, and null for none."`
	NullIfEmpty bool                  `json:"nullIfEmpty,omitzero" title:"Null for no match" doc:"For JSONPath: give null for no match, and otherwise the list."`
	Fields      []queryField          `json:"fields,omitzero" title:"Fields" doc:"Reduces the resulting object, or each item of a list, to these fields. For example: [{path: sku, as: code}, {path: tags.0}]"`
	OmitMissing bool                  `json:"omitMissing,omitzero" title:"Leave out what is missing" doc:"Leave a field out where there is nothing at its path, instead of giving null."`

	compiler  *query.Compiler
	query     query.Query
	selection selection
}

type queryField struct {
	Path instructions.Template `json:"path" title:"Path" doc:"Dotted text such as address.city, or a list of segments. Digits index a list."`
	As   instructions.Literal  `json:"as,omitzero" title:"Name" doc:"The field's name in the result. By default it is the path, with underscores for its dots."`
}

func (q *jsonQuery) Prepare(instructions.Site) error {
	problems := checkConstant("variables", q.Variables, asObject)
	report := func(at nodes.Path, err error) { problems = append(problems, instructions.ProblemsOf(err).Under(at)...) }

	var err error
	if holdsPlaceholder(string(q.Expression)) {
		err = errors.New("a query has no placeholders, so that data cannot change it; pass the value in variables")
	} else {
		q.query, err = q.compiler.Compile(string(q.Engine), string(q.Expression))
	}
	report("expression", err)
	if (q.Unwrap || q.NullIfEmpty) && q.Engine != query.JSONPath {
		report("engine", errors.New("unwrap and nullIfEmpty are only for jsonpath"))
	}
	for i, field := range q.Fields {
		at := nodes.Path("fields").Index(i)
		p, err := parsePath(field.Path)
		if report(at.Field("path"), err); err == nil {
			report(at, q.selection.add(cmp.Or(string(field.As), strings.Join(p.segments, "_")), p))
		}
	}
	return problems.Under(instructions.ConfigPath).Err()
}

// holdsPlaceholder finds what, inside a query's quotes, would match nothing in silence.
func holdsPlaceholder(text string) bool {
	template, err := variables.CompileTemplate(text)
	return err == nil && len(template.References()) > 0
}

func (q jsonQuery) DescribeResult() []instructions.Variable { return q.selection.describe() }

func (q jsonQuery) Run(ctx context.Context, call *instructions.Call) (instructions.Outcome, error) {
	source, err := fill(call.Scope, "source", q.Source, asAny)
	if err != nil {
		return instructions.Outcome{}, err
	}
	given, err := fill(call.Scope, "variables", q.Variables, asObject)
	if err != nil {
		return instructions.Outcome{}, err
	}
	limit := min(cmp.Or(time.Duration(call.Node.Timeout), queryTimeout), queryTimeout)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	result, err := q.query.Run(ctx, source, given)
	if err == nil {
		result, err = q.reduce(ctx, q.unwrapped(result))
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("the query ran for more than %s: %w", limit, err)
	}
	return instructions.Resolve(result), err
}

func (q *jsonQuery) unwrapped(result any) any {
	switch matches, isList := result.([]any); {
	case !isList || q.Engine != query.JSONPath:
	case len(matches) == 0 && (q.Unwrap || q.NullIfEmpty):
		return nil
	case len(matches) == 1 && q.Unwrap:
		return matches[0]
	}
	return result
}

// reduce keeps the fields of an object, or of each item of a list.
func (q *jsonQuery) reduce(ctx context.Context, result any) (any, error) {
	if len(q.Fields) == 0 {
		return result, nil
	}
	switch result := result.(type) {
	case map[string]any:
		return q.selection.from(result, q.OmitMissing)
	case []any:
		if len(result)*len(q.Fields) > maxFields {
			return nil, fmt.Errorf("fields: the result would be larger than %d MiB", variables.MaxSize>>20)
		}
		reduced := make([]any, len(result))
		for i, item := range result {
			object, err := q.selection.from(item, q.OmitMissing)
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return nil, fmt.Errorf("fields: %w", err)
			}
			reduced[i] = object
		}
		return reduced, nil
	}
	return result, nil
}

// maxFields is more fields than a value has room for.
const maxFields = variables.MaxSize / len(`"a":0,`)
