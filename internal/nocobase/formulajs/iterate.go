package formulajs

import (
	"slices"

	"github.com/tdewolff/parse/v2/js"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
)

// iterate translates the methods of lists that take a function.
func (t *translator) iterate(list term, name string, args []js.Arg) term {
	// Elements are taken not to be null, to spare every member that is read a test.
	item := terms.Name(list.Item(), "#")
	item.Trusted = true
	element := []term{item, terms.Name(terms.Whole, "#index")}
	test := func(shape terms.Shape, name string) term {
		return terms.Call(shape, name, list, t.callback(args[0].Value, element, terms.Truthy))
	}
	switch {
	case name == "sort" && len(args) == 0:
		return terms.Call(list.Only(terms.List), "sortBy", list, terms.ToString(item))
	case name == "reduce" && (len(args) == 1 || len(args) == 2):
		return t.reduce(list, element, args)
	case len(args) != 1:
	case name == "sort":
		return t.sort(list, item, args[0].Value)
	case name == "map":
		body := t.callback(args[0].Value, element, term.Plain)
		return terms.Call(terms.ListOf(body.Stored()), "map", list, body)
	case name == "flatMap":
		return flat(t.iterate(list, "map", args))
	case name == "filter":
		return test(list.Only(terms.List), name)
	case name == "some":
		return test(terms.Boolean, "any")
	case name == "every":
		return test(terms.Boolean, "all")
	case name == "find" || name == "findLast":
		return test(list.Item().With(terms.Missing), name)
	case name == "findIndex" || name == "findLastIndex":
		return test(terms.Whole.With(terms.Null), name).OrElse(terms.Literal(-1))
	}
	return t.refuse("the method %.40s has no translation", name)
}

// callback translates a function with the given arguments. finish must close its gaps.
func (t *translator) callback(expression js.IExpr, args []term, finish func(term) term) term {
	if name := t.globalName(expression); name == "Number" || name == "String" || name == "Boolean" {
		f, _ := lookup(name)
		return finish(f.translate(t, args[:1]))
	}
	params, body, ok := functionParts(expression)
	if !ok || len(params) > len(args) {
		return t.unsupported(expression)
	}
	names := make([]string, len(params))
	for i, param := range params {
		names[i] = t.names.New(string(param.Data))
		t.locals[param] = terms.Name(args[i].Shape, names[i])
	}
	result := finish(t.statements(body, true))
	for i, name := range slices.Backward(names) {
		result = terms.Let(name, args[i], result)
	}
	return result
}

// functionParts takes apart a function whose parameters are plain names.
func functionParts(expression js.IExpr) (names []*js.Var, body []js.IStmt, ok bool) {
	var params js.Params
	switch f := expression.(type) {
	case *js.ArrowFunc:
		params, body, ok = f.Params, f.Body.List, !f.Async
	case *js.FuncDecl:
		params, body, ok = f.Params, f.Body.List, !f.Async && !f.Generator
	}
	for _, param := range params.List {
		name, plain := param.Binding.(*js.Var)
		names, ok = append(names, name), ok && plain && param.Default == nil
	}
	return names, body, ok && params.Rest == nil
}

func (t *translator) reduce(list term, element []term, args []js.Arg) term {
	sofar := terms.Name(terms.Anything, "#acc")
	sofar.Trusted = true
	operands := []term{list, t.callback(args[0].Value, append([]term{sofar}, element...), term.Plain)}
	if len(args) == 2 {
		operands = append(operands, t.translate(args[1].Value).Plain())
	}
	return terms.Call(terms.Anything, "reduce", operands...)
}

// sort knows a comparison that subtracts the same thing of each element.
func (t *translator) sort(list, item term, comparison js.IExpr) term {
	params, body, ok := functionParts(comparison)
	if !ok || len(params) != 2 || len(body) != 1 {
		return t.unsupported(comparison)
	}
	returned, _ := body[0].(*js.ReturnStmt)
	if returned == nil {
		return t.unsupported(comparison)
	}
	difference, _ := returned.Value.(*js.BinaryExpr)
	if difference == nil || difference.Op != js.SubToken {
		return t.unsupported(comparison)
	}
	name := t.names.New("item")
	this, other := terms.Name(item.Shape, name), terms.Name(item.Shape, t.names.New("other"))
	side := func(expression js.IExpr, first, second term) term {
		t.locals[params[0]], t.locals[params[1]] = first, second
		return terms.ToNumber(t.translate(expression)).CloseWith(zero)
	}
	// The key must depend on one element alone.
	order, key := "asc", side(difference.X, this, other)
	if !key.Same(side(difference.X, this, this)) {
		order, key, this, other = "desc", side(difference.X, other, this), other, this
	}
	if !key.Same(side(difference.Y, other, this)) {
		return t.unsupported(comparison)
	}
	return terms.Call(list.Only(terms.List), "sortBy", list, terms.Let(name, item, key), terms.Literal(order))
}
