package nocobase

import (
	"slices"
	"strings"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
	"github.com/trellis-workflow/trellis/variables"
)

// unknown is the shape of a path into data.
var unknown = terms.Anything.With(terms.Missing)

var jobResults = terms.Name(terms.Record, string(variables.Jobs))

// maxSteps is the most steps in a path.
const maxSteps = 100

// path reads from one of Trellis's roots, whose own shape is given.
func path(root variables.Root, shape terms.Shape, steps ...string) terms.Term {
	return follow(terms.Name(shape, string(root)), shape, nil, steps)
}

// follow reads from base: first the known steps, which lead to a value of the
// shape, and then the others.
func follow(base terms.Term, shape terms.Shape, known, steps []string) terms.Term {
	switch last := len(steps) - 1; {
	case len(steps) == 0:
		return base.Path(shape, known...)
	case !shape.May(terms.Container | terms.Text):
		return terms.Undefined
	case steps[last] == "length": // Text has a length too.
		owner := follow(base, shape, known, steps[:last])
		if owner.Is(terms.List | terms.Text) {
			return terms.Length(owner)
		}
		return terms.Call(unknown, "lengthOf", owner)
	}
	return base.Path(unknown, slices.Concat(known, steps)...)
}

// splitPath gives the steps of a path such as lines[0].sku.
func splitPath(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(".[]", r) })
}

// recordOf is an object with those of the names whose values are not missing.
func recordOf(names []string, read func(name string) terms.Term) terms.Term {
	members := make([]terms.Member, len(names))
	for i, name := range names {
		members[i] = terms.Member{Name: terms.Literal(name), Value: read(name)}
	}
	return terms.MapOfPresent(members...)
}

// Read translates one of NocoBase's paths. What it cannot lead to is missing.
func (c *converter) Read(text string) terms.Term {
	steps := strings.Split(strings.TrimPrefix(text, "ctx."), ".")
	if len(steps) > maxSteps {
		c.refuse("a path has more than %d steps", maxSteps)
		return terms.Undefined
	}
	return c.readRoot(steps[0], steps[1:])
}

func (c *converter) readRoot(root string, steps []string) terms.Term {
	switch {
	case root == "$context":
		return c.trigger.read(c, steps)
	case root == "$env":
		return path(variables.Env, terms.Record, steps...)
	case !slices.Contains([]string{"$jobsMapByNodeKey", "$scopes", "$system", "ctx"}, root):
		return terms.Undefined
	case len(steps) == 0:
		c.refuse("%s as a whole has no translation", root)
	case root == "$jobsMapByNodeKey":
		return c.readJob(c.byKey[steps[0]], steps[1:])
	case root == "$scopes":
		return c.readScope(steps[0], steps[1:])
	case root == "$system":
		return c.readSystem(steps[0], steps[1:])
	}
	return terms.Undefined
}

func (c *converter) readSystem(name string, steps []string) terms.Term {
	const epoch = 1605024000
	switch name {
	case "now":
		return terms.Name(terms.Record, string(variables.System)).Path(terms.Instant, name)
	case "epoch":
		return terms.Literal(epoch)
	case "dateRange":
		if len(steps) == 1 {
			return dateRange(steps[0])
		}
		fallthrough
	case "instanceId", "genSnowflakeId":
		c.refuse("$system.%s has no translation", name)
	}
	return terms.Undefined
}

func (c *converter) readJob(n *node, steps []string) terms.Term {
	if n == nil || c.earlier != nil && !c.earlier.converted(n) {
		return terms.Undefined
	}
	if c.read[n] = true; c.onRead != nil {
		c.onRead(n)
	}
	if read := c.types[n.kind].read; read != nil {
		return read(c, n, steps)
	}
	return c.result(n, steps)
}

// converted is false for a node that can never run, such as one in a branch that
// its opener does not have.
func (f *findings) converted(n *node) bool {
	_, found := f.results[n]
	return found
}

// result reads from a node's result as Trellis has it.
func (c *converter) result(n *node, steps []string) terms.Term {
	shape, settled := c.results[n]
	switch {
	case c.earlier == nil && (!settled || n.kind == variableType): // A variable may be assigned further on.
		shape = terms.Anything
	case c.earlier != nil && (!settled || c.earlier.assigned[n]):
		shape = c.earlier.results[n]
	}
	if !c.certain[n] || shape.Kinds == 0 {
		shape = shape.With(terms.Missing)
	}
	return follow(jobResults, shape, []string{n.key}, steps)
}

// readOwnResult is for the nodes whose result is NocoBase's own bookkeeping.
func readOwnResult(c *converter, n *node, steps []string) terms.Term {
	c.warn("it reads the result of the %s node %s, which has another form in Trellis", n.kind, n.key)
	return c.result(n, steps)
}

// NoteBroken implements [terms.Variables].
func (c *converter) NoteBroken(reason string) {
	c.warn("it fails when it is reached, as it does in NocoBase: %s", reason)
}

// NoteDifference implements [terms.Variables].
func (c *converter) NoteDifference(how string) { c.warn("%s", how) }
