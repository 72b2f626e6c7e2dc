// Package people holds the node types that ask people or tell them something.
//
// Each gives its people tasks, which are stored with the pass that makes them.
// A decision comes back as the job's answer, a [jobs.Decision].
package people

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/internal/egress"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/variables"
)

// MaxPeople bounds the people of one job.
const MaxPeople = 1000

// Directory finds people.
type Directory interface {
	// People gives those whom the names stand for, in order and each once. A name
	// is a user's id or email address, group:NAME or role:NAME. One that stands for
	// nobody who can act gives a *NobodyError.
	People(ctx context.Context, names []string) ([]jobs.Person, error)
	// CanMail reports whether people can be sent mail.
	CanMail() bool
}

// NobodyError says why a name stands for nobody.
type NobodyError struct{ Reason string }

func (e *NobodyError) Error() string { return e.Reason }

// All gives every node type in the package.
func All(directory Directory, client *egress.Client) []instructions.Instruction {
	return []instructions.Instruction{Manual(directory), Approval(directory), Copy(directory), Notification(directory, client)}
}

// find gives at least one person, or an error. A missing name is never passed
// over, since that would lower the number who must agree.
func find(ctx context.Context, directory Directory, named instructions.Template, scope variables.Scope) ([]jobs.Person, error) {
	value, err := named.Eval(scope)
	if err != nil {
		return nil, err
	}
	names, err := namesIn(value)
	if err != nil {
		return nil, err
	}
	if ctx.Value(standInsKey{}) != nil {
		return standIns(names), nil
	}
	found, err := directory.People(ctx, names)
	if len(found) > MaxPeople {
		return nil, errTooMany
	}
	return found, err
}

var errTooMany = fmt.Errorf("a node may name at most %d people", MaxPeople)

// checkNames refuses on save a field whose names could never stand for anyone.
func checkNames(field string, named instructions.Template) error {
	if value, constant := named.Constant(); constant || !named.IsSet() {
		if _, err := namesIn(value); err != nil {
			return instructions.Invalid(field, "%v", err)
		}
	}
	return nil
}

func namesIn(value any) ([]string, error) {
	names, err := appendNames(nil, value)
	if err == nil && len(names) == 0 {
		err = &NobodyError{"the list is empty"}
	}
	return names, err
}

func appendNames(names []string, named any) (_ []string, err error) {
	switch named := named.(type) {
	case []any:
		for _, item := range named {
			if names, err = appendNames(names, item); err != nil {
				return nil, err
			}
		}
		return names, nil
	case bool, map[string]any:
		return nil, fmt.Errorf("want a user's id or email address, group:NAME or role:NAME, got %s", variables.Kind(named))
	}
	name := strings.TrimSpace(variables.Text(named))
	switch {
	case named == nil || name == "":
		return nil, &NobodyError{"a name is missing"}
	case len(names) == MaxPeople:
		return nil, errTooMany
	}
	return append(names, name), nil
}

// notFound is the outcome of a job whose people, named in the field, were not found.
func notFound(field string, err error) (instructions.Outcome, error) {
	if _, nobody := errors.AsType[*NobodyError](err); nobody {
		return instructions.Fail("%s: %v", field, err), nil
	}
	return instructions.Outcome{}, fmt.Errorf("%s: %w", field, err)
}

// taskFor gives a person a task like the model.
func taskFor(call *instructions.Call, model jobs.Task, person jobs.Person) *jobs.Task {
	model.ID, model.Assignee, model.CreatedAt = uuid.Must(uuid.NewV7()).String(), person, call.Now
	model.Title = cmp.Or(model.Title, call.Node.Title, call.Node.Key)
	return &model
}
