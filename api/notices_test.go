package api_test

import (
	"bufio"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/sdk/client"
)

const parcelWorkflow = `
key: parcel
title: Send a parcel
tool: true
input: {type: object, required: [order], properties: {order: {type: integer}}}
nodes:
  - {key: packed, type: tell, config: {value: <<input.order>>}}
  - {key: postcode, type: ask, config: {message: Where to?, schema: {type: integer}}}
  - {key: done, type: output, config: {value: [<<input.order>>, <<jobsMapByNodeKey.postcode>>]}}`

const shopWorkflow = `
key: shop
tool: true
nodes:
  - {key: send, type: subflow, config: {workflow: parcel, input: {order: 1}}}
  - {key: done, type: output, config: {value: <<jobsMapByNodeKey.send>>}}`

func setupShop(t *testing.T) *fixture {
	f := setup(t)
	f.publish(t, "parcel", parcelWorkflow)
	f.publish(t, "shop", shopWorkflow)
	return f
}

func (f *fixture) keptToken(t *testing.T, role string, workflows ...string) string {
	made, err := f.CreateToken(t.Context(), client.CreateTokenRequest{Name: role + strings.Join(workflows, ""), Role: role, Workflows: workflows})
	require.NoError(t, err)
	return made.Token
}

func TestAConversationIsReadFromACursorAndItsRequestAnswered(t *testing.T) {
	f := setupShop(t)
	started := f.start(t, "parcel", client.StartRequest{Input: map[string]int{"order": 7}, Conversation: "chat/1"})
	require.Equal(t, "chat/1", started.Conversation)
	require.Equal(t, "1", started.WaitingFor[0].Request)

	filter := client.NoticeFilter{Conversation: "chat/1", Page: client.Page{Limit: 1}}
	next := func() client.Notice {
		page, err := f.Notices(t.Context(), filter, patience)
		require.NoError(t, err)
		require.Len(t, page.Items, 1)
		filter.Cursor = page.Next
		return page.Items[0]
	}
	require.Equal(t, "7", string(next().Value))
	asked := next()
	empty, err := f.Notices(t.Context(), filter, 0)
	require.NoError(t, err)
	require.Equal(t, client.NoticePage{Items: []client.Notice{}, Next: filter.Cursor}, empty)

	_, err = f.Provide(t.Context(), asked.Execution, asked.Request, "soon")
	require.Equal(t, "answer", requireRefused(t, http.StatusUnprocessableEntity, err).Errors[0].Path)
	f.asAdmin(t, http.MethodPost, "/v1/executions/"+started.ID+"/requests/1", `{}`).problem(t, http.StatusUnprocessableEntity)
	_, err = f.Provide(t.Context(), asked.Execution, asked.Request, 150)
	require.NoError(t, err)
	_, err = f.Provide(t.Context(), asked.Execution, asked.Request, 151)
	requireRefused(t, http.StatusConflict, err)
	require.Equal(t, "[7,150]", string(next().Output))

	f.asAdmin(t, http.MethodGet, "/v1/conversations/c/notices?cursor=eA", "").problem(t, http.StatusUnprocessableEntity)
	f.asAdmin(t, http.MethodPost, "/v1/workflows/echo/executions", `{"webhook": "here"}`).problem(t, http.StatusUnprocessableEntity)
}

func TestServerSentNoticesResumeFromTheLastEventAndEndWithTheExecution(t *testing.T) {
	f := setupShop(t)
	id := f.start(t, "parcel", client.StartRequest{Input: map[string]int{"order": 7}, Conversation: "chat"}).ID
	path := "/v1/executions/" + id + "/notices"
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, f.server.URL+path, nil)
	require.NoError(t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Accept": {"text/event-stream"}}
	reply, err := f.server.Client().Do(request)
	require.NoError(t, err)
	defer reply.Body.Close()

	var ids, events []string
	for lines := bufio.NewScanner(reply.Body); lines.Scan(); {
		switch field, value, _ := strings.Cut(lines.Text(), ": "); field {
		case "id":
			ids = append(ids, value)
		case "data":
			if events = append(events, value); len(events) == 2 {
				_, err := f.Provide(t.Context(), id, "postcode", 150)
				require.NoError(t, err)
			}
		}
	}
	require.Len(t, events, 3)
	require.Contains(t, events[2], `"status":"completed"`)

	resumed := f.asAdmin(t, http.MethodGet, path, "", "Accept", "text/event-stream", "Last-Event-ID", ids[1])
	require.Equal(t, "retry: 500\n\nid: "+ids[2]+"\ndata: "+events[2]+"\n\n", resumed.body)
	require.Equal(t, http.StatusNoContent, f.asAdmin(t, http.MethodGet, path, "", "Accept", "text/event-stream", "Last-Event-ID", ids[2]).status)
}

func TestAKeptTokenHearsAndAnswersOnlyWhatItsWorkflowsStarted(t *testing.T) {
	f := setupShop(t)
	shop, stranger := client.New(f.server.URL, f.keptToken(t, "operator", "shop")), client.New(f.server.URL, f.keptToken(t, "operator", "echo"))
	id := f.start(t, "shop", client.StartRequest{Conversation: "chat"}).ID
	page, err := shop.Notices(t.Context(), client.NoticeFilter{Conversation: "chat"}, patience)
	require.NoError(t, err)
	asked := page.Items[1]
	page, err = stranger.Notices(t.Context(), client.NoticeFilter{Conversation: "chat"}, 0)
	require.NoError(t, err)
	require.Empty(t, page.Items)

	_, err = stranger.Requests(t.Context(), id)
	requireRefused(t, http.StatusForbidden, err)
	_, err = stranger.SigningSecret(t.Context(), "shop")
	requireRefused(t, http.StatusForbidden, err)
	for _, refused := range []*client.Client{stranger, client.New(f.server.URL, f.keptToken(t, "viewer"))} {
		_, err = refused.Provide(t.Context(), asked.Execution, asked.Request, 1)
		requireRefused(t, http.StatusForbidden, err)
	}
	child, err := shop.Provide(t.Context(), asked.Execution, asked.Request, 150)
	require.NoError(t, err)
	require.Equal(t, "null", string(child.Input))
	require.Equal(t, "[1,150]", f.output(t, id))
}
