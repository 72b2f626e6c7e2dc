package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/engine/accounts"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/sdk/client"
)

const retryAfter = time.Second

func refuse(status int, detail string) *client.Problem {
	problem := &client.Problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: detail}
	if status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable {
		problem.RetryAfter = retryAfter
	}
	return problem
}

// problem is problemOf, and logs the causes that the caller is not shown. It
// names the operation and not the URL, which may be a credential.
func (s *server) problem(c *call, operation string, err error) *client.Problem {
	problem, ctx := problemOf(err), c.r.Context()
	switch {
	case problem.Status == http.StatusInternalServerError:
		s.logger.ErrorContext(ctx, "a request failed", "operation", operation, "error", s.engine.Mask(err.Error()))
	case errors.Is(err, engine.ErrUnavailable) && !errors.Is(err, engine.ErrClosed):
		// An outage fails every request, so one a second stands for them all.
		if now := time.Now().Unix(); s.outageLogged.Swap(now) != now {
			s.logger.WarnContext(ctx, "turning requests away", "operation", operation, "error", s.engine.Mask(err.Error()))
		}
	}
	return s.masked(*problem)
}

// masked hides the secrets that a problem quotes.
func (s *server) masked(problem client.Problem) *client.Problem {
	mask := s.engine.Mask
	problem.Detail, problem.Errors = mask(problem.Detail), slices.Clone(problem.Errors)
	for i := range problem.Errors {
		field := &problem.Errors[i]
		field.Path, field.Message, field.Suggestion = mask(field.Path), mask(field.Message), mask(field.Suggestion)
	}
	return &problem
}

// problemOf says what a caller is told of an error.
func problemOf(err error) *client.Problem {
	if problem, ok := errors.AsType[*client.Problem](err); ok {
		return problem
	}
	if problems, ok := errors.AsType[nodes.Problems](err); ok && len(problems) > 0 {
		return invalid(problems)
	}
	if blocked, ok := errors.AsType[*accounts.BlockedError](err); ok {
		problem := refuse(http.StatusTooManyRequests, blocked.Error())
		problem.RetryAfter = blocked.RetryAfter
		return problem
	}
	switch {
	case errors.Is(err, engine.ErrClosed):
		return refuse(http.StatusServiceUnavailable, "the server is shutting down; try again")
	case errors.Is(err, engine.ErrCannotRun):
		return refuse(http.StatusServiceUnavailable, err.Error())
	case errors.Is(err, engine.ErrUnavailable), errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return refuse(http.StatusServiceUnavailable, "the server cannot do this for now; try again")
	case errors.Is(err, engine.ErrOverloaded):
		return refuse(http.StatusTooManyRequests, "the server has too much under way, and stored nothing; try again")
	case errors.Is(err, engine.ErrNotFound):
		return refuse(http.StatusNotFound, err.Error())
	case errors.Is(err, engine.ErrConflict):
		return refuse(http.StatusConflict, err.Error())
	case errors.Is(err, engine.ErrWithdrawn):
		return refuse(http.StatusGone, err.Error())
	}
	return refuse(http.StatusInternalServerError, "something went wrong in the server; its log has the cause")
}

func invalid(problems nodes.Problems) *client.Problem {
	problem := refuse(http.StatusUnprocessableEntity, problems[0].String())
	if more := len(problems) - 1; more > 0 {
		problem.Detail += fmt.Sprintf(" (and %d more)", more)
	}
	for _, p := range problems {
		problem.Errors = append(problem.Errors, fieldErrorOf(p))
	}
	return problem
}

func fieldErrorOf(p nodes.Problem) client.FieldError {
	return client.FieldError{Path: string(p.Path), Line: p.Line, Column: p.Column, Message: p.Message, Suggestion: p.Suggestion}
}

func (c *call) sendProblem(problem *client.Problem) {
	if problem.RetryAfter > 0 {
		c.w.Header().Set("Retry-After", strconv.Itoa(int(problem.RetryAfter.Seconds())))
	}
	data, _ := json.Marshal(problem, replyOptions) // it holds only text and numbers
	c.send(problem.Status, []string{client.ProblemMediaType}, append(data, '\n'))
}

// checks gathers all that is wrong with a request, to be told at once. No
// message repeats a value, which may be a secret.
type checks struct{ problems nodes.Problems }

func (c *checks) fail(path nodes.Path, message, suggestion string) {
	if len(c.problems) < nodes.MaxProblems {
		c.problems = append(c.problems, nodes.Problem{Path: path, Message: message, Suggestion: suggestion})
	}
}

func (c *checks) err() error { return c.problems.Err() }

// pathOf is the path of a name that the caller chose, cut to a readable length.
func pathOf(parent nodes.Path, name string) nodes.Path {
	return parent.Field(fmt.Sprintf("%.*s", nodes.MaxKeyLength, name))
}
