package sources

import (
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"
)

// token is a piece of SQL. Together, a text's tokens spell it.
type token struct {
	kind tokenKind
	text string
}

type tokenKind int

const (
	// blank is white space or a comment.
	blank tokenKind = iota
	word
	quoted
	// parameter is :name.
	parameter
	symbol
)

func (t token) is(text string) bool {
	return (t.kind == word || t.kind == symbol) && strings.EqualFold(t.text, text)
}

var (
	dollarQuote = regexp.MustCompile(`^\$([\pL_][\pL\d_]*)?\$`)
	errUnclosed = errors.New("a quote or a comment is not closed")
)

// lex splits SQL by one database's rules for quotes and comments.
func lex(kind Kind, text string) (tokens []token, err error) {
	for previous := (token{}); text != ""; {
		next, length := nextToken(kind, text, previous)
		if length < 0 {
			return nil, errUnclosed
		}
		previous, text = token{next, text[:length]}, text[length:]
		tokens = append(tokens, previous)
	}
	return tokens, nil
}

// nextToken gives a negative length for what is not closed.
func nextToken(kind Kind, text string, previous token) (tokenKind, int) {
	switch c := text[0]; {
	case c <= ' ':
		return blank, 1
	case c == '#' && kind == MySQL, strings.HasPrefix(text, "--") && (kind != MySQL || len(text) == 2 || text[2] <= ' '):
		line, _, _ := strings.Cut(text, "\n")
		return blank, len(line)
	case strings.HasPrefix(text, "/*"):
		return blank, commentLength(text, kind == Postgres)
	case c == '\'':
		return quoted, quotedLength(text, c, kind == MySQL || kind == Postgres && previous.is("E"))
	case c == '"', c == '`' && kind != Postgres:
		return quoted, quotedLength(text, c, kind == MySQL && c == '"')
	case c == '[' && kind == SQLite:
		return quoted, closedBy(text, 1, "]")
	case c == '$' && kind == Postgres && dollarQuote.MatchString(text):
		tag := dollarQuote.FindString(text)
		return quoted, closedBy(text, len(tag), tag)
	case strings.HasPrefix(text, "::"):
		return symbol, 2
	case c == ':' && wordLength(text[1:]) > 0 && (text[1] > '9') && !endsOperand(previous):
		return parameter, 1 + wordLength(text[1:])
	case wordLength(text) > 0:
		return word, wordLength(text)
	}
	return symbol, 1
}

// endsOperand tells the colon of an array's slice, a[1:n], or of a label from that of a parameter.
func endsOperand(t token) bool {
	return t.kind == word || t.kind == parameter || t.is(")") || t.is("]")
}

func wordLength(text string) int {
	for i := range len(text) {
		if c := text[i]; c < utf8.RuneSelf && c != '_' && c != '$' && (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z') {
			return i
		}
	}
	return len(text)
}

func closedBy(text string, from int, closer string) int {
	if i := strings.Index(text[from:], closer); i >= 0 {
		return from + i + len(closer)
	}
	return -1
}

func quotedLength(text string, quote byte, backslashes bool) int {
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == '\\' && backslashes, text[i] == quote && i+1 < len(text) && text[i+1] == quote:
			i++
		case text[i] == quote:
			return i + 1
		}
	}
	return -1
}

func commentLength(text string, nests bool) int {
	depth := 1
	for i := 2; i+1 < len(text); i++ {
		switch {
		case text[i:i+2] == "*/":
			if i, depth = i+1, depth-1; depth == 0 {
				return i + 1
			}
		case text[i:i+2] == "/*" && nests:
			i, depth = i+1, depth+1
		}
	}
	return -1
}
