package request

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/trellis-workflow/trellis/branches"
	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/internal/egress"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/variables"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// harness runs workflows in memory against one loopback service, env.SERVICE.
type harness struct {
	*clockwork.FakeClock
	t       testing.TB
	url     string
	timeout time.Duration

	mu    sync.Mutex
	calls []received
}

type received struct {
	*http.Request
	body string
}

// newHarness answers with the handlers in turn, and then stays with the last.
func newHarness(t testing.TB, handlers ...http.HandlerFunc) *harness {
	h := &harness{FakeClock: clockwork.NewFakeClockAt(time.Unix(2e9, 0)), t: t, timeout: defaultTimeout}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		h.mu.Lock()
		h.calls = append(h.calls, received{r, string(body)})
		turn := min(len(h.calls), len(handlers))
		h.mu.Unlock()
		if turn > 0 {
			handlers[turn-1](w, r)
		}
	}))
	t.Cleanup(server.Close)
	h.url = server.URL
	return h
}

// reply answers with a status, a body, and headers as names and values in turn.
func reply(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Content-Type"] = nil
		for i := 0; i < len(headers); i += 2 {
			w.Header().Add(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func (h *harness) Env() map[string]any { return map[string]any{"SERVICE": h.url} }

func (h *harness) CallbackURL(processor.Ticket) string { return "" }

func (h *harness) received() []received {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.calls
}

func (h *harness) compile(list string) (*processor.Program, nodes.Problems) {
	client := egress.NewClient(egress.Policy{})
	h.t.Cleanup(client.Close)
	registry, err := instructions.NewRegistry(define(client, "", h.timeout), branches.Try())
	require.NoError(h.t, err)
	file, problems := nodes.Parse([]byte("key: test\nnodes: " + list))
	require.Empty(h.t, problems)
	return processor.Compile(file.Workflow, registry)
}

// run runs a list of nodes to its end, and gives the jobs by node.
func (h *harness) run(list, input string) map[string]jobs.Job {
	program, problems := h.compile(list)
	require.Empty(h.t, problems)
	return h.execute(program, parse(h.t, input))
}

func (h *harness) execute(program *processor.Program, input any) map[string]jobs.Job {
	execution := jobs.Execution{ID: "1", Status: jobs.ExecutionPending, Input: input, CreatedAt: h.Now()}
	process, settled := processor.Start(program, execution, h), map[string]jobs.Job{}
	for {
		process.Run(h.t.Context(), 1000)
		process.Claim(func() bool { return true })
		exit, err := process.Exit()
		require.NoError(h.t, err)
		for _, job := range exit.Settled {
			settled[job.Node] = job
		}
		if exit.Execution.Status.Final() {
			return settled
		}
		_, due := process.Running(func(processor.WorkID) bool { return false })
		for _, work := range due {
			process.Finish(work.Do(h.t.Context()))
		}
		if len(due) == 0 {
			require.False(h.t, exit.WakeAt.IsZero(), "the execution is stuck")
			h.Advance(exit.WakeAt.Sub(h.Now()))
		}
	}
}

// node is a list of one request to the service, with more config fields.
func node(config string) string {
	return "[{key: call, type: request, config: {url: <<env.SERVICE>>/things, " + config + "}}]"
}

func (h *harness) call(config, input string) jobs.Job { return h.run(node(config), input)["call"] }

// sent gives the one request that the service receives.
func sent(t *testing.T, config, input string) received {
	t.Helper()
	h := newHarness(t)
	job := h.call(config, input)
	require.Equal(t, jobs.Resolved, job.Status, job.Error)
	require.Len(t, h.received(), 1)
	return h.received()[0]
}

func parse(t testing.TB, text string) any {
	value, err := variables.Decode([]byte(text))
	require.NoError(t, err)
	return value
}

func resultOf(job jobs.Job) map[string]any {
	result, _ := job.Result.(map[string]any)
	return result
}
