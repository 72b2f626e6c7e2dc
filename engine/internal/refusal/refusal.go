// Package refusal makes the errors with which the engine's parts turn a request
// down. Each has a message fit to show, and a kind that callers match.
package refusal

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/store"
)

// The kinds that the store does not have. Package engine exports and explains them.
var (
	ErrConflict   = errors.New("conflict")
	ErrOverloaded = errors.New("the server has too much under way")
)

type kindError struct {
	kind    error
	message string
}

func (e *kindError) Error() string { return e.message }
func (e *kindError) Unwrap() error { return e.kind }

// New gives an error of a kind that its message does not mention.
func New(kind error, format string, args ...any) error {
	return &kindError{kind, fmt.Sprintf(format, args...)}
}

// Conflict says that what was asked for does not fit how things stand.
func Conflict(format string, args ...any) error { return New(ErrConflict, format, args...) }

// NotFound says that there is no such thing.
func NotFound(format string, args ...any) error { return New(store.ErrNotFound, format, args...) }

// Invalid says what is wrong with one part of a request.
func Invalid(path nodes.Path, format string, args ...any) nodes.Problems {
	return nodes.Problems{{Path: path, Message: fmt.Sprintf(format, args...)}}
}

// CheckText checks text that is kept in a column of its own, where the
// databases would refuse or alter some characters.
func CheckText(path nodes.Path, text string, longest int) nodes.Problems {
	switch {
	case len(text) > longest:
		return Invalid(path, "longer than the limit of %d bytes", longest)
	case !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl):
		return Invalid(path, "must be UTF-8 text without control characters")
	}
	return nil
}
