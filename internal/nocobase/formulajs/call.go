package formulajs

import (
	"math"
	"slices"

	"github.com/tdewolff/parse/v2/js"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
)

type function struct {
	least, most int // arguments
	translate   func(t *translator, args []term) term
}

const many = math.MaxInt

// simple is a function that never refuses.
func simple(least, most int, translate func(args []term) term) function {
	return function{least, most, func(_ *translator, args []term) term { return translate(args) }}
}

// ofOne is a simple function of one argument.
func ofOne(translate func(term) term) function {
	return simple(1, 1, func(args []term) term { return translate(args[0]) })
}

// optional gives args[i], or a default if the call stops short of it.
func optional(args []term, i int, otherwise term) term {
	if i < len(args) {
		return args[i]
	}
	return otherwise
}

func lookup(name string) (function, bool) {
	for _, table := range []map[string]function{logicFunctions, numberFunctions, listFunctions, lookupFunctions, textFunctions, dateFunctions, globals} {
		if f, ok := table[name]; ok {
			return f, true
		}
	}
	return function{}, false
}

func (t *translator) call(n *js.CallExpr) term {
	name := t.globalName(n.X)
	callee, isMethod := n.X.(*js.DotExpr)
	switch f, translated := lookup(name); {
	case translated:
		return t.apply(name, f, t.spreadArguments(name, n.Args))
	case names[name] || name != "" && isMethod:
		return t.refuse("%.40s has no translation", name)
	case name != "":
		return t.broken("formula.js has no function %.40s", name)
	case !isMethod:
		return t.unsupported(n)
	}
	if failsOnNull[callee.Y.String()] && !callee.Optional && !inOptionalChain(callee.X) {
		return t.method(t.translate(callee.X), callee.Y.String(), n.Args)
	}
	receiver := t.receiver(callee.X, callee.Optional)
	if !receiver.May(terms.Nothing) {
		return t.method(receiver, callee.Y.String(), n.Args)
	}
	return terms.If(receiver.IsNull(), terms.Undefined, t.method(receiver.As(receiver.Without(terms.Nothing)), callee.Y.String(), n.Args))
}

func (t *translator) apply(name string, f function, args []term) term {
	if len(args) < f.least || len(args) > f.most {
		return t.refuse("%s has no translation with that many arguments", name)
	}
	return f.translate(t, args)
}

// testedArguments tells the arguments of which only the truth counts. There TRUE
// does what was meant, although it is a function.
var testedArguments = map[string]func(i int) bool{
	"IF":       func(i int) bool { return i == 0 },
	"IFS":      func(i int) bool { return i%2 == 0 },
	"TEXTJOIN": func(i int) bool { return i == 1 },
}

// spreadArguments allows ...list where a function opens lists anyway.
func (t *translator) spreadArguments(name string, args js.Args) []term {
	if isTest := testedArguments[name]; isTest != nil {
		args.List = slices.Clone(args.List)
		for i, arg := range args.List {
			if isTest(i) && t.globalName(arg.Value) == "TRUE" {
				args.List[i].Value = &js.LiteralExpr{TokenType: js.TrueToken}
			}
		}
	}
	if _, opens := listFunctions[name]; !opens && name != "Math.min" && name != "Math.max" {
		return t.arguments(args)
	}
	translated := make([]term, len(args.List))
	for i, arg := range args.List {
		if translated[i] = t.translate(arg.Value); arg.Rest {
			translated[i] = translated[i].As(translated[i].Only(terms.List))
		}
	}
	return translated
}

func (t *translator) arguments(args js.Args) []term {
	translated := make([]term, len(args.List))
	for i, arg := range args.List {
		if translated[i] = t.translate(arg.Value); arg.Rest {
			t.refuse("spreading a list into arguments has no translation here")
		}
	}
	return translated
}
