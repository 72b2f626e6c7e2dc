package api_test

import (
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/sdk/client"
)

var rolesAscending = []string{"task-only", "viewer", "operator", "editor", "admin"}

// described is an operation as the API's description gives it.
type described struct {
	// call is the method and the path, as in "GET /v1/me".
	call     string
	Role     string `json:"x-trellis-role"`
	Security []any  `json:"security"`
}

func (d described) is(pattern string) bool { return regexp.MustCompile(pattern).MatchString(d.call) }

func (f *fixture) described(t *testing.T) (all []described) {
	var description struct {
		Paths map[string]map[string]described `json:"paths"`
	}
	require.NoError(t, json.Unmarshal([]byte(f.send(t, "GET", "/openapi.json", "").body), &description))
	for path, methods := range description.Paths {
		for method, operation := range methods {
			operation.call = strings.ToUpper(method) + " " + path
			all = append(all, operation)
		}
	}
	require.Greater(t, len(all), 60)
	return all
}

// try makes the call with a body that is no JSON, and reads the reply unless it is a stream.
func (f *fixture) try(t *testing.T, operation described, values *strings.Replacer, headers ...string) (status int, body string) {
	method, path, _ := strings.Cut(values.Replace(operation.call), " ")
	var content io.Reader
	if method != http.MethodGet {
		content = strings.NewReader("{")
	}
	request, err := http.NewRequestWithContext(t.Context(), method, f.server.URL+regexp.MustCompile(`\{\w+\}`).ReplaceAllString(path, "none"), content)
	require.NoError(t, err)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	reply, err := f.server.Client().Do(request)
	require.NoError(t, err)
	defer reply.Body.Close()
	if strings.HasPrefix(reply.Header.Get("Content-Type"), "text/event-stream") {
		return reply.StatusCode, ""
	}
	return reply.StatusCode, read(t, reply).body
}

// The rules here do not follow from the routes' own declarations: each says what
// the lowest role for some calls is at least.
func TestNoRouteAsksLessThanItsKindMust(t *testing.T) {
	const own = `^\w+ /v1/(me|tasks)(/|$)`
	for _, operation := range setup(t).described(t) {
		atLeast := func(role string) {
			assert.GreaterOrEqual(t, slices.Index(rolesAscending, operation.Role), slices.Index(rolesAscending, role),
				"%s is for the role %q, and must need %s", operation.call, operation.Role, role)
		}
		assert.Equal(t, operation.Role == "", len(operation.Security) == 0, operation.call)
		switch {
		case operation.is(` /v1/(env|users|tokens|audit|plugins)(/|$)`), operation.is(`^[^G]\w+ /v1/sources`):
			atLeast("admin")
		case operation.is(` /v1/(sources|people|import)`), operation.is(`^[^G]\w+ /v1/workflows`) && !operation.is(`/executions(/|$)`):
			atLeast("editor")
		case operation.is(own):
			atLeast("task-only")
		case operation.is(`^[^G]\w+ /v1`), operation.is(`secret`), operation.is(` /v1/workers`):
			atLeast("operator")
		case operation.is(` /v1`), operation.Role != "":
			atLeast("viewer")
		default:
			assert.True(t, operation.is(` /(auth/.+|hooks/\{key\}|(callbacks|task-links)/\{token\}|healthz|readyz|metrics|openapi\.json)$`), "%s is public", operation.call)
		}
	}
}

func TestEachRoleCanDoItsJob(t *testing.T) {
	roles := map[string]string{}
	for _, operation := range setup(t).described(t) {
		roles[operation.call] = operation.Role
	}
	for role, calls := range map[string][]string{
		"task-only": {"GET /v1/me", "PUT /v1/me/password", "GET /v1/tasks", "POST /v1/tasks/{id}/decide"},
		"viewer":    {"GET /v1/workflows", "GET /v1/workflows/{key}", "GET /v1/executions", "GET /v1/executions/{id}", "GET /v1/executions/{id}/jobs", "GET /v1/instructions"},
		"operator":  {"POST /v1/workflows/{key}/executions", "POST /v1/executions/{id}/cancel", "POST /v1/executions/{id}/pause", "POST /v1/executions/{id}/retry"},
		"editor":    {"PUT /v1/workflows/{key}", "DELETE /v1/workflows/{key}", "POST /v1/workflows/{key}/draft/publish"},
	} {
		for _, call := range calls {
			assert.Equal(t, role, roles[call], call)
		}
	}
}

