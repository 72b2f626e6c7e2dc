package mathjs

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	numberToken
	textToken
	nameToken
	signToken // an operator or a bracket
)

type token struct {
	kind   tokenKind
	text   string
	number float64
}

var (
	blank      = regexp.MustCompile(`^([ \t\r\x{a0}]+|#[^\n]*)`)
	numberText = regexp.MustCompile(`^(0[xob][[:xdigit:]]+|(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)`)
	nameText   = regexp.MustCompile(`^[\p{Latin}\p{Greek}_$][\p{Latin}\p{Greek}\d_$]*`)
	signText   = regexp.MustCompile(`^(>>>|==|!=|<=|>=|<<|>>|\^\||\?\?|\?\.|\.[*/^]|[-+*/%^!&|~=:?<>,;.()[\]{}'\n])`)
	quotedText = regexp.MustCompile(`^(?s:"(\\.|[^"\\])*"|'(\\.|[^'\\])*')`)
	wordSigns  = terms.Words("mod to in and xor or not")
)

// scan splits an expression into tokens, the last of which is an endToken.
func scan(source string) ([]token, error) {
	var tokens []token
	for depth := 0; source != ""; {
		if space := blank.FindString(source); space != "" {
			source = source[len(space):]
			continue
		}
		next, length, err := scanToken(source, len(tokens) > 0 && tokens[len(tokens)-1].endsOperand())
		if err != nil {
			return nil, err
		}
		source = source[length:]
		if next.kind == signToken {
			depth += strings.Count("([{", next.text) - strings.Count(")]}", next.text)
		}
		// A line break ends a statement only where one could end.
		if !next.is("\n") || depth == 0 && len(tokens) > 0 && tokens[len(tokens)-1].endsOperand() {
			tokens = append(tokens, next)
		}
	}
	return append(tokens, token{}), nil
}

// scanToken reads the token that source starts with. After an operand, a single
// quote transposes it.
func scanToken(source string, afterOperand bool) (_ token, length int, _ error) {
	if text := numberText.FindString(source); text != "" {
		if sign := signText.FindString(source[len(text)-1:]); len(sign) == 2 && sign[0] == '.' {
			text = text[:len(text)-1] // as in 2.*x
		}
		number, _ := strconv.ParseFloat(text, 64) // Out of range, it is infinite.
		if len(text) > 2 && strings.ContainsAny(text[1:2], "xob") {
			whole, err := strconv.ParseUint(text, 0, 64)
			if number = float64(whole); err != nil {
				return token{}, 0, terms.Broken(text + " is not a number")
			}
		}
		return token{kind: numberToken, text: text, number: number}, len(text), nil
	}
	if text := nameText.FindString(source); text != "" {
		if wordSigns[text] {
			return token{kind: signToken, text: text}, len(text), nil
		}
		return token{kind: nameToken, text: text}, len(text), nil
	}
	if source[0] == '"' || source[0] == '\'' && !afterOperand {
		quoted := quotedText.FindString(source)
		text, err := unquote(quoted)
		return token{kind: textToken, text: text}, len(quoted), err
	}
	if text := signText.FindString(source); text != "" {
		if text == "?." && numberText.MatchString(source[1:]) {
			text = "?"
		}
		return token{kind: signToken, text: text}, len(text), nil
	}
	return token{}, 0, terms.Broken("unexpected " + strconv.Quote(string([]rune(source)[:1])))
}

// asJSON rewrites the inside of a literal, whose escapes are JSON's and \'.
var asJSON = strings.NewReplacer(`\\`, `\\`, `\"`, `\"`, `\'`, `'`, `"`, `\"`, "\n", `\n`, "\t", `\t`, "\r", `\r`)

func unquote(quoted string) (string, error) {
	if quoted == "" {
		return "", terms.Broken("a quote is not closed")
	}
	text, err := jsontext.AppendUnquote(nil, `"`+asJSON.Replace(quoted[1:len(quoted)-1])+`"`)
	if err != nil {
		return "", terms.Broken("a text has a bad escape")
	}
	return string(text), nil
}

func (t token) is(signs ...string) bool {
	for _, sign := range signs {
		if t.kind == signToken && t.text == sign {
			return true
		}
	}
	return false
}

func (t token) endsOperand() bool { return t.kind != signToken || t.is(")", "]", "}", "!", "'") }

func (t token) startsOperand() bool {
	return t.kind != signToken && t.kind != endToken || t.is("(", "[", "{", "-", "+", "~", "not")
}
