package engine

import (
	"errors"
	"fmt"

	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/store"
)

// Errors that callers act on. Besides these, what a caller gave that is not
// valid comes back as a nodes.Problems, and nothing of it is stored.
var (
	ErrNotFound = store.ErrNotFound
	// ErrUnavailable means that trying again may help. What was asked for may
	// have been stored all the same; an id makes a start safe to repeat.
	ErrUnavailable = store.ErrUnavailable
	// ErrClosed is an ErrUnavailable.
	ErrClosed = unavailable("the server is shutting down")
	// ErrCannotRun is an ErrUnavailable: the workflow needs what this server lacks
	// for now, such as a plugin. Its message is fit to show.
	ErrCannotRun = unavailable("the workflow cannot run")
	// ErrOverloaded means that nothing was stored, and that trying later may help.
	ErrOverloaded = errors.New("the server has too much under way")
	// ErrConflict means that the thing asked for does not fit how things stand.
	ErrConflict = errors.New("conflict")
	// ErrAnswered is an ErrConflict.
	ErrAnswered = conflict("already answered")
	// ErrWithdrawn means that a wait ended without an answer.
	ErrWithdrawn = errors.New("no longer waiting for an answer")
)

// kindError is an error of a kind that its message does not mention.
type kindError struct {
	kind    error
	message string
}

func (e *kindError) Error() string { return e.message }
func (e *kindError) Unwrap() error { return e.kind }

func conflict(format string, args ...any) error {
	return &kindError{ErrConflict, fmt.Sprintf(format, args...)}
}

func unavailable(format string, args ...any) error {
	return &kindError{ErrUnavailable, fmt.Sprintf(format, args...)}
}

func notFound(format string, args ...any) error {
	return &kindError{ErrNotFound, fmt.Sprintf(format, args...)}
}

func invalid(path nodes.Path, format string, args ...any) nodes.Problems {
	return nodes.Problems{{Path: path, Message: fmt.Sprintf(format, args...)}}
}
