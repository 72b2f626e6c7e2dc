package workers

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/internal/servertest"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func TestExamplesOutlastAKillOfTheWorkerAndTheServer(t *testing.T) {
	dir := t.TempDir()
	output, err := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", dir, "./...").CombinedOutput()
	require.NoError(t, err, "%s", output)
	for _, example := range []struct {
		workflow string
		command  []string
		test     func(*scene)
	}{
		{"delivery", []string{filepath.Join(dir, "delivery")}, testDelivery},
		{"file-sync", []string{filepath.Join(dir, "file-sync")}, testFileSync},
		{"catalogue-sync", []string{filepath.Join(dir, "catalogue")}, testCatalogue},
		{"report", []string{"node", "javascript/worker.mjs"}, testJavaScript},
	} {
		t.Run(example.workflow, func(t *testing.T) {
			t.Parallel()
			if _, err := exec.LookPath(example.command[0]); err != nil && example.command[0] == "node" {
				t.Skip("Node.js is not installed")
			}
			s := &scene{t: t, server: servertest.Start(t, servertest.Options{}), service: enginetest.NewService(t), command: example.command}
			s.startWorker()
			require.Eventually(t, func() bool {
				_, err := s.server.Client.Workflow(t.Context(), example.workflow)
				return err == nil
			}, enginetest.Patience, 10*time.Millisecond)
			example.test(s)
		})
	}
}

// scene is a server and a worker, as processes, and the service that the test plays.
type scene struct {
	t       *testing.T
	server  *servertest.Server
	service *enginetest.Service
	command []string
	worker  *servertest.Process
}

func (s *scene) startWorker() {
	cmd := exec.CommandContext(s.t.Context(), s.command[0], s.command[1:]...)
	cmd.Env = append(os.Environ(), "TRELLIS_SERVER="+s.server.URL, "TRELLIS_TOKEN="+s.server.Token, "SERVICE="+s.service.URL, "SCHEDULE=* * * * * *")
	s.worker = servertest.Spawn(s.t, cmd)
}

// crash kills both, and starts the worker first.
func (s *scene) crash() {
	s.worker.Kill()
	s.server.Kill()
	s.startWorker()
	s.server.Restart()
}

// expect requires that the service's next call is to the path.
func (s *scene) expect(path string) *enginetest.Call {
	s.t.Helper()
	call := s.service.Next()
	require.Equal(s.t, path, call.URL.Path)
	return call
}

// crashDuring crashes in the middle of the next call, and gives its repeat.
func (s *scene) crashDuring(path string) *enginetest.Call {
	s.t.Helper()
	first := s.expect(path)
	s.crash()
	again := s.expect(path)
	require.Equal(s.t, first.Key(), again.Key())
	return again
}

func (s *scene) requireOutput(id, want string) {
	s.t.Helper()
	execution := s.server.Finished(id)
	require.Equal(s.t, jobs.ExecutionCompleted, execution.Status, "%+v", execution.Error)
	require.JSONEq(s.t, want, string(execution.Output))
}

func (s *scene) executions(workflow string, statuses ...jobs.ExecutionStatus) []client.Execution {
	list, err := s.server.Client.Executions(s.t.Context(), client.ExecutionFilter{Workflow: workflow, Statuses: statuses})
	require.NoError(s.t, err)
	return list.Items
}

func testDelivery(s *scene) {
	t := s.t
	_, err := s.server.Client.Start(t.Context(), "delivery", client.StartRequest{ID: "d1", Input: map[string]any{"item": "lamp"}, Conversation: "chat"}, 0)
	require.NoError(t, err)
	asked, err := s.server.Client.Notices(t.Context(), client.NoticeFilter{Conversation: "chat"}, enginetest.Patience)
	require.NoError(t, err)
	require.Equal(t, "Where should the lamp go?", asked.Items[0].Message)
	s.crash()
	_, err = s.server.Client.Provide(t.Context(), "d1", "address", map[string]any{"street": "1 Quay Road", "city": "Hull"})
	require.NoError(t, err)
	booking := s.expect("/parcels")
	require.Contains(t, booking.Text, "Hull")
	require.NotEmpty(t, booking.Key())
	booking.Reply(http.StatusOK, `{"id": "p1"}`)
	s.crashDuring("/tracking").Reply(http.StatusOK, `{"id": "p1", "delivered": true}`)
	s.requireOutput("d1", `{"id": "p1", "delivered": true}`)
	told, err := s.server.Client.Notices(t.Context(), client.NoticeFilter{Execution: "d1"}, 0)
	require.NoError(t, err)
	require.Len(t, told.Items, 3, "one request, one notification and the callback")
}

func testFileSync(s *scene) {
	t := s.t
	id := s.server.Begin("file-sync", map[string]any{"path": "/docs"})
	s.expect("/copy").Reply(http.StatusOK, `{"files": 2, "cursor": "page-2"}`)
	second := s.crashDuring("/copy")
	require.Contains(t, second.Text, "page-2")
	midway := s.executions("file-sync")[0]
	require.Greater(t, midway.TimeoutAt.Sub(midway.CreatedAt), 10*time.Minute)
	require.JSONEq(t, `{"files": 2, "cursor": "page-2"}`, string(midway.Output))
	second.Reply(http.StatusOK, `{"files": 3}`)
	s.requireOutput(id, `{"files": 5}`)
	s.expect("/index").Reply(http.StatusOK, `{"files": 5}`)
	indexes := s.executions("file-index")
	require.Len(t, indexes, 1)
	s.requireOutput(indexes[0].ID, `{"files": 5}`)
}

func testCatalogue(s *scene) {
	s.expect("/products").Reply(http.StatusOK, `[{"sku": "a"}, {"sku": "b"}]`)
	id := s.executions("catalogue-sync", jobs.ExecutionInProgress)[0].ID
	for range 2 {
		if call := s.expect("/refresh"); call.Text == `{"sku":"a"}` {
			call.Reply(http.StatusOK, `{"sku": "a", "cents": 100}`)
		}
	}
	require.Eventually(s.t, func() bool {
		execution, err := s.server.Client.Execution(s.t.Context(), id, 0)
		return err == nil && execution.Jobs == 3
	}, enginetest.Patience, 10*time.Millisecond, "the first product is stored")
	s.crash()
	rest := s.expect("/refresh")
	require.JSONEq(s.t, `{"sku": "b"}`, rest.Text)
	rest.Reply(http.StatusOK, `{"sku": "b", "cents": 250}`)
	s.requireOutput(id, `[{"sku": "a", "cents": 100}, {"sku": "b", "cents": 250}]`)
	s.expect("/products") // the schedule goes on
}

func testJavaScript(s *scene) {
	id := s.server.Begin("report", map[string]any{"pages": 3})
	s.expect("/pages/1").Reply(http.StatusOK, `{"sum": 1}`)
	s.crashDuring("/pages/2").Reply(http.StatusOK, `{"sum": 20}`)
	s.expect("/pages/3").Reply(http.StatusOK, `{"sum": 300}`)
	s.requireOutput(id, `{"total": 321}`)
}
