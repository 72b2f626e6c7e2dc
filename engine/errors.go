package engine

import (
	"errors"
	"iter"
	"slices"

	"github.com/trellis-workflow/trellis/engine/internal/refusal"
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
	ErrOverloaded = refusal.ErrOverloaded
	// ErrConflict means that the thing asked for does not fit how things stand.
	ErrConflict = refusal.ErrConflict
	// ErrAnswered is an ErrConflict.
	ErrAnswered = conflict("already answered")
	// ErrWithdrawn means that a wait ended without an answer.
	ErrWithdrawn = errors.New("no longer waiting for an answer")
)

// Short names for what nearly every file of this package says.

func conflict(format string, args ...any) error { return refusal.Conflict(format, args...) }
func notFound(format string, args ...any) error { return refusal.NotFound(format, args...) }
func unavailable(format string, args ...any) error {
	return refusal.New(ErrUnavailable, format, args...)
}

func invalid(path nodes.Path, format string, args ...any) nodes.Problems {
	return refusal.Invalid(path, format, args...)
}

func checkText(path nodes.Path, text string, longest int) nodes.Problems {
	return refusal.CheckText(path, text, longest)
}

// unknown is the ErrNotFound for a name, with the known one that it may be a misspelling of.
func unknown(thing, name string, known iter.Seq[string]) error {
	if suggestion := nodes.Suggest(name, slices.Collect(known)); suggestion != "" {
		return notFound("there is no %s %.200q; %s", thing, name, suggestion)
	}
	return notFound("there is no %s %.200q", thing, name)
}
