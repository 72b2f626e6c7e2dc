package api

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/engine/accounts"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/jobs"
)

// maxTaskPost leaves room for a form's values, each byte of which may be escaped.
const maxTaskPost = 4 * engine.MaxTaskValues

// The token in the path is the credential, for one task alone.
func (s *server) taskLinkRoutes() []route {
	const path = engine.TaskLinkPath + "{token}"
	return []route{{
		id: "showTaskLink", summary: "Show a task to the person who was mailed its link; this changes nothing",
		method: http.MethodGet, path: path, public: true, handle: s.onTaskLink(showTask),
		replies: []reply{{http.StatusOK, "A page with the task's form and buttons, or with what was decided.", htmlPage("")}},
	}, {
		id: "decideTaskLink", summary: "Decide a task from its page; 409 once it is decided or delegated, 410 if it was withdrawn or has expired",
		method: http.MethodPost, path: path, public: true, handle: s.onTaskLink(s.decideOnPage),
		body:    &payload{like: jsontext.Value{}, media: []string{mediaForm}, required: true},
		replies: []reply{{http.StatusOK, "The decision is stored.", htmlPage("")}},
	}}
}

func (s *server) onTaskLink(serve func(*call, engine.Task) error) func(*call) error {
	return func(c *call) error {
		task, user, err := s.engine.OpenTaskLink(c.r.Context(), c.param("token"))
		if err == nil {
			c.caller = &accounts.Caller{Role: access.TaskOnly, User: &user}
			err = serve(c, task)
		}
		if err != nil {
			return s.showProblem(c, err)
		}
		return nil
	}
}

func showTask(c *call, task engine.Task) error { return c.sendHTML(http.StatusOK, taskPage(task)) }

func (s *server) decideOnPage(c *call, task engine.Task) error {
	body, err := c.readBody(maxTaskPost)
	if err != nil {
		return err
	}
	posted, err := url.ParseQuery(strings.ReplaceAll(string(body), "%0D%0A", "%0A")) // as browsers send a line break
	if err != nil {
		return refuse(http.StatusBadRequest, "the form cannot be read; use the buttons on the task's page")
	}
	filled := engine.TaskDraft{Comment: posted.Get("comment")}
	if filled.Values, err = postedValues(task.Form, posted); err != nil {
		return err
	}
	var refusal error
	// The entry names the task and not the link, which is a credential.
	err = s.audited(c, decideTaskOperation, "/v1/tasks/"+task.ID+"/decide", func(c *call) error {
		c.noteTask(task)
		c.note("action", posted.Get("action"))
		c.note("by", "link")
		if task, refusal = s.engine.Decide(c.r.Context(), task, posted.Get("action"), filled); refusal != nil {
			return refusal
		}
		page := taskPage(task)
		page.Text = "Thank you. Your decision has been recorded."
		return c.sendHTML(http.StatusOK, page)
	})
	if refusal == nil || errors.Is(refusal, engine.ErrNotFound) {
		return err
	}
	problem := s.problem(c, decideTaskOperation, refusal)
	task.Draft = &filled // so that nothing need be typed again
	page := taskPage(task)
	if task.Status == jobs.TaskOpen {
		page.Problems = problemPage(problem).Problems
	}
	return c.sendHTML(problem.Status, page)
}

// taskPage shows a task. Once that is closed its link shows only how, so that an
// old mail does not give the data away.
func taskPage(task engine.Task) plainPage {
	page := plainPage{Heading: task.Title}
	switch task.Status {
	case jobs.TaskOpen, jobs.TaskInformed:
		page.Text, page.Fields, page.DueAt = task.Form.Description, dataFields(task.Form.Data), task.DueAt
		if task.Status == jobs.TaskOpen {
			page.Form = formOf(task)
		}
	case jobs.TaskDecided:
		page.Text, page.AnsweredAt = "This has been decided, and the decision cannot be changed.", task.ClosedAt
		page.Fields = []pageField{{"Decision", actionTitle(task)}, {"By", task.Assignee.Name}}
		if comment := task.Decision.Comment; comment != "" {
			page.Fields = append(page.Fields, pageField{"Comment", comment})
		}
	case jobs.TaskDelegated:
		page.Text = fmt.Sprintf("This has been handed to %s.", task.Decision.DelegatedTo.Name)
	case jobs.TaskExpired:
		page.Text = "The time for this has run out, and it can no longer be decided."
	default:
		page.Text = "This no longer needs your decision."
	}
	return page
}

func actionTitle(task engine.Task) string {
	for _, action := range task.Form.Actions {
		if action.Key == task.Decision.Action {
			return action.Title
		}
	}
	return task.Decision.Action
}
