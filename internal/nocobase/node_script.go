package nocobase

import (
	"regexp"
	"strings"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
	"github.com/trellis-workflow/trellis/nodes"
)

var (
	namesArgs    = regexp.MustCompile(`\bargs\b`)
	loadsModules = regexp.MustCompile(`\brequire\s*\(`)
)

func convertScript(c *converter, n *node) []nodes.Node {
	var args object
	for _, argument := range c.entries(n.config, "arguments") {
		if argument.is("name") {
			args.set(argument.text("name"), argument.or("value", nil))
		}
	}
	code := n.config.text("content")
	if loadsModules.MatchString(code) {
		c.warn("scripts cannot load modules, so require fails")
	}
	if n.config.is("continue") {
		code = "try {\n" + code + "\n} catch (error) {\n  return String(error);\n}"
		if n.config.number("timeout") > 0 {
			c.warn("the workflow no longer goes on after the script has run out of time")
		}
	}
	if namesArgs.MatchString(code) { // The script's own args must not meet Trellis's.
		code = "return (async (args) => {{\n" + code + "\n}})(args.args);"
	}

	config := object{{"code", code}}
	if args != nil {
		// A missing argument must still be declared.
		names := make([]string, len(args))
		for i, argument := range args {
			names[i], _ = terms.Literal(argument.name).Code()
		}
		globals := "for (const name of [" + strings.Join(names, ", ") + "]) globalThis[name] = args[name];\n"
		config = object{{"code", globals + code}, {"args", c.filled(args)}}
	}
	script := emit(n, "script", config)
	script.Timeout = milliseconds(n.config.number("timeout"))
	c.failsIfInvalid[n.key] = !n.config.is("continue")
	return []nodes.Node{script}
}
