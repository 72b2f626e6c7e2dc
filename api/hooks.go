package api

import (
	"errors"
	"maps"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/sdk/client"
	"github.com/trellis-workflow/trellis/triggers/webhook"
)

// executionHeader names the execution that a sync reply came from.
const executionHeader = "Trellis-Execution"

// The hook's trigger says what credential it takes.
func (s *server) hookRoutes() []route {
	return []route{{
		id: "postHook", summary: "Start a workflow by its webhook; a sync workflow gives its own reply",
		method: http.MethodPost, path: webhook.Path + "{key}", public: true, handle: s.postHook,
		body:    &payload{like: jsontext.Value{}, media: []string{mediaJSON, mediaForm, mediaMultipart, mediaText}},
		replies: []reply{{http.StatusOK, "The execution is stored, by this delivery or an earlier one.", hookReceipt{}}},
	}}
}

type hookReceipt struct {
	ID string `json:"id" doc:"The execution's id."`
}

func (s *server) postHook(c *call) error {
	if err := c.checkBody(maxBodySize); err != nil {
		return err
	}
	request := &hookRequest{server: s, call: c}
	fired, err := s.engine.Hook(c.r.Context(), c.param("key"), request, c.chain())
	switch {
	case errors.Is(err, webhook.ErrRefused):
		return request.refuse()
	case err != nil:
		return err
	case fired.Answer == nil:
		return c.sendJSON(http.StatusOK, &hookReceipt{fired.ID})
	case fired.Status != jobs.ExecutionCompleted:
		return c.notCompleted(fired, fired.Answer.Messages)
	}
	header, reply := c.w.Header(), fired.Answer.Reply
	header.Set(executionHeader, fired.ID)
	if reply == nil {
		return c.sendJSON(http.StatusOK, jsonOf(fired.Output))
	}
	maps.Copy(header, reply.Header)
	// A browser shows XML, and XML can hold a page.
	header.Set("Content-Security-Policy", "sandbox; default-src 'none'")
	c.send(reply.Status, reply.Header["Content-Type"], reply.Body)
	return nil
}

// hookRequest is a call as the webhook trigger sees it.
type hookRequest struct {
	server *server
	call   *call

	read    bool
	body    []byte
	bodyErr error
	// signInErr is why the API's sign-in last turned the caller away.
	signInErr error
}

func (h *hookRequest) Header() http.Header { return h.call.r.Header }

func (h *hookRequest) SignedIn() bool {
	c := h.call
	if h.signInErr = h.server.identify(c); h.signInErr == nil {
		h.signInErr = errors.Join(c.needs(access.Operator), c.reaches(c.param("key")))
	}
	return h.signInErr == nil
}

func (h *hookRequest) Body() ([]byte, error) {
	if !h.read {
		h.read = true
		h.body, h.bodyErr = h.call.readBody(maxBodySize)
	}
	return h.body, h.bodyErr
}

func (h *hookRequest) Parse() (body any, query map[string]any, err error) {
	data, err := h.Body()
	if err == nil {
		query, err = parseForm(h.call.r.URL.RawQuery)
	}
	if err != nil {
		return nil, nil, err
	}
	body, err = parseUpload(h.Header().Get("Content-Type"), data)
	return body, query, err
}

// refuse turns a caller away in one manner, whether or not the hook exists and
// however far its check had come.
func (h *hookRequest) refuse() error {
	if _, refusal := errors.AsType[*client.Problem](h.signInErr); h.signInErr != nil && !refusal {
		return h.signInErr // the token may be good, so the sender must try again
	}
	if !h.read {
		if err := h.call.discardBody(maxBodySize); err != nil {
			return err
		}
	}
	// Some senders give their Basic credentials only when asked.
	h.call.w.Header()["Www-Authenticate"] = []string{`Basic realm="Trellis hooks"`, `Bearer realm="Trellis"`}
	return refuse(http.StatusUnauthorized, webhook.ErrRefused.Error())
}

// chain gives the workflows that led to the call, if a request node made it.
func (c *call) chain() []string {
	header := c.r.Header.Get(jobs.ChainHeader)
	if header == "" || !utf8.ValidString(header) {
		return nil
	}
	return strings.Fields(header[:min(len(header), engine.MaxDepth*(nodes.MaxKeyLength+1))])
}
