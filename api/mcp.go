package api

import (
	"bytes"
	"cmp"
	"context"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

const agentInstructions = "Most tools start a workflow, which may outlast the call. While its status is not completed, failed, " +
	"cancelled or timedout, answer any requests that it has with " + nodes.AnswerTool + ", and follow it with " + nodes.CheckTool + "."

func (s *server) mcpRoutes(version string) []route {
	self := &mcp.Implementation{Name: "trellis", Title: "Trellis", Version: version}
	return []route{{
		id: "callMCP", summary: "Offer workflows to agents as tools, by the Model Context Protocol",
		method: http.MethodPost, path: "/mcp", role: access.Viewer, checksScope: true, unaudited: true,
		body: &payload{like: map[string]any{}, required: true}, replies: ok(map[string]any{}),
		handle: func(c *call) error { return s.serveMCP(c, self) },
	}}
}

// serveMCP makes a server for the one request, so that it holds the caller's
// tools alone and nothing is kept between calls.
func (s *server) serveMCP(c *call, self *mcp.Implementation) error {
	body, err := c.readBody(maxBodySize)
	if err != nil {
		return err
	}
	c.r.Body = io.NopCloser(bytes.NewReader(body))
	a := &agent{server: s, call: c, tools: mcp.NewServer(self, &mcp.ServerOptions{
		Instructions: agentInstructions,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
		SetCacheable: func(_ context.Context, _ mcp.Request, cache *mcp.Cacheable) { cache.CacheScope = "private" },
	})}
	a.tools.AddReceivingMiddleware(a.offerTools)
	mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return a.tools }, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, MaxRequestBodyBytes: maxBodySize,
		// A page that rebinds its name has no token, and a proxy on loopback passes the public name on.
		DisableLocalhostProtection: true,
	}).ServeHTTP(c.w, c.r)
	return nil
}

// agent serves one request to /mcp.
type agent struct {
	*server
	call  *call
	tools *mcp.Server
}

// offerTools adds the tools that a message needs just before it is handled, so
// that a call costs the same however many there are.
func (a *agent) offerTools(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (_ mcp.Result, err error) {
		// The SDK calls this on a goroutine of its own, where a panic would end the server.
		defer func() {
			if cause := recover(); cause != nil {
				err = a.refusal(fmt.Errorf("panic: %v", cause))
			}
		}()
		switch request := request.(type) {
		case *mcp.ListToolsRequest:
			err = a.offer(func(string) bool { return true })
		case *mcp.CallToolRequest:
			err = a.offer(func(name string) bool { return name == request.Params.Name })
		}
		if err != nil {
			return nil, a.refusal(err)
		}
		return next(ctx, method, request)
	}
}

func (a *agent) offer(wanted func(name string) bool) error {
	caller := a.call.caller
	if wanted(nodes.CheckTool) {
		a.add(checkTool, a.check)
	}
	if !caller.Role.Covers(access.Operator) {
		return nil
	}
	if wanted(nodes.AnswerTool) {
		a.add(answerTool, a.answer)
	}
	workflows, err := a.engine.Tools(a.call.r.Context(), func(key string) bool { return wanted(key) && caller.Reaches(key) })
	for _, workflow := range workflows {
		tool := mcp.Tool{
			Name: workflow.Key, Title: workflow.Title, Description: cmp.Or(workflow.Description, workflow.Title),
			InputSchema: stdjson.RawMessage(cmp.Or(string(workflow.Input), `{"type":"object"}`)),
		}
		a.add(tool, func(ctx context.Context, input *fields) (*report, error) {
			return a.start(ctx, workflow.Key, input.values)
		})
	}
	return err
}

// add offers a tool. Its arguments and result pass as bytes, because the SDK's
// typed tools would turn each number into a float64.
func (a *agent) add(tool mcp.Tool, run func(context.Context, *fields) (*report, error)) {
	// The SDK panics at a schema that it does not take, which must not cost the other tools.
	defer func() {
		if cause := recover(); cause != nil {
			a.logger.WarnContext(a.call.r.Context(), "a workflow cannot be offered as a tool", "workflow", tool.Name, "error", cause)
		}
	}()
	a.tools.AddTool(&tool, func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		var result *report
		arguments, err := argumentsOf(request.Params.Arguments)
		if err == nil {
			result, err = run(a.call.r.Context(), arguments)
		}
		var data []byte
		if err == nil {
			data, err = json.Marshal(result, replyOptions)
		}
		if err != nil {
			return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: a.refusal(err).Error()}}}, nil
		}
		return &mcp.CallToolResult{
			IsError: result.unsuccessful(), StructuredContent: stdjson.RawMessage(data), Content: []mcp.Content{&mcp.TextContent{Text: string(data)}},
		}, nil
	})
}

func argumentsOf(data []byte) (*fields, error) {
	if len(data) == 0 {
		return &fields{}, nil
	}
	value, err := decodeJSON(data)
	object, ok := value.(map[string]any)
	if !ok && value != nil {
		err = nodes.Problems{{Message: "the arguments must be an object, not " + variables.Kind(value)}}
	}
	return &fields{values: object}, err
}

// refusal says what an agent is told of an error: all that it could mend.
func (a *agent) refusal(err error) error {
	problem := a.problem(a.call, "callMCP", err)
	told := []error{errors.New(problem.Detail)}
	for _, field := range problem.Errors[min(1, len(problem.Errors)):] {
		told = append(told, errors.New(nodes.Problem{Path: nodes.Path(field.Path), Message: field.Message, Suggestion: field.Suggestion}.String()))
	}
	return errors.Join(told...)
}
