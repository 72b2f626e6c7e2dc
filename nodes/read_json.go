package nodes

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

type jsonReader struct {
	text    []byte
	decoder *jsontext.Decoder
	cursor  *cursor
	pending []value // the items of every open list and object, so that each is allocated once
}

var errTooDeep = errors.New(tooDeep.Message)

func readJSON(text []byte) (value, *Problem) {
	r := jsonReader{
		text: text,
		// Repeated names are left for decoding, which reports them all.
		decoder: jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true)),
		cursor:  newCursor(text),
	}
	root, err := r.value()
	if err != nil {
		return value{}, r.explain(err)
	}
	if rest := bytes.TrimLeft(text[r.decoder.InputOffset():], jsonSpace); len(rest) > 0 {
		return value{}, Problem{
			Message:    "there is more text after the workflow's closing brace",
			Suggestion: "keep one workflow in a file, and check that the braces pair up",
		}.at(r.cursor.moveTo(len(text) - len(rest)))
	}
	return root, nil
}

const jsonSpace = " \t\r\n"

func (r *jsonReader) value() (value, error) {
	start := int(r.decoder.InputOffset())
	token, err := r.decoder.ReadToken()
	if err != nil {
		return value{}, err
	}
	for c := r.text[start]; c <= ' ' || c == ',' || c == ':'; c = r.text[start] {
		start++
	}
	v := value{position: r.cursor.moveTo(start)}
	switch token.Kind() {
	case '{':
		v.kind = kindObject
		v.items, err = r.items('}')
	case '[':
		v.kind = kindList
		v.items, err = r.items(']')
	case '"':
		v.kind, v.text = kindText, token.String()
	case '0':
		v.kind, v.text = kindNumber, token.String()
	case 't', 'f':
		v.kind, v.text = kindBool, token.String()
	}
	return v, err
}

// items reads the rest of a list or an object, its end included.
func (r *jsonReader) items(end jsontext.Kind) ([]value, error) {
	if r.decoder.StackDepth() > maxNesting {
		return nil, errTooDeep
	}
	first := len(r.pending)
	for r.decoder.PeekKind() != end {
		item, err := r.value()
		if err == nil && end == '}' {
			name := item
			item, err = r.value()
			item.name, item.position = name.text, name.position
		}
		if err != nil {
			return nil, err
		}
		if len(r.pending) == cap(r.pending) { // Append would grow a long list by only a quarter.
			r.pending = slices.Grow(r.pending, len(r.pending))
		}
		r.pending = append(r.pending, item)
	}
	items := slices.Clone(r.pending[first:])
	r.pending = r.pending[:first]
	_, err := r.decoder.ReadToken()
	return items, err
}

func (r *jsonReader) explain(err error) *Problem {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok { // Reading from memory fails in no other way.
		return tooDeep.at(r.cursor.position)
	}
	offset := min(int(syntax.ByteOffset), len(r.text))
	problem := Problem{Message: "not valid JSON: " + syntax.Err.Error()}
	rest := bytes.TrimLeft(r.text[offset:], jsonSpace+",")
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		problem = Problem{Message: "the JSON ends too early", Suggestion: "close every quote, bracket and brace"}
	case bytes.HasPrefix(rest, []byte("/")), bytes.HasPrefix(rest, []byte("#")):
		problem = Problem{Message: "JSON has no comments", Suggestion: "remove this one, or write the file in YAML"}
	case bytes.HasPrefix(r.text[offset:], []byte(",")):
		problem.Suggestion = "remove the comma"
	}
	return problem.at(newCursor(r.text).moveTo(offset))
}

// cursor turns byte offsets into lines and columns. It only moves forward, so a
// whole file costs one pass.
type cursor struct {
	position
	text   []byte
	offset int
}

func newCursor(text []byte) *cursor {
	return &cursor{position: position{line: 1, column: 1}, text: text}
}

func (c *cursor) moveTo(offset int) position {
	for ; c.offset < offset; c.offset++ {
		if b := c.text[c.offset]; b == '\n' {
			c.line, c.column = c.line+1, 1
		} else if utf8.RuneStart(b) {
			c.column++
		}
	}
	return c.position
}
