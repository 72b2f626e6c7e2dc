package nocobase

import (
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// ordering finds one between plain paths or literals, with what stands before it,
// and any sign that its second operand goes on. It passes over quoted text.
var ordering = func() *regexp.Regexp {
	quoted := `(?:` + quotedText.String() + `)`
	operand := `((?:[@$]|\$?\w+|` + quoted + `)(?:\.\w+|\[-?\d+\])*)`
	return regexp.MustCompile(`((?:\[\?|&&|\|\||\()\s*)` + operand + `\s*([<>]=?)\s*` + operand + `(\s*[(\[.])?|` + quoted)
}()

// standardJMESPath rewrites what NocoBase's library does beyond the standard.
func standardJMESPath(query string) string {
	return ordering.ReplaceAllStringFunc(quotedText.ReplaceAllStringFunc(query, quoteBareLiteral), orderLoosely)
}

// orderLoosely writes an ordering so that it converts between kinds, as JavaScript's does.
func orderLoosely(found string) string {
	match := ordering.FindStringSubmatch(found)
	before, left, sign, right, goesOn := match[1], match[2], match[3], match[4], match[5]
	if sign == "" || goesOn != "" {
		return found
	}
	return before + "compare(" + left + ", " + right + ") " + sign + " `0`"
}

// quoteBareLiteral rewrites JMESPath's old way to write text, such as `paid`.
func quoteBareLiteral(quoted string) string {
	inside := strings.TrimSpace(quoted[1 : len(quoted)-1])
	if quoted[0] != '`' || jsontext.Value(inside).IsValid() || strings.ContainsAny(inside, `'"[{\`) {
		return quoted
	}
	return "'" + inside + "'"
}
