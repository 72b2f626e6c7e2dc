package nocobase

import (
	"errors"
	"fmt"
	"strings"

	"github.com/trellis-workflow/trellis/internal/nocobase/formulajs"
	"github.com/trellis-workflow/trellis/internal/nocobase/mathjs"
	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
)

// languages holds NocoBase's engines for expressions.
var languages = map[string]terms.Language{
	"math.js":    mathjs.Translate,
	"formula.js": formulajs.Translate,
	"string":     translateString,
}

// expression translates one in a language. An unknown language gives null.
func (c *converter) expression(engine, source string, variables terms.Variables) terms.Term {
	language, known := languages[engine]
	if !known || source == "" {
		return terms.Nil
	}
	value, err := language(source, variables)
	if broken, ok := errors.AsType[terms.Broken](err); ok {
		return c.broken(fmt.Sprintf("the expression is not valid %s: %s", engine, broken))
	}
	if err != nil {
		c.refuse("%v", err)
		return terms.Nil
	}
	return value.Result()
}

// broken is a term that fails where NocoBase does.
func (c *converter) broken(reason string) terms.Term {
	c.NoteBroken(reason)
	return terms.Fail(reason)
}

// translateString is the language in which placeholders are only filled in.
func translateString(source string, variables terms.Variables) (terms.Term, error) {
	source = strings.TrimSpace(source)
	var parts []terms.Term
	from := 0
	for _, at := range terms.Placeholder.FindAllStringSubmatchIndex(source, -1) {
		parts, from = append(parts, terms.Literal(source[from:at[0]]), terms.ToText(variables.Read(source[at[2]:at[3]]))), at[1]
	}
	return terms.Concat(append(parts, terms.Literal(source[from:]))...), nil
}

// test translates a condition's settings, which name a language or hold a basic
// calculation. Its value need not be a boolean.
func (c *converter) test(config object) terms.Term {
	if engine := config.text("engine"); languages[engine] != nil {
		return c.expression(engine, config.text("expression"), c)
	}
	return c.basic(config.object("calculation"))
}
