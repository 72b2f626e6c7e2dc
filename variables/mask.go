package variables

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// masks holds the original text of each masked word, by its offset in characters.
type masks map[int]string

// mask hides what expr's lexer would misread: keys such as 2dw92cdf or x-api-key,
// and numbers too long for its types. Each becomes an identifier of the same
// length, so that positions in errors stay true.
func mask(source string) (string, masks) {
	m := masker{rest: source, masks: masks{}, variables: map[string]bool{}}
	for m.rest != "" {
		m.token()
	}
	return m.out.String(), m.masks
}

type masker struct {
	rest      string
	out       strings.Builder
	offset    int    // characters written
	previous  string // the last token other than space
	adjacent  bool   // whether it ended just here
	masks     masks
	variables map[string]bool // declared by let
}

var numberLiteral = regexp.MustCompile(`^(\d[\d_]*(\.\d[\d_]*)?|\.\d[\d_]*)([eE][+-]?\d+)?`)

func (m *masker) token() {
	first, size := utf8.DecodeRuneInString(m.rest)
	switch ignored := max(quotedLength(m.rest), commentLength(m.rest)); {
	case ignored > 0:
		m.keep(ignored)
	case unicode.IsSpace(first):
		m.write(m.rest[:size], size)
		m.adjacent = false
	case strings.HasPrefix(m.rest, ".."):
		m.keep(2)
	case first == '.' && !m.atFraction():
		owner, _ := rootNamed(m.previous)
		m.keep(1)
		m.hide(m.keyLength(owner))
	case first == '.' || isDigit(first):
		m.number()
	case isWordRune(first):
		word := leadingWord(m.rest)
		if m.previous == "let" {
			m.variables[word] = true
		}
		m.keep(len(word))
	case strings.HasPrefix(m.rest, "?."):
		m.write("?", 1) // Not a token, so that the dot still sees what it follows.
	default:
		m.keep(size)
	}
}

// atFraction tells the dot of .5 from that of list.5.
func (m *masker) atFraction() bool {
	if len(m.rest) < 2 || !isDigit(m.rest[1]) {
		return false
	}
	last, _ := utf8.DecodeLastRuneInString(m.previous)
	return !m.adjacent || !isWordRune(last) && !strings.ContainsRune(")]}#", last)
}

func (m *masker) number() {
	literal := numberLiteral.FindString(m.rest)
	suffix := leadingWord(m.rest[len(literal):]) // as in 0xff
	if suffix == "" && (len(literal) > floatDigits || strings.ContainsAny(literal, "eE")) {
		m.hide(len(literal))
		return
	}
	m.keep(len(literal) + len(suffix))
}

// keyLength measures the key after a dot, taking in each dash that does not subtract.
func (m *masker) keyLength(owner Root) int {
	length := len(leadingWord(m.rest))
	for length > 0 && strings.HasPrefix(m.rest[length:], "-") {
		word := leadingWord(m.rest[length+1:])
		if word == "" || m.startsOperand(word, m.rest[length+1+len(word):], owner) {
			break
		}
		length += 1 + len(word)
	}
	return length
}

// startsOperand reports whether a word after a dash begins something to subtract.
func (m *masker) startsOperand(word, after string, owner Root) bool {
	root, isRoot := rootNamed(word)
	switch {
	case strings.HasPrefix(after, "("), isRoot && word[0] == '$':
		return true
	case owner.keyedByNode():
		// Keys such as check-input are common, and a wrong one is refused on save.
		return root == Jobs
	}
	return isRoot && startsMember(after) || m.variables[word]
}

func (m *masker) keep(length int) {
	m.previous, m.adjacent = m.rest[:length], true
	m.write(m.previous, length)
}

func (m *masker) hide(length int) {
	if length == 0 {
		return
	}
	word := m.rest[:length]
	m.masks[m.offset] = word
	m.previous, m.adjacent = "_", true
	m.write(strings.Repeat("_", utf8.RuneCountInString(word)), length)
}

func (m *masker) write(text string, consumed int) {
	m.out.WriteString(text)
	m.offset += utf8.RuneCountInString(text)
	m.rest = m.rest[consumed:]
}

func isWordRune(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

func leadingWord(text string) string {
	return text[:len(text)-len(strings.TrimLeftFunc(text, isWordRune))]
}

func startsMember(text string) bool {
	return strings.HasPrefix(text, ".") || strings.HasPrefix(text, "[") || strings.HasPrefix(text, "?.")
}

// quotedLength measures the string literal that text starts with, if any. One
// that is left open ends where expr gives up on it.
func quotedLength(text string) int {
	quote := text[0]
	if quote != '"' && quote != '\'' && quote != '`' {
		return 0
	}
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == quote:
			return i + 1
		case quote == '`':
		case c == '\n':
			return i
		case c == '\\':
			i++
		}
	}
	return len(text)
}

// commentLength measures the comment that text starts with, if any.
func commentLength(text string) int {
	var end string
	switch {
	case strings.HasPrefix(text, "//"):
		end = "\n"
	case strings.HasPrefix(text, "/*"):
		end = "*/"
	default:
		return 0
	}
	_, after, _ := strings.Cut(text[2:], end)
	return len(text) - len(after)
}