func TestEveryOperationKeepsToItsDescribedRole(t *testing.T) {
	f, none := setup(t), strings.NewReplacer()
	operations := slices.DeleteFunc(f.described(t), func(d described) bool { return d.Role == "" })
	for _, stranger := range [][]string{nil, bearer("trls_unknown"), {"Cookie", "trellis_session=trls_unknown"}} {
		for _, operation := range operations {
			status, _ := f.try(t, operation, none, stranger...)
			assert.Equal(t, http.StatusUnauthorized, status, "%s with %q", operation.call, stranger)
		}
	}
	for rank, role := range rolesAscending {
		email := f.addUser(t, role)
		session := f.signIn(t, email, password)
		for _, credential := range [][]string{session, bearer(f.makeToken(t, client.CreateTokenRequest{Role: role, User: email}).Token)} {
			for _, operation := range operations {
				status, body := f.try(t, operation, none, credential...)
				if rank < slices.Index(rolesAscending, operation.Role) {
					assert.Equal(t, http.StatusForbidden, status, "%s as %s", operation.call, role)
				} else {
					assert.NotContains(t, []int{401, 403, 405, 500}, status, "%s as %s: %s", operation.call, role, body)
				}
			}
		}
		for _, operation := range operations {
			if !operation.is(`^GET`) {
				status, body := f.try(t, operation, none, append(session, "Sec-Fetch-Site", "cross-site")...)
				assert.True(t, status == http.StatusForbidden && strings.Contains(body, "another site"), "%s from another site: %s", operation.call, body)
			}
		}
	}
}

func TestNoOperationShowsAWorkflowOutsideTheCallersReach(t *testing.T) {
	f := setup(t)
	f.publish(t, "payroll", "{key: payroll, triggers: [{type: webhook}, {type: schedule, config: {cron: '@yearly'}}], nodes: [{key: a, type: callback}]}")
	id, _ := f.waiting(t, "payroll")
	values := strings.NewReplacer("{key}", "payroll", "/executions/{id}", "/executions/"+id)
	for name, credential := range map[string][]string{
		"a task-only user": f.signIn(t, f.addUser(t, "task-only"), password),
		"a scoped editor":  bearer(f.makeToken(t, client.CreateTokenRequest{Role: "editor", Workflows: []string{"echo"}}).Token),
	} {
		for _, operation := range f.described(t) {
			if operation.Role == "" && !operation.is(` /hooks`) {
				continue
			}
			status, body := f.try(t, operation, values, credential...)
			if operation.is(`\{key\}|/executions/\{id\}`) {
				assert.Contains(t, []int{400, 401, 403}, status, "%s as %s", operation.call, name)
			} else {
				assert.NotRegexp(t, "payroll|"+id, body, "%s as %s", operation.call, name)
			}
		}
		assert.Contains(t, []int{401, 403}, f.send(t, "POST", "/hooks/payroll", "", credential...).status, name)
	}
}

func TestAViewerGetsNoCredentialThatWouldResumeAnExecution(t *testing.T) {
	f := setup(t)
	f.publish(t, "hooked", "{key: hooked, triggers: [{type: webhook}], nodes: []}")
	id, url := f.waiting(t, "ask")
	values := strings.NewReplacer("{key}", "ask", "/executions/{id}", "/executions/"+id)
	viewer := f.signIn(t, f.addUser(t, "viewer"), password)
	for _, operation := range f.described(t) {
		if operation.is(`^GET /v1`) {
			_, body := f.try(t, operation, values, viewer...)
			assert.NotContains(t, body, url[strings.LastIndexByte(url, '/'):], operation.call)
		}
	}
	assert.Contains(t, []int{401, 403}, f.send(t, "POST", "/hooks/hooked", "", bearer(f.makeToken(t, client.CreateTokenRequest{Role: "viewer"}).Token)...).status)
	assert.Contains(t, f.send(t, "GET", "/v1/executions/"+id, "", f.signIn(t, f.addUser(t, "operator"), password)...).body, url)
}
