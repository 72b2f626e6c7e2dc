package processor

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/variables"
)

// Limits on the text kept with a job.
const (
	MaxMessage  = 8 << 10 // bytes in an error or a log line
	maxLogLines = 200
)

// take calls an instruction, and turns whatever it does into an outcome that
// can be stored, beside any error that this came from. A refused answer gives
// the outcome "keep waiting".
func take(ctx context.Context, action instructions.Action, call *instructions.Call) (outcome instructions.Outcome, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			call.Logf("%s", debug.Stack())
			outcome = errorOutcome(fmt.Errorf("the %s node panicked: %v", call.Node.Type, cause))
		}
	}()
	outcome, err = action.Step(ctx, call)
	if err == nil {
		err = normalize(&outcome)
	}
	if err == nil {
		return outcome, nil
	}
	if refusal := refusalIn(err, call.Event.Kind); refusal != nil {
		call.Logf("%v", refusal)
		return instructions.Wait(), err
	}
	return errorOutcome(err), err
}

// refusalIn gives the refusal in a step's error. Only an answer can be refused.
func refusalIn(err error, event instructions.EventKind) *instructions.RefusedError {
	if refusal, ok := errors.AsType[*instructions.RefusedError](err); ok && event == instructions.Answered {
		return refusal
	}
	return nil
}

func normalize(outcome *instructions.Outcome) (err error) {
	if outcome.Settles() && !jobs.Pending.CanBecome(outcome.Status) {
		return fmt.Errorf("the node gave the unknown status %q", outcome.Status)
	}
	if outcome.Result, err = variables.Normalize(outcome.Result); err != nil {
		return fmt.Errorf("the result cannot be stored: %w", err)
	}
	if outcome.Input, err = variables.Normalize(outcome.Input); err != nil {
		return fmt.Errorf("the input of the outside work cannot be stored: %w", err)
	}
	return normalizeNotices(outcome)
}

func errorOutcome(err error) instructions.Outcome {
	if errors.Is(err, context.DeadlineExceeded) {
		return instructions.Outcome{Status: jobs.Aborted, Message: err.Error()}
	}
	return instructions.Outcome{Status: jobs.Error, Message: err.Error()}
}

func (f *frame) log(lines ...string) {
	for _, line := range lines {
		switch {
		case len(f.job.Log) < maxLogLines:
			f.job.Log = append(f.job.Log, storable(line))
		case len(f.job.Log) == maxLogLines:
			f.job.Log = append(f.job.Log, fmt.Sprintf("(a job's log is cut after %d lines)", maxLogLines))
		}
	}
}

// storable makes any text fit to record: bytes that are not UTF-8 are written
// as \xNN, and what is too long is cut where that can be seen.
func storable(text string) string {
	if len(text) <= MaxMessage && utf8.ValidString(text) {
		return text
	}
	var b strings.Builder
	for len(text) > 0 && b.Len() < MaxMessage {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&b, `\x%02x`, text[0])
		} else {
			b.WriteRune(r)
		}
		text = text[size:]
	}
	if len(text) > 0 {
		fmt.Fprintf(&b, "… (%d more bytes)", len(text))
	}
	return b.String()
}

// identity is the instructions.Job of a frame.
type identity struct {
	ticket Ticket
	host   Host
	// inherited is the idempotency key of the job that a retry repeats.
	inherited string
}

func (p *Process) identify(f *frame) identity {
	return identity{Ticket{p.execution.ID, p.execution.CreatedAt, f.job.ID, f.ticket}, p.host, f.job.Key}
}

func (i *identity) ExecutionID() string { return i.ticket.Execution }

func (i *identity) CallbackURL() string { return i.host.CallbackURL(i.ticket) }

func (i *identity) IdempotencyKey() string {
	if i.inherited != "" {
		return i.inherited
	}
	return i.ticket.key().String()
}

// key is unique to the ticket's job.
func (t Ticket) key() uuid.UUID {
	name := "trellis:" + strconv.FormatInt(t.CreatedAt.UnixMicro(), 10) + ":" + strconv.Itoa(t.Job) + ":" + t.Execution
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte(name))
}
