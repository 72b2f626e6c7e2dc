package api

import (
	"errors"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-workflow/trellis/engine"
)

// The token in the path is the credential.
func (s *server) callbackRoutes() []route {
	const path = engine.CallbackPath + "{token}"
	return []route{{
		id: "answerCallback", summary: "Answer a wait; 409 once it is answered, 410 if it ended without an answer",
		method: http.MethodPost, path: path, public: true, handle: s.answerCallback,
		body:    &payload{like: jsontext.Value{}, media: []string{mediaJSON, mediaForm, mediaMultipart, mediaText}},
		replies: []reply{{http.StatusOK, "The answer is stored.", acknowledgement{}}},
	}, {
		id: "showCallback", summary: "Show a page on which a person can answer; this changes nothing",
		method: http.MethodGet, path: path, public: true, handle: s.showCallback,
		replies: []reply{{http.StatusOK, "A page whose button posts the link's query parameters.", htmlPage("")}},
	}}
}

func (s *server) answerCallback(c *call) error {
	err := s.answer(c)
	switch {
	case c.acceptsHTML() && mediaType(c.r.Header.Get("Content-Type")) == mediaForm:
		return s.showAnswered(c, err)
	case err != nil:
		return err
	}
	return c.sendJSON(http.StatusOK, &acknowledgement{"accepted"})
}

func (s *server) answer(c *call) error {
	ctx, token := c.r.Context(), c.param("token")
	// Only someone who holds a real URL can make the server take in a large body.
	if size := c.r.ContentLength; size < 0 || smallBodySize < size && size <= maxBodySize {
		if _, err := s.engine.Callback(ctx, token); err != nil {
			return err
		}
	}
	data, err := c.readBody(maxBodySize)
	if err != nil {
		return err
	}
	var value any
	if len(data) == 0 && c.r.URL.RawQuery != "" {
		value, err = parseForm(c.r.URL.RawQuery)
	} else {
		value, err = parsePosted(c.r.Header.Get("Content-Type"), data)
	}
	if err != nil {
		return err
	}
	return s.engine.Answer(ctx, token, value)
}

// showAnswered tells a person what came of pressing the button.
func (s *server) showAnswered(c *call, err error) error {
	status, page := http.StatusOK, plainPage{Heading: "Thank you", Text: "Your answer has been recorded."}
	switch {
	case errors.Is(err, engine.ErrAnswered):
		status, page = http.StatusConflict, answeredPage()
	case errors.Is(err, engine.ErrWithdrawn):
		return c.sendHTML(http.StatusGone, withdrawnPage())
	case err != nil:
		return s.showProblem(c, err)
	}
	// The answer is stored, so failing to read it back must not look like a refusal.
	if callback, err := s.engine.Callback(c.r.Context(), c.param("token")); err == nil {
		page.addAnswer(callback.Job)
	}
	return c.sendHTML(status, page)
}

func (s *server) showCallback(c *call) error {
	page, err := s.callbackPage(c)
	switch {
	case err == nil:
		return c.sendHTML(http.StatusOK, page)
	case c.acceptsHTML():
		return s.showProblem(c, err)
	}
	return err
}

func (s *server) callbackPage(c *call) (plainPage, error) {
	callback, err := s.engine.Callback(c.r.Context(), c.param("token"))
	switch {
	case err != nil:
		return plainPage{}, err
	case callback.State == engine.CallbackWithdrawn:
		return withdrawnPage(), nil
	case callback.State == engine.CallbackAnswered:
		page := answeredPage()
		page.addAnswer(callback.Job)
		return page, nil
	}
	if _, err := parseForm(c.r.URL.RawQuery); err != nil {
		return plainPage{}, err
	}
	return openPage(c.r.URL.Query()), nil
}

func (s *server) showProblem(c *call, err error) error {
	problem := s.problem(c, "callback", err)
	return c.sendHTML(problem.Status, problemPage(problem))
}

func (c *call) acceptsHTML() bool { return strings.Contains(c.r.Header.Get("Accept"), mediaHTML) }
