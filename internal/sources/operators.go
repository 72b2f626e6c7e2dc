package sources

import (
	"errors"
	"fmt"
	"strings"

	"github.com/trellis-workflow/trellis/variables"
)

// operator is one way to test a column.
type operator struct {
	render  func(c *condition, operand any) (string, error)
	negated bool
	// unnegated gives the reach of the operator's positive form. Nil means someRows.
	unnegated func(operand any) reach
}

func (o operator) reach(operand any) reach {
	switch {
	case o.unnegated == nil:
		return someRows
	case o.negated:
		return o.unnegated(operand).negated()
	}
	return o.unnegated(operand)
}

func (o operator) opposite() operator {
	o.negated = true
	return o
}

var operators = func() map[string]operator {
	in, between := operator{render: (*condition).isIn, unnegated: listReach}, operator{render: (*condition).between}
	includes, starts, ends := textOperator("%", "%"), textOperator("", "%"), textOperator("%", "")
	like, iLike := patternOperator(false), patternOperator(true)
	empty, truly, null := switched((*condition).empty), switched((*condition).truly), switched((*condition).null)
	match, anyOf := operator{render: (*condition).match}, operator{render: (*condition).anyOf, unnegated: listReach}
	dateOn, before, after := dateOperator(period.holds), dateOperator(period.before), dateOperator(period.after)
	return map[string]operator{
		"$eq": comparison("="), "$ne": comparison("<>").opposite(),
		"$gt": comparison(">"), "$gte": comparison(">="), "$lt": comparison("<"), "$lte": comparison("<="),
		"$in": in, "$notIn": in.opposite(), "$between": between, "$notBetween": between.opposite(),
		"$empty": empty, "$notEmpty": empty.opposite(), "$isNull": null, "$notNull": null.opposite(),
		"$includes": includes, "$notIncludes": includes.opposite(), "$startsWith": starts, "$notStartsWith": starts.opposite(),
		"$endsWith": ends, "$notEndsWith": ends.opposite(), "$endWith": ends, "$notEndWith": ends.opposite(),
		"$like": like, "$notLike": like.opposite(), "$iLike": iLike, "$notILike": iLike.opposite(),
		"$dateOn": dateOn, "$dateNotOn": dateOn.opposite(), "$dateBetween": dateOn,
		"$dateBefore": before, "$dateNotBefore": before.opposite(), "$dateAfter": after, "$dateNotAfter": after.opposite(),
		"$isTruly": truly, "$isFalsy": truly.opposite(),
		"$match": match, "$notMatch": match.opposite(), "$anyOf": anyOf, "$noneOf": anyOf.opposite(),
		"$arrayEmpty": empty, "$arrayNotEmpty": empty.opposite(),
	}
}()

// condition is a test of one column, as it is being written.
type condition struct {
	*builder
	column *Column
	// name is the column in SQL.
	name    string
	negated bool
}

// compared gives the column in the form in which it is compared.
func (c *condition) compared() string {
	if c.column.temporal() {
		return c.moment(c.name)
	}
	return c.name
}

func (c *condition) encode(operand any) (any, error) {
	if c.column.structured() {
		return nil, fmt.Errorf("column %s holds JSON or lists; test it with $match, $anyOf or $empty", c.column.Name)
	}
	if _, ok := operand.([]any); ok {
		return nil, errors.New("want one value, got a list; to match any of several, use $in")
	}
	if isStructure(operand) {
		return nil, want("one value", operand)
	}
	return c.column.encode(c.dialect, operand)
}

func (c *condition) operand(operand any) (string, error) {
	encoded, err := c.encode(operand)
	if c.column.temporal() {
		return c.moment(c.value(encoded)), err
	}
	return c.value(encoded), err
}

// orNull makes a negated test hold for null too.
func (c *condition) orNull(test string) string {
	if c.negated {
		return test + " OR " + c.name + " IS NULL"
	}
	return test
}

func comparison(sign string) operator {
	return operator{render: func(c *condition, operand any) (string, error) {
		value, err := c.operand(operand)
		return c.orNull(c.compared() + " " + sign + " " + value), err
	}}
}

