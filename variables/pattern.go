package variables

import (
	"fmt"
	"regexp"
	regexpsyntax "regexp/syntax"

	"github.com/expr-lang/expr/ast"
)

// maxPattern is the length, in bytes, of the longest regular expression.
const maxPattern = 2000

// A pattern is a regular expression, with what it costs to run.
type pattern struct {
	*regexp.Regexp
	size int // about how many instructions may run for each byte of text
}

const maxPatternSize = 20_000

func compilePattern(source string) (*pattern, error) {
	if len(source) > maxPattern {
		return nil, fmt.Errorf("the pattern is longer than %d bytes", maxPattern)
	}
	tree, err := regexpsyntax.Parse(source, regexpsyntax.Perl)
	if err != nil {
		return nil, err
	}
	size := patternSize(tree)
	if size > maxPatternSize {
		return nil, fmt.Errorf("the pattern repeats to more than %d parts", maxPatternSize)
	}
	compiled, err := regexp.Compile(source)
	return &pattern{compiled, size}, err
}

func patternSize(tree *regexpsyntax.Regexp) int {
	size := 1
	if tree.Op == regexpsyntax.OpLiteral {
		size = len(tree.Rune)
	}
	for _, sub := range tree.Sub {
		size += patternSize(sub) * max(1, tree.Min, tree.Max)
	}
	return size
}

func (l *lowering) matches(n *ast.BinaryNode) ast.Node {
	var fixed *pattern
	if literal, ok := n.Right.(*ast.StringNode); ok {
		var err error
		if fixed, err = compilePattern(literal.Value); err != nil {
			return l.refuse(err.Error(), "")
		}
	}
	return l.call(n, func(m *machine, args []any) any {
		if args[0] == nil || args[1] == nil {
			return false
		}
		p, text := fixed, m.text(args[0])
		if p == nil {
			p = m.patternFor(m.text(args[1]))
		}
		m.spend((len(text)+1)*(p.size+4)/8, 0)
		return p.MatchString(text)
	}, n.Left, n.Right)
}

func (m *machine) patternFor(source string) *pattern {
	if m.pattern == nil || m.pattern.String() != source {
		m.pattern = must(compilePattern(source))
		m.spend(200*len(source)+20*m.pattern.size, 0)
	}
	return m.pattern
}
