package engine

import (
	"context"
	"errors"

	"github.com/trellis-workflow/trellis/engine/accounts"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/processor"
)

// Accounts gives the users, tokens, sessions and audit log.
func (e *Engine) Accounts() *accounts.Accounts { return e.accounts }

// directory finds users for the nodes that name them. It only reads, so it can
// serve a pass, and tasks are stored by the very commit that reaches their node.
type directory struct{ engine *Engine }

func (d directory) CanMail() bool { return d.engine.mail.HasServer() }

func (d directory) People(ctx context.Context, names []string) ([]jobs.Person, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	found, err := d.engine.accounts.People(ctx, names)
	if errors.Is(err, ErrUnavailable) {
		// An outage is not the job's failure.
		return nil, &processor.PostponedError{Cause: err}
	}
	return found, err
}
