package variables

import (
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// Decode reads JSON as a value, keeping every digit. It refuses invalid UTF-8,
// lone surrogates, repeated names, trailing data and nesting past MaxDepth.
func Decode(data []byte) (any, error) {
	return decode(bytes.TrimPrefix(data, []byte("\uFEFF")), MaxDepth)
}

// DecodeStored is Decode for what the engine wrote with Encode or Append, where
// its own records add levels around a value.
func DecodeStored(data []byte) (any, error) {
	return decode(data, maxStoredDepth)
}

// A decoder builds values from JSON tokens.
type decoder struct {
	input  bytes.Buffer
	tokens jsontext.Decoder
	// items holds the elements of the open lists, so that each list is allocated
	// once, at its final size.
	items []any
	// names remembers recent member names, which rows repeat.
	names [256]string
	seed  maphash.Seed
}

var decoders = sync.Pool{New: func() any { return &decoder{seed: maphash.MakeSeed()} }}

const (
	maxPooledItems = 4096
	maxPooledName  = 64
)

func decode(data []byte, depth int) (any, error) {
	d := decoders.Get().(*decoder)
	defer d.release()
	d.input = *bytes.NewBuffer(data)
	// The maps being built find repeated names more cheaply than the tokenizer.
	d.tokens.Reset(&d.input, jsontext.AllowDuplicateNames(true))

	v, err := d.value(depth)
	if err != nil {
		return nil, explainSyntax(err)
	}
	if end := d.tokens.InputOffset(); len(bytes.TrimLeft(data[end:], " \t\r\n")) > 0 {
		return nil, fmt.Errorf("invalid JSON at byte %d: more follows the value", end)
	}
	return v, nil
}

func (d *decoder) release() {
	d.input = bytes.Buffer{}
	d.tokens.Reset(&d.input)
	if len(d.items) > 0 || cap(d.items) > maxPooledItems {
		d.items = nil
	}
	decoders.Put(d)
}

func (d *decoder) value(depth int) (any, error) {
	kind := d.tokens.PeekKind()
	if kind == '{' || kind == '[' {
		if depth == 0 {
			return nil, errTooDeep
		}
		if _, err := d.tokens.ReadToken(); err != nil {
			return nil, err
		}
		if kind == '{' {
			return d.object(depth - 1)
		}
		return d.list(depth - 1)
	}

	raw, err := d.tokens.ReadValue()
	if err != nil {
		return nil, err
	}
	switch kind {
	case '"':
		text, err := unquote(raw)
		return string(text), err
	case '0':
		return parseNumber(raw), nil
	case 't', 'f':
		return kind == 't', nil
	}
	return nil, nil
}

func (d *decoder) object(depth int) (any, error) {
	object := map[string]any{}
	for d.tokens.PeekKind() != '}' {
		name, err := d.name()
		if err != nil {
			return nil, err
		}
		offset, size := d.tokens.InputOffset(), len(object)
		if object[name], err = d.value(depth); err != nil {
			return nil, err
		}
		if len(object) == size {
			return nil, fmt.Errorf("invalid JSON at byte %d: the name %.80q is repeated", offset, name)
		}
	}
	_, err := d.tokens.ReadToken()
	return object, err
}

func (d *decoder) name() (string, error) {
	raw, err := d.tokens.ReadValue()
	if err != nil {
		return "", err
	}
	text, err := unquote(raw)
	if err != nil || len(text) > maxPooledName {
		return string(text), err
	}
	recent := &d.names[byte(maphash.Bytes(d.seed, text))]
	if *recent != string(text) {
		*recent = string(text)
	}
	return *recent, nil
}

func (d *decoder) list(depth int) (any, error) {
	start := len(d.items)
	for d.tokens.PeekKind() != ']' {
		item, err := d.value(depth)
		if err != nil {
			return nil, err
		}
		d.items = append(d.items, item)
	}
	list := make([]any, len(d.items)-start)
	copy(list, d.items[start:])
	clear(d.items[start:])
	d.items = d.items[:start]
	_, err := d.tokens.ReadToken()
	return list, err
}

// unquote gives the text of a string token that the tokenizer has validated.
func unquote(raw []byte) ([]byte, error) {
	if bytes.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1], nil
	}
	return jsontext.AppendUnquote(make([]byte, 0, len(raw)), raw)
}

func explainSyntax(err error) error {
	if errors.Is(err, io.EOF) {
		return errors.New("invalid JSON: it is empty")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("invalid JSON at byte %d: %w", syntax.ByteOffset, syntax.Err)
	}
	return err
}
