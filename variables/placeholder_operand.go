package variables

import (
	"regexp"
	"strings"
)

// unwrapOperands turns the placeholders in an expression into parentheses.
func unwrapOperands(source string) (string, error) {
	if len(source) > maxSource || !brackets.MatchString(source) {
		return source, nil
	}
	bare, allowance := []byte(source), allowanceFor(source)
	for i := 0; i < len(source); {
		rest := source[i:]
		length := max(1, commentLength(rest), quotedLength(rest))
		if quoted := quotedPlaceholder.FindString(rest[:quotedLength(rest)]); quoted != "" {
			return "", problem("the placeholder "+excerpt(quoted)+" is inside quotes, where it would stay as it is",
				`take it out of the quotes, and join text with +`)
		}
		if opensAt(rest) {
			c := candidateAt(rest)
			if err := allowance.take(c); err != nil {
				return "", err
			}
			switch {
			case c.closed && (c.opener == "<<" || !objectStart.MatchString(c.body)):
				length = len(c.String())
				copy(bare[i:], " (")
				copy(bare[i+length-2:], ") ")
			case !c.closed && c.intended():
				return "", c.unclosed()
			}
		}
		i += length
	}
	return string(bare), nil
}

var (
	quotedPlaceholder = regexp.MustCompile(`(<<|\{\{) *\$?(` + strings.Join(rootNames, "|") + `)\.[^<>{}]+(>>|\}\})`)
	// objectStart tells an object in a block, as in map(list, {{id: .id}}), from a placeholder.
	objectStart = regexp.MustCompile(`^\s*($|([\pL\d_$]+|"[^"]*"|'[^']*'|\([^?]*\))\s*:)`)
)
