package processor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/variables"
)

// Limits on what a job says to the starter.
const (
	MaxNoticeName   = 200 // bytes
	maxOpenRequests = 1000
)

// Errors for an answer that finds no one request.
var (
	ErrNoRequest        = errors.New("there is no such request")
	ErrRequestClosed    = errors.New("the request has already been answered or withdrawn")
	ErrRequestAmbiguous = errors.New("several open requests have this name; answer one by its id")
)

// normalizeNotices checks what an outcome has to say, and makes its values JSON values.
func normalizeNotices(o *instructions.Outcome) (err error) {
	o.Ask, o.Tell = slices.Clone(o.Ask), slices.Clone(o.Tell)
	for i, request := range o.Ask {
		if err := checkNoticeName(request.Name); err != nil {
			return err
		}
		if !utf8.ValidString(request.Message) {
			return fmt.Errorf("request %s: the message is not UTF-8", request.Name)
		}
		if request.Schema != nil {
			schema, err := variables.CompileSchema(request.Schema)
			if err != nil {
				return fmt.Errorf("request %s: %w", request.Name, err)
			}
			o.Ask[i].Schema = schema.Document()
		}
	}
	for i, notification := range o.Tell {
		if err := checkNoticeName(notification.Name); err != nil {
			return err
		}
		if o.Tell[i].Value, err = variables.Normalize(notification.Value); err != nil {
			return fmt.Errorf("notification %s cannot be stored: %w", notification.Name, err)
		}
	}
	return nil
}

func checkNoticeName(name string) error {
	if name == "" || len(name) > MaxNoticeName || !utf8.ValidString(name) {
		return fmt.Errorf("the name of a request or notification must be text of 1 to %d bytes", MaxNoticeName)
	}
	return nil
}

// speak passes on what an outcome has to say to the starter.
func (p *Process) speak(f *frame, o *instructions.Outcome) error {
	if len(o.Ask)+len(o.Tell)+len(o.Withdraw) == 0 {
		return nil
	}
	switch description := f.step.description; {
	case len(o.Ask) > 0 && !description.TakesAnswers():
		return errors.New("the node asked the starter, but its description does not say what it awaits")
	case fitsInline(description):
		return errors.New("the node told the starter, but its description does not say that it tells")
	}
	for _, told := range o.Tell {
		p.notice(jobs.Notice{Notification: &jobs.Notification{Node: f.job.Node, Name: told.Name, Value: told.Value}})
	}
	if o.Settles() {
		return nil
	}
	f.requests = slices.DeleteFunc(f.requests, func(open jobs.Request) bool { return slices.Contains(o.Withdraw, open.Name) })
	for _, asked := range o.Ask {
		if slices.ContainsFunc(f.requests, func(open jobs.Request) bool { return open.Name == asked.Name }) {
			continue
		}
		if len(f.requests) == maxOpenRequests {
			return fmt.Errorf("a job may have at most %d requests open", maxOpenRequests)
		}
		p.asked++
		request := jobs.Request{
			ID: p.asked, Job: f.job.ID, Node: f.job.Node, Name: asked.Name, Message: asked.Message, Schema: asked.Schema, AskedAt: p.now,
		}
		f.requests = append(f.requests, request)
		p.notice(jobs.Notice{Request: &request})
	}
	return nil
}

func (p *Process) notice(notice jobs.Notice) {
	if p.execution.Starter != nil {
		p.effects.Spoken = append(p.effects.Spoken, notice)
	}
}

// Provide answers an open request, given by its id or else its name. An answer
// that fails the request's schema gives an *instructions.RefusedError. After any
// error nothing has changed.
func (p *Process) Provide(ctx context.Context, request string, value any) error {
	f, i, err := p.findRequest(request)
	if err != nil {
		return err
	}
	open := f.requests[i]
	if open.Schema != nil {
		schema, err := variables.CompileSchema(open.Schema)
		if err != nil {
			return fmt.Errorf("request %d: %w", open.ID, err)
		}
		if problems := schema.Check(value); len(problems) > 0 {
			return &instructions.RefusedError{Problems: problems}
		}
	}
	return p.hand(ctx, f, signal{kind: instructions.Answered, value: value, request: open.Name}, func() {
		f.requests = slices.Delete(f.requests, i, i+1)
	})
}

func (p *Process) findRequest(request string) (found *frame, index int, err error) {
	id, err := strconv.Atoi(request)
	byID := err == nil
	for f := range p.main.frames() {
		i := slices.IndexFunc(f.requests, func(open jobs.Request) bool { return byID && open.ID == id || !byID && open.Name == request })
		if i < 0 {
			continue
		}
		if found != nil {
			return nil, 0, ErrRequestAmbiguous
		}
		found, index = f, i
	}
	switch {
	case found != nil:
		return found, index, nil
	case byID && 0 < id && id <= p.asked:
		return nil, 0, ErrRequestClosed
	}
	return nil, 0, ErrNoRequest
}

// waits lists what the frame is waiting for, with each open request by itself.
func (f *frame) waits(list []jobs.Wait) []jobs.Wait {
	if wait := f.wait(); wait != nil && wait.Reason != jobs.WaitRequest {
		list = append(list, *wait)
	}
	for _, open := range f.requests[:min(len(f.requests), jobs.MaxWaitsListed)] {
		list = append(list, jobs.Wait{
			Job: open.Job, Node: open.Node, Reason: jobs.WaitRequest, Name: open.Name, Request: open.ID, Until: f.deadline,
		})
	}
	return list[:min(len(list), jobs.MaxWaitsListed)]
}

type savedRequest struct {
	ID      int     `json:"id"`
	Name    slot    `json:"name"`
	Message slot    `json:"message"`
	Schema  slot    `json:"schema,omitzero"`
	AskedAt instant `json:"askedAt"`
}

func (s *saver) requests(f *frame) (saved []savedRequest) {
	for _, open := range f.requests {
		saved = append(saved, savedRequest{open.ID, s.slot(open.Name), s.slot(open.Message), s.slot(open.Schema), instantOf(open.AskedAt)})
	}
	return saved
}

func (r *restorer) requests(f *savedFrame) (open []jobs.Request) {
	for _, saved := range f.Requests {
		open = append(open, jobs.Request{
			ID: saved.ID, Job: f.Job.ID, Node: f.Job.Node, Name: r.text(saved.Name), Message: r.text(saved.Message),
			Schema: r.value(saved.Schema), AskedAt: saved.AskedAt.time(),
		})
	}
	return open
}

// OpenRequests lists the requests in the live state, in the order they were asked.
func (s *Snapshot) OpenRequests() ([]jobs.Request, error) {
	saved, err := s.decode()
	if err != nil {
		return nil, err
	}
	r := restorer{values: s.Values}
	var open []jobs.Request
	for paths := []savedPath{saved.Main}; len(paths) > 0; paths = paths[1:] {
		if f := paths[0].Frame; f != nil {
			open, paths = append(open, r.requests(f)...), append(paths, f.Open...)
		}
	}
	slices.SortFunc(open, func(a, b jobs.Request) int { return a.ID - b.ID })
	return open, nil
}
