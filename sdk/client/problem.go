package client

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

// ProblemMediaType labels a [Problem] on the wire.
const ProblemMediaType = "application/problem+json"

// Problem is why a server refused a request, in the form of RFC 9457.
type Problem struct {
	Type   string       `json:"type"`
	Title  string       `json:"title"`
	Status int          `json:"status"`
	Detail string       `json:"detail"`
	Errors []FieldError `json:"errors,omitempty" doc:"Each thing that is wrong with what was sent."`
	// RetryAfter is how long to wait before trying again, if that may help.
	RetryAfter time.Duration `json:"-"`
}

// Error gives the field errors, one on each line, or else the detail.
func (p *Problem) Error() string {
	if len(p.Errors) == 0 {
		return cmp.Or(p.Detail, p.Title)
	}
	lines := make([]string, len(p.Errors))
	for i, e := range p.Errors {
		lines[i] = e.String()
	}
	return strings.Join(lines, "\n")
}

// Transient reports whether a call's error may be gone at the next try: the
// server could not be reached, was overloaded, or failed in itself.
func Transient(err error) bool {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem.Status >= http.StatusInternalServerError || problem.Status == http.StatusTooManyRequests || problem.Status == http.StatusRequestTimeout
	}
	_, network := errors.AsType[net.Error](err)
	return network || errors.Is(err, io.ErrUnexpectedEOF)
}

// FieldError is one thing that is wrong with a request.
type FieldError struct {
	Path       string `json:"path,omitzero" doc:"The field or query parameter, such as nodes[1].type."`
	Line       int    `json:"line,omitzero" doc:"In a workflow file, from 1."`
	Column     int    `json:"column,omitzero"`
	Message    string `json:"message"`
	Suggestion string `json:"suggestion,omitzero"`
}

// String gives the error on one line.
func (e FieldError) String() string {
	text := e.Message
	if e.Path != "" {
		text = e.Path + ": " + text
	}
	if e.Line > 0 {
		text = "line " + strconv.Itoa(e.Line) + ": " + text
	}
	if e.Suggestion != "" {
		text += "; " + e.Suggestion
	}
	return text
}

const maxProblemSize = 1 << 20

// readProblem also makes a problem of what is not one, such as a proxy's error page.
func readProblem(response *http.Response) *Problem {
	problem := &Problem{}
	if err := json.UnmarshalRead(io.LimitReader(response.Body, maxProblemSize), problem); err != nil || problem.Detail == "" {
		problem = &Problem{Title: http.StatusText(response.StatusCode), Detail: "the server answered " + response.Status}
		if location := response.Header.Get("Location"); location != "" {
			problem.Detail += fmt.Sprintf(", and points to %q", location)
		}
	}
	problem.Status = response.StatusCode
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
		problem.RetryAfter = time.Duration(seconds) * time.Second
	}
	return problem
}
