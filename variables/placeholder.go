package variables

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"

	"github.com/trellis-workflow/trellis/nodes"
)

// A part of a text is literal, or a placeholder.
type part struct {
	literal    string
	expression *Expression
}

// A candidate is what follows << or {{, which may or may not be a placeholder.
type candidate struct {
	opener, closer string
	body           string // up to the closer, or as far as one was looked for
	closed         bool
}

// opensAt takes the last two of a run of <, as in <<<input.email>>>.
func opensAt(text string) bool {
	return strings.HasPrefix(text, "<<") && !strings.HasPrefix(text, "<<<") || strings.HasPrefix(text, "{{")
}

// candidateAt reads the candidate that text starts with.
func candidateAt(text string) candidate {
	c := candidate{opener: text[:2], closer: ">>"}
	if c.opener == "{{" {
		c.closer = "}}"
	}
	text = text[2:]
	end, braces := 0, 0
	for ; end < len(text); end += max(1, quotedLength(text[end:])) {
		rest := text[end:]
		if c.closed = strings.HasPrefix(rest, c.closer) && (braces == 0 || c.closer == ">>"); c.closed {
			break
		}
		if strings.HasPrefix(rest, "<<") || strings.HasPrefix(rest, "{{") && startsWithPath(rest[2:]) {
			break
		}
		switch rest[0] {
		case '{':
			braces++
		case '}':
			braces--
		}
		if braces < 0 && c.closer == "}}" {
			break
		}
	}
	c.body = text[:end]
	return c
}

func (c candidate) String() string {
	if c.closed {
		return c.opener + c.body + c.closer
	}
	return c.opener + c.body
}

// A scanAllowance keeps scanning linear, although what turns out not to be a
// placeholder is read again from its next character.
type scanAllowance int

func allowanceFor(text string) scanAllowance { return scanAllowance(1<<20 + 16*len(text)) }

func (a *scanAllowance) take(c candidate) error {
	if *a -= scanAllowance(len(c.body)); *a < 0 {
		return problem("the text has too many "+c.opener+" inside one another", "")
	}
	return nil
}

// split divides text into literal parts and placeholders, reporting every
// placeholder that is wrong.
func split(text string) (parts []part, problems nodes.Problems) {
	var literal strings.Builder
	flush := func() {
		if literal.Len() > 0 {
			parts = append(parts, part{literal: literal.String()})
			literal.Reset()
		}
	}
	allowance := allowanceFor(text)
	for text != "" && len(problems) < maxProblems {
		if !opensAt(text) {
			plain := strings.IndexAny(text[1:], "<{") + 1
			if plain == 0 {
				plain = len(text)
			}
			literal.WriteString(text[:plain])
			text = text[plain:]
			continue
		}
		c := candidateAt(text)
		if err := allowance.take(c); err != nil {
			return nil, append(problems, problemsOf(err)...)
		}
		found, isPlaceholder, err := c.compile()
		consumed := len(c.String())
		switch {
		case err != nil:
			problems = append(problems, problemsOf(err)...)
		case !isPlaceholder:
			literal.WriteByte(text[0])
			consumed = 1
		case found.expression == nil:
			literal.WriteString(found.literal)
		default:
			flush()
			parts = append(parts, found)
		}
		text = text[consumed:]
	}
	flush()
	return parts, problems
}

// compile decides what a candidate is. An escape gives a literal part.
func (c candidate) compile() (_ part, isPlaceholder bool, _ error) {
	if !c.closed {
		if c.intended() {
			return part{}, true, c.unclosed()
		}
		return part{}, false, nil
	}
	source := strings.TrimSpace(c.body)
	parsed, err := parse(source)
	if err == nil {
		if text, ok := parsed.root.(*ast.StringNode); ok && brackets.MatchString(text.Value) {
			return part{literal: text.Value}, true, nil
		}
		var e *Expression
		if e, err = parsed.compile(source); err == nil {
			return part{expression: e}, len(e.references) > 0 || startsWithFunction(source), nil
		}
	}
	// It is wrong as an expression. Is it someone else's notation?
	readsRoot := mentionsPath(source) && (parsed.root != nil || c.opener == "<<" && !strings.Contains(source, "\n"))
	if !readsRoot && !c.intended() && !c.missesRoot() {
		return part{}, false, nil
	}
	problems := slices.Clone(problemsOf(err))
	for i := range problems {
		problems[i].Message = excerpt(c.String()) + ": " + problems[i].Message
		problems[i].Suggestion = cmp.Or(problems[i].Suggestion, escapeHint(c.opener))
	}
	return part{}, true, problems
}

var (
	brackets        = regexp.MustCompile(`<<|>>|\{\{|\}\}`)
	expressionStart = regexp.MustCompile(`^(\w*\(|[!\[]|(not|let|if) )`)
	rootMember      = regexp.MustCompile(`(^|[^\w.$/-])\$?(` + strings.Join(rootNames, "|") + `)(\??\.[\pL\d_$]|\[)`)
)

// intended reports whether a candidate begins as only a placeholder would.
func (c candidate) intended() bool {
	source := strings.TrimLeftFunc(c.body, unicode.IsSpace)
	if startsWithPath(source) {
		return true
	}
	// With a space before it, a bare root or a call may well be shifted or streamed.
	if padded := len(source) < len(c.body); c.opener == "<<" && !padded {
		if _, isRoot := rootNamed(leadingWord(source)); isRoot || startsWithFunction(source) {
			return true
		}
	}
	line, _, _ := strings.Cut(source, "\n")
	start := expressionStart.FindString(line)
	// Other template languages begin comments and statements with the rest.
	return start != "" && (c.opener == "<<" || strings.HasSuffix(start, "(")) && mentionsPath(line)
}

// missesRoot reports whether a candidate is a path whose root is misspelt.
func (c candidate) missesRoot() bool {
	source := strings.TrimSpace(c.body)
	word := leadingWord(source)
	return c.opener == "<<" && startsMember(source[len(word):]) && suggestRoot(word) != ""
}

func (c candidate) unclosed() error {
	return problem(
		fmt.Sprintf("the placeholder %s is not closed with %s", excerpt(c.String()), c.closer),
		`YAML cuts unquoted text at ", " and " #", so put the whole value in quotes; `+escapeHint(c.opener))
}

func escapeHint(opener string) string {
	return fmt.Sprintf(`if it is plain text, write its %s as <<"%[1]s">>`, opener)
}

func startsWithPath(text string) bool {
	text = strings.TrimLeftFunc(text, unicode.IsSpace)
	word := leadingWord(text)
	_, isRoot := rootNamed(word)
	return isRoot && startsMember(text[len(word):])
}

func startsWithFunction(text string) bool {
	word := leadingWord(text)
	_, isOurs := functions[word]
	_, isExprs := builtin.Index[word]
	return (isOurs || isExprs) && strings.HasPrefix(text[len(word):], "(")
}

// mentionsPath looks for a root and its member outside string literals.
func mentionsPath(source string) bool {
	for {
		quote := strings.IndexAny(source, "\"'`")
		if quote < 0 {
			return rootMember.MatchString(source)
		}
		if rootMember.MatchString(source[:quote]) {
			return true
		}
		source = source[quote+quotedLength(source[quote:]):]
	}
}
