package nocobase

import (
	"regexp"
	"strings"
)

var (
	// manyMatches finds what makes JSONPath Plus give a list even for one match.
	manyMatches = regexp.MustCompile(`[*?:,]|\.\.`)
	// nonStandard finds what is valid in both, with different meanings.
	nonStandard = regexp.MustCompile(`\[-\d+\]|\.length\s*$`)
	plainLength = regexp.MustCompile(`^\$((\.[\w-]+|\[\d+\])*\.length)$`)
)

// lengthPath gives the steps of a plain path that ends in JavaScript's length.
func lengthPath(query string) ([]string, bool) {
	match := plainLength.FindStringSubmatch(strings.TrimSpace(query))
	if match == nil {
		return nil, false
	}
	return splitPath(match[1]), true
}

// pathRewrites turn what JSONPath Plus takes from JavaScript into RFC 9535.
var pathRewrites = []struct {
	pattern *regexp.Regexp
	with    string
}{
	{regexp.MustCompile(`([=!])==`), `$1=`},
	{regexp.MustCompile(`\[\(@\.length\s*-\s*(\d+)\)\]`), `[-$1]`},
	{regexp.MustCompile(`(@[\w.]*)\.length\b`), `length($1)`},
	{regexp.MustCompile(`([A-Za-z_$\]])\.(\d+)\b`), `$1[$2]`},
	{regexp.MustCompile(`(^\$(?:\.\w+|\[[\d*]+\])*)\.(\w+(?:-\w+)+)`), `$1['$2']`},
	// A bare path tests for truth, and in the standard only for presence.
	{regexp.MustCompile(`(\?\(|&&|\|\|)(\s*!?)(@[\w.]*)(\s*(?:\)|&&|\|\|))`), `$1$2($3 && $3 != null && $3 != false && $3 != 0 && $3 != '')$4`},
}

// comparison finds one between two operands in a filter. It matches quoted text
// too, so as to pass over it.
var comparison = func() *regexp.Regexp {
	quoted := `(?:` + quotedText.String() + `)`
	operand := `([@$](?:\.\w+|\[(?:\d+|` + quoted + `)\])*|var\('\w+'\)|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null|` + quoted + `)`
	return regexp.MustCompile(operand + `\s*([=!]==?|[<>]=?)\s*` + operand + `|` + quoted)
}()

// loosened writes a comparison so that it converts between kinds, as JavaScript's does.
func loosened(found string) string {
	match := comparison.FindStringSubmatch(found)
	operands := "(" + match[1] + ", " + match[3] + ")"
	switch sign := match[2]; sign {
	case "", "===", "!==":
		return found
	case "==":
		return "looseEqual" + operands
	case "!=":
		return "!looseEqual" + operands
	default:
		return "compare" + operands + " " + sign + " 0"
	}
}

// standardPath rewrites a query outside its quotes. What remains of JavaScript is
// refused when the workflow is validated.
func standardPath(query string) string {
	if query = strings.TrimSpace(query); !strings.HasPrefix(query, "$") {
		query = "$." + query
	}
	query = comparison.ReplaceAllStringFunc(query, loosened)
	rewrite := func(text string) string {
		for _, r := range pathRewrites {
			text = r.pattern.ReplaceAllString(text, r.with)
		}
		return text
	}
	var rewritten strings.Builder
	from := 0
	for _, at := range quotedText.FindAllStringIndex(query, -1) {
		rewritten.WriteString(rewrite(query[from:at[0]]) + query[at[0]:at[1]])
		from = at[1]
	}
	return rewritten.String() + rewrite(query[from:])
}
