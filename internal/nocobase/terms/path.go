package terms

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// origin is where a path leads from.
type origin struct {
	base  Term
	steps []string
	// alias is a name for the value, unique in its expression, or empty.
	alias string
}

var plainStep = regexp.MustCompile(`^\w+$`)

// Path reads the steps from t. If the shape allows Missing, [Term.Present] tests for it.
func (t Term) Path(shape Shape, steps ...string) Term {
	var code strings.Builder
	code.WriteString(t.operand(primary))
	for _, step := range steps {
		if plainStep.MatchString(step) {
			code.WriteString("." + step)
		} else {
			code.WriteString("[" + quote(step) + "]")
		}
	}
	path := compose(shape, primary, code.String(), t)
	if !slices.ContainsFunc(steps, func(step string) bool { return strings.Contains(step, ".") }) {
		path.origin = &origin{base: t, steps: steps}
	}
	return path
}

// Origin gives what a path starts from, and its steps with dots between them.
func (t Term) Origin() (base Term, path string, ok bool) {
	if t.origin == nil || len(t.origin.steps) == 0 {
		return Term{}, "", false
	}
	return t.origin.base, strings.Join(t.origin.steps, "."), true
}

// Present is true unless the value is missing. Only a path can tell that from null.
func (t Term) Present() Term {
	base, path, isPath := t.Origin()
	switch {
	case !t.May(Missing):
		return True
	case t.Is(Missing):
		return False
	case !t.May(Null) || !isPath:
		return Infix(t, "!=", Nil)
	}
	return Call(Boolean, "has", base, Literal(path))
}

// reserved holds the words that cannot name a variable.
var reserved = Words(`true false nil null not in and or let if else matches contains startsWith endsWith
	input context jobsMapByNodeKey scopes system env`)

// Names gives out the names of one expression's variables. The zero Names is ready.
type Names struct {
	uses    map[string]int
	aliases map[string]string // by the code of the path
}

// New gives an unused name that is like the hint.
func (n *Names) New(hint string) string {
	if !identifier.MatchString(hint) || reserved[hint] || len(hint) > 40 {
		hint = "value"
	}
	if n.uses == nil {
		n.uses = map[string]int{}
	}
	if n.uses[hint]++; n.uses[hint] > 1 {
		return n.New(hint + strconv.Itoa(n.uses[hint]))
	}
	return hint
}

// Alias lets a path from a root be converted once, under the name of its last step.
func (n *Names) Alias(path Term) Term {
	if path.origin == nil || len(path.origin.steps) == 0 {
		return path
	}
	if n.aliases == nil {
		n.aliases = map[string]string{}
	}
	if n.aliases[path.code] == "" {
		n.aliases[path.code] = n.New(path.origin.steps[len(path.origin.steps)-1])
	}
	path.origin = &origin{path.origin.base, path.origin.steps, n.aliases[path.code]}
	return path
}

// named gives a conversion of t, which must not fail, by a name if t has an alias.
func (t Term) named(converted Term) Term {
	if t.origin == nil || t.origin.alias == "" {
		return converted
	}
	name := Name(converted.Shape, t.origin.alias)
	name.lets = []binding{{name.code, converted.code}}
	return name
}
