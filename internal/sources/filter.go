package sources

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

// The operators that join conditions.
const (
	opAnd = "$and"
	opOr  = "$or"
	opNot = "$not"
)

// Filter is a condition on a table's rows. The zero Filter has no conditions.
type Filter struct {
	operator string
	// A group has parts, and a condition the rest.
	parts   []Filter
	column  string
	operand any
	path    nodes.Path
}

// ParseFilter reads a filter. Its columns, operators and groups come from the
// form in which its author wrote it, and only its operands from the form in
// which the placeholders are filled in, so that data cannot supply an operator.
// An operand that was written as a placeholder must have a value.
//
// The error is a nodes.Problems, with paths relative to the filter.
func ParseFilter(written, filled any) (Filter, error) {
	if written == nil {
		return Filter{}, nil
	}
	var p filterParser
	filter := p.object(written, filled, "")
	return filter, p.problems.Err()
}

type filterParser struct{ problems nodes.Problems }

func (p *filterParser) report(path nodes.Path, suggestion, format string, args ...any) {
	p.problems = append(p.problems, nodes.Problem{Path: path, Message: fmt.Sprintf(format, args...), Suggestion: suggestion})
}

const writeItOut = "write the columns and operators out, and use placeholders for the values alone"

func (p *filterParser) object(written, filled any, path nodes.Path) Filter {
	group := Filter{operator: opAnd}
	members, ok := written.(map[string]any)
	if !ok {
		p.report(path, writeItOut, "want an object of conditions, got %s", variables.Kind(written))
	}
	values, _ := filled.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		member, value, at := members[name], values[name], path.Field(name)
		switch {
		case strings.Contains(name, "<<") || strings.Contains(name, "{{"):
			p.report(at, writeItOut, "a name in a filter cannot be a placeholder")
		case name == opAnd || name == opOr:
			group.add(p.group(name, member, value, at))
		case name == opNot:
			negation := Filter{operator: opNot}
			negation.add(p.object(member, value, at))
			group.add(negation)
		case strings.HasPrefix(name, "$"):
			p.report(at, "write {column: {"+name+": value}}", "want a column, $and, $or or $not")
		default:
			p.conditions(&group, name, member, value, at)
		}
	}
	return group
}

func (p *filterParser) group(operator string, written, filled any, path nodes.Path) Filter {
	group := Filter{operator: operator}
	list, ok := written.([]any)
	if !ok {
		p.report(path, writeItOut, "want a list of conditions, got %s", variables.Kind(written))
	}
	values, _ := filled.([]any)
	for i, item := range list[:min(len(list), len(values))] {
		group.add(p.object(item, values[i], path.Index(i)))
	}
	return group
}

// add leaves out groups that have no conditions.
func (f *Filter) add(part Filter) {
	if !part.Empty() {
		f.parts = append(f.parts, part)
	}
}

func (p *filterParser) conditions(group *Filter, column string, written, filled any, path nodes.Path) {
	members, hasOperators := written.(map[string]any)
	if !hasOperators {
		group.add(p.condition(column, "$eq", written, filled, path))
		return
	}
	if len(members) == 0 {
		p.report(path, "give a value, or an operator such as $gt", "the column has no condition")
	}
	values, _ := filled.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if _, known := operators[name]; known {
			group.add(p.condition(column, name, members[name], values[name], path.Field(name)))
		} else {
			p.report(path.Field(name), nodes.Suggest(name, slices.Sorted(maps.Keys(operators))), "unknown operator %.200s", name)
		}
	}
}

func (p *filterParser) condition(column, operator string, written, filled any, path nodes.Path) Filter {
	_, isList := written.([]any)
	switch equality := operator == "$eq" || operator == "$ne"; {
	case equality && written == nil:
		operator, filled = "$isNull", operator == "$eq"
	case isList && operator == "$eq":
		operator = "$in"
	case isList && operator == "$ne":
		operator = "$notIn"
	}
	p.requireValue(written, filled, path)
	return Filter{operator: operator, column: column, operand: filled, path: path}
}

func (p *filterParser) requireValue(written, filled any, path nodes.Path) {
	list, _ := filled.([]any)
	switch {
	case filled == nil && written != nil:
		p.report(path, "", "%s has no value, so the filter cannot be applied", variables.Text(written))
	case filled == nil || slices.Contains(list, nil):
		p.report(path, "to test for null, use $isNull", "a value is null or missing, so the filter cannot be applied")
	}
}

// Empty reports whether the filter has no conditions.
func (f Filter) Empty() bool { return len(f.parts) == 0 && f.path == "" }

func (f Filter) columns(names []string) []string {
	if f.path != "" {
		return append(names, f.column)
	}
	for _, part := range f.parts {
		names = part.columns(names)
	}
	return names
}

// reach says which rows a condition matches, as far as its operands alone tell.
type reach int

const (
	someRows reach = iota
	everyRow
	noRow
)

func (r reach) negated() reach { return [...]reach{someRows, noRow, everyRow}[r] }

func (f Filter) reach() reach {
	switch f.operator {
	case opNot:
		return f.parts[0].reach().negated()
	case opAnd, opOr, "":
		decisive := noRow
		if f.operator == opOr {
			decisive = everyRow
		}
		result := decisive.negated()
		for _, part := range f.parts {
			if r := part.reach(); r == decisive {
				return r
			} else if r == someRows {
				result = someRows
			}
		}
		return result
	}
	return operators[f.operator].reach(f.operand)
}

// ErrEmptyFilter refuses a change to all of a table's rows.
var ErrEmptyFilter = errors.New("the filter has no conditions, so it would match every row; to change them all, use a sql node")

func (f Filter) requireNarrow() error {
	switch {
	case f.Empty():
		return ErrEmptyFilter
	case f.reach() == everyRow:
		return errors.New("an empty text or list leaves the filter matching every row; to change them all, use a sql node")
	}
	return nil
}

// where gives the WHERE clause, if there is one, with a space before it.
func (f Filter) where(b *builder, table *Table) (string, error) {
	if f.Empty() {
		return "", nil
	}
	condition, err := f.render(b, table)
	return " WHERE " + condition, err
}

func (f Filter) render(b *builder, table *Table) (string, error) {
	if f.path != "" {
		column, op := table.Column(f.column), operators[f.operator]
		text, err := op.render(&condition{b, column, table.sql + "." + b.quote(column.Name), op.negated}, f.operand)
		if err != nil {
			return "", fmt.Errorf("%s: %w", nodes.Path("filter").Join(f.path), err)
		}
		return "(" + text + ")", nil
	}
	parts := make([]string, len(f.parts))
	for i, part := range f.parts {
		var err error
		if parts[i], err = part.render(b, table); err != nil {
			return "", err
		}
	}
	switch f.operator {
	case opNot:
		return "(NOT " + parts[0] + ")", nil
	case opOr:
		return anyOf(parts), nil
	}
	return "(" + strings.Join(parts, " AND ") + ")", nil
}

func anyOf(conditions []string) string {
	if len(conditions) == 0 {
		return "(1 = 0)"
	}
	return "(" + strings.Join(conditions, " OR ") + ")"
}