func listOf(operand any) []any {
	if list, ok := operand.([]any); ok {
		return list
	}
	return []any{operand}
}

func listReach(operand any) reach {
	if len(listOf(operand)) == 0 {
		return noRow
	}
	return someRows
}

// forEach writes a test for each value of an operand that may be a list.
func forEach[T any](operand any, write func(any) (T, error)) ([]T, error) {
	values := listOf(operand)
	if len(values) > maxRows {
		return nil, fmt.Errorf("a list may have at most %d values", maxRows)
	}
	written := make([]T, len(values))
	for i, value := range values {
		var err error
		if written[i], err = write(value); err != nil {
			return nil, err
		}
	}
	return written, nil
}

func (c *condition) isIn(operand any) (string, error) {
	if c.column.temporal() && listReach(operand) != noRow {
		moments, err := forEach(operand, c.operand)
		return c.orNull(c.compared() + " " + not(c.negated) + "IN (" + strings.Join(moments, ", ") + ")"), err
	}
	values, err := forEach(operand, c.encode)
	return c.orNull(c.name + " " + c.in(c.builder, c.negated, values)), err
}

func (c *condition) between(operand any) (string, error) {
	ends, err := forEach(operand, c.operand)
	if err != nil {
		return "", err
	}
	if len(ends) != 2 {
		return "", errors.New("want a list of two values")
	}
	return c.compared() + " " + not(c.negated) + "BETWEEN " + ends[0] + " AND " + ends[1], nil
}

// switched makes an operator whose operand is true, or false for the opposite.
// The test itself must never be null.
func switched(test func(*condition) string) operator {
	return operator{render: func(c *condition, operand any) (string, error) {
		on, err := encodeBoolean(operand)
		if _, ok := on.(bool); err != nil || !ok {
			return "", want("true or false", operand)
		}
		return not(c.negated == on) + "(" + test(c) + ")", nil
	}}
}

func (c *condition) null() string  { return c.name + " IS NULL" }
func (c *condition) truly() string { return c.name + " IS TRUE" }

func (c *condition) empty() string {
	switch {
	case c.column.structured():
		return c.null() + " OR " + c.holdsAll("'[]'", c.asJSON(c.name))
	case c.column.sort == sortText || c.column.sort == sortAny:
		return c.null() + " OR " + c.name + " = ''"
	}
	return c.null()
}

var patternEscaper = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

func textOperator(before, after string) operator {
	return matching(true, func(text string) string { return before + patternEscaper.Replace(text) + after })
}

func patternOperator(foldCase bool) operator {
	return matching(foldCase, func(text string) string { return text })
}

// matching makes an operator that holds if the column is like the pattern for any of its texts.
func matching(foldCase bool, pattern func(string) string) operator {
	return operator{
		render: func(c *condition, operand any) (string, error) {
			tests, err := forEach(operand, func(text any) (string, error) {
				if isStructure(text) {
					return "", want("text", text)
				}
				return c.like(c.name, c.value(pattern(variables.Text(text))), foldCase), nil
			})
			return not(c.negated) + anyOf(tests), err
		},
		unnegated: func(operand any) reach {
			for _, text := range listOf(operand) {
				if written := pattern(variables.Text(text)); written != "" && strings.Trim(written, "%") == "" {
					return everyRow
				}
			}
			return listReach(operand)
		},
	}
}

func (c *condition) match(operand any) (string, error) {
	list, column := variables.Text(listOf(operand)), c.asJSON(c.name)
	same := c.holdsAll(column, c.value(list)) + " AND " + c.holdsAll(c.value(list), column)
	return c.name + " IS NOT NULL AND " + not(c.negated) + "(" + same + ")", nil
}

func (c *condition) anyOf(operand any) (string, error) {
	tests, err := forEach(operand, func(element any) (string, error) {
		return c.holdsAll(c.asJSON(c.name), c.value(variables.Text([]any{element}))), nil
	})
	return c.orNull(not(c.negated) + anyOf(tests)), err
}
