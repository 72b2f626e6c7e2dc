package api

import (
	"context"
	stdjson "encoding/json"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/sdk/client"
)

const (
	// toolWait is how long a start or an answer waits for the end or a request.
	toolWait = 5 * time.Second
	// longestToolWait stays under the minute after which agents commonly give a call up.
	longestToolWait = 50 * time.Second
	// requestPoll is how often a wait looks for requests; the end it is told of.
	requestPoll = 200 * time.Millisecond
)

var checkTool = mcp.Tool{
	Name: nodes.CheckTool, Title: "Check an execution",
	Description: "Gives an execution's status, its output or error, its notifications, and the requests that wait for an answer.",
	Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
	InputSchema: stdjson.RawMessage(`{"type": "object", "required": ["execution"], "properties": {
		"execution": {"type": "string"},
		"wait": {"type": "string", "description": "How long to wait for it to finish or ask something, such as 30s. At most 50s."},
		"cursor": {"type": "string", "description": "The cursor of an earlier result, to get only newer notifications."}}}`),
}

var answerTool = mcp.Tool{
	Name: nodes.AnswerTool, Title: "Answer a request",
	Description: "Answers a request that an execution is waiting on, and gives how the workflow then stands.",
	InputSchema: stdjson.RawMessage(`{"type": "object", "required": ["execution", "request", "answer"], "properties": {
		"execution": {"type": "string", "description": "As the request gives it."},
		"request": {"type": "string", "description": "As the request gives it."},
		"answer": {"description": "Any JSON value that passes the request's schema."},
		"cursor": {"type": "string", "description": "The cursor of an earlier result, to get only newer notifications."}}}`),
}

// report is the result of every tool.
type report struct {
	Execution     string               `json:"execution"`
	Workflow      string               `json:"workflow"`
	Status        jobs.ExecutionStatus `json:"status"`
	Output        jsontext.Value       `json:"output"`
	Error         *jobs.Failure        `json:"error,omitzero"`
	Requests      []client.Question    `json:"requests,omitempty"`
	Notifications []notification       `json:"notifications,omitempty"`
	Cursor        client.Cursor        `json:"cursor,omitzero"`
	// More is set if there may be notifications after the cursor already.
	More bool `json:"more,omitzero"`
}

type notification struct {
	Name  string         `json:"name"`
	Value jsontext.Value `json:"value"`
}

func (r *report) unsuccessful() bool { return r.Status.Final() && r.Status != jobs.ExecutionCompleted }

func (a *agent) start(ctx context.Context, workflow string, input map[string]any) (*report, error) {
	id := uuid.Must(uuid.NewV7()).String()
	request := engine.StartRequest{Workflow: workflow, ID: id, Conversation: "mcp:" + id, Trigger: "mcp", Chain: a.call.chain()}
	if input != nil {
		request.Input = input
	}
	started, err := a.engine.Start(ctx, request)
	if err != nil {
		return nil, err
	}
	return a.follow(ctx, started.Execution, toolWait, engine.NoticePlace{}), nil
}

func (a *agent) check(ctx context.Context, arguments *fields) (*report, error) {
	id := arguments.required("execution")
	wait, after := arguments.following()
	if err := arguments.err(); err != nil {
		return nil, err
	}
	execution, err := a.engine.Execution(ctx, id)
	if err != nil {
		return nil, err
	}
	if err := a.call.reaches(execution.Workflow); err != nil {
		return nil, err
	}
	return a.follow(ctx, execution, min(wait, longestToolWait), after), nil
}

func (a *agent) answer(ctx context.Context, arguments *fields) (*report, error) {
	id, request := arguments.required("execution"), arguments.required("request")
	_, after := arguments.following()
	answer := arguments.answer()
	if err := arguments.err(); err != nil {
		return nil, err
	}
	top, err := a.highestReached(a.call, id)
	if err != nil {
		return nil, err
	}
	entry := a.call.auditEntry("answerRequest", "/v1/executions/"+url.PathEscape(id)+"/requests/"+url.PathEscape(request))
	err = a.recorded(ctx, entry, func() (int, error) {
		answered, err := a.engine.Provide(ctx, id, request, answer)
		if answered.ID == top.ID {
			top = answered
		}
		return http.StatusOK, err
	})
	if err != nil {
		return nil, err
	}
	return a.follow(ctx, top, toolWait, after), nil
}

// following reads the arguments that a stream takes as parameters.
func (f *fields) following() (wait time.Duration, after engine.NoticePlace) {
	q := query{values: url.Values{"wait": {field[string](f, "wait", "text")}, "cursor": {field[string](f, "cursor", "text")}}}
	wait = q.wait()
	_, after = q.noticePage()
	f.problems = append(f.problems, q.problems...)
	return wait, after
}

// follow waits until an execution finishes or asks something, and reports on it.
// If a read fails it reports what is known, lest the agent start the workflow again.
func (a *agent) follow(ctx context.Context, execution jobs.Execution, wait time.Duration, after engine.NoticePlace) *report {
	var open []engine.OpenRequest
	for deadline := time.Now().Add(wait); !execution.Status.Final(); {
		var err error
		if open, err = a.engine.Requests(ctx, execution.ID); err != nil || len(open) > 0 || !time.Now().Before(deadline) {
			break
		}
		latest, err := a.engine.Wait(ctx, execution.ID, min(requestPoll, time.Until(deadline)))
		if err != nil {
			break
		}
		execution = latest
	}
	r := &report{
		Execution: execution.ID, Workflow: execution.Workflow, Status: execution.Status,
		Output: jsonOf(execution.Output), Error: execution.Error, Requests: questionsOf(open),
	}
	if execution.Starter != nil {
		page, err := a.engine.Notices(ctx, engine.NoticeQuery{Execution: execution.ID, After: after, Limit: defaultLimit})
		r.addNotifications(page, after)
		r.More = page.More || err != nil
	}
	return r
}

func (r *report) addNotifications(page engine.NoticePage, after engine.NoticePlace) {
	shown := noticePageOf(page, after)
	r.Cursor = shown.Next
	for _, body := range shown.Items {
		var notice client.Notice
		if json.Unmarshal(body, &notice, replyOptions) == nil && notice.Type == client.NoticeNotification {
			r.Notifications = append(r.Notifications, notification{notice.Name, notice.Value})
		}
	}
}
