package nocobase

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
	"github.com/trellis-workflow/trellis/nodes"
)

var (
	namesArgs    = regexp.MustCompile(`\bargs\b`)
	loadsModules = regexp.MustCompile(`\brequire\s*\(`)
	listsMembers = regexp.MustCompile(`\bObject\.(keys|values|entries)\b|\bJSON\.stringify\b|\bfor\s*\([\w\s]+\sin\s`)
	readsGlobals = regexp.MustCompile(`\b(globalThis|this|Function)\b`)
)

func convertScript(c *converter, n *node) []nodes.Node {
	var args object
	for _, argument := range c.entries(n.config, "arguments") {
		if argument.is("name") {
			args.set(argument.text("name"), argument.or("value", nil))
		}
	}
	code, continues := n.config.text("content"), n.config.is("continue")
	if loadsModules.MatchString(code) {
		c.warn("scripts cannot load modules, so require fails")
	}
	if listsMembers.MatchString(code) && slices.ContainsFunc(args, func(m member) bool { return c.value(m.value).May(terms.Container) }) {
		c.warn("an object among its arguments has its members in the order of their names, and not as they were written")
	}
	if namesArgs.MatchString(code) { // The script's own args must not meet Trellis's.
		code = "return (async (args) => {{\n" + code + "\n}})(args.args);"
	}
	config := object{{"code", code}}
	if args != nil {
		config = object{{"code", declare(args, code)}, {"args", c.filled(args)}}
	}

	if limit := milliseconds(n.config.number("timeout")); limit > 0 {
		config.set("timeLimit", limit.String())
	}
	if continues {
		config.set("catch", true)
	}
	c.failsIfInvalid[n.key] = !continues
	return []nodes.Node{emit(n, "script", config)}
}

// declare gives code the arguments by their names, which in NocoBase are globals.
// They become variables, unless the code could tell.
func declare(args object, code string) string {
	names, quoted := make([]string, len(args)), make([]string, len(args))
	for i, argument := range args {
		names[i] = argument.name
		quoted[i], _ = terms.Literal(argument.name).Code()
	}
	if !slices.ContainsFunc(names, func(name string) bool { return !js.AsIdentifierName([]byte(name)) }) && !readsGlobals.MatchString(code) {
		local := "let { " + strings.Join(names, ", ") + " } = args;\n" + code
		if _, err := js.Parse(parse.NewInputString("async function f(args) {"+local+"\n}"), js.Options{}); err == nil {
			return local
		}
	}
	return "for (const name of [" + strings.Join(quoted, ", ") + "]) globalThis[name] = args[name];\n" + code
}
