package plugins

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/jobs"
)

func TestExamplesRunAsProcesses(t *testing.T) {
	dir := t.TempDir()
	output, err := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", dir, "./...").CombinedOutput()
	require.NoError(t, err, "%s", output)
	for name, test := range map[string]func(*testing.T, *enginetest.Harness, string){
		"random-string": testRandomString, "payment": testPayment, "split": testSplit,
	} {
		t.Run(name, func(t *testing.T) {
			file, err := os.ReadFile(name + "/workflow.yaml")
			require.NoError(t, err)
			test(t, enginetest.Open(t, engine.Config{DataDir: t.TempDir(), Plugins: dir}), string(file))
		})
	}
}

func testRandomString(t *testing.T, h *enginetest.Harness, file string) {
	with := func(config string) string { return strings.Replace(file, "{digit: 8}", config, 1) }
	for config, digits := range map[string]int{"{digit: 8}": 8, "{}": 6, "{digit: 1}": 1, "{digit: <<input.n>>}": 10} {
		require.Regexp(t, fmt.Sprintf(`^\d{%d}$`, digits), h.Run(with(config), `{"n": 10}`).Output)
	}
	require.NotEqual(t, h.Run(with("{digit: 10}"), "").Output, h.Run(with("{digit: 10}"), "").Output)
	for _, config := range []string{"{digit: 0}", "{digit: 11}", "{digit: six}"} {
		require.Contains(t, h.Problems(with(config)), "config.digit")
	}
}

func testPayment(t *testing.T, h *enginetest.Harness, file string) {
	provider, key := enginetest.NewService(t), h.Apply(file)
	_, err := h.SetEnv(t.Context(), "PAYMENTS", provider.URL, false)
	require.NoError(t, err)
	_, err = h.SetEnv(t.Context(), "PAYMENTS_TOKEN", "a token for tests", true)
	require.NoError(t, err)
	begin := func() (id, webhook string) {
		id = h.Begin(key, `{"cents": 1250}`).ID
		call := provider.Next()
		require.Equal(t, "Bearer a token for tests", call.Header.Get("Authorization"))
		require.NotEmpty(t, call.Key())
		asked := h.Value(call.Text).(map[string]any)
		require.Equal(t, 1250, asked["amount"])
		call.Reply(http.StatusCreated, `{"id": "p1"}`)
		h.WaitAt(id, "pay", jobs.WaitCallback)
		return id, asked["webhook"].(string)
	}

	id, webhook := begin()
	h.Restart(time.Hour)
	require.NoError(t, h.Answer(t.Context(), webhook, h.Value(`{"id": "p1", "status": "processing"}`)))
	h.WaitAt(id, "pay", jobs.WaitCallback)
	require.NoError(t, h.Answer(t.Context(), webhook, h.Value(`{"id": "p1", "status": "paid"}`)))
	h.RequireOutput(h.Finish(id), `{"id": "p1", "amount": 1250, "currency": "EUR"}`)

	id, webhook = begin()
	require.NoError(t, h.Answer(t.Context(), webhook, h.Value(`{"id": "p1", "status": "declined"}`)))
	require.Equal(t, "payment p1 was declined", h.Finish(id).Error.Message)

	id, _ = begin()
	h.Restart(3 * time.Hour)
	require.Equal(t, "payment p1 was not made within 2h", h.Finish(id).Error.Message)
}

func testSplit(t *testing.T, h *enginetest.Harness, file string) {
	key, counts := h.Apply(file), map[string]int{}
	run := func(customer int) string {
		return fmt.Sprint(h.Finish(h.Begin(key, fmt.Sprintf(`{"customer": "c%d"}`, customer)).ID).Output)
	}
	for customer := range 100 {
		chosen := run(customer)
		if counts[chosen]++; counts[chosen] <= 5 {
			require.Equal(t, chosen, run(customer))
		}
	}
	require.Len(t, counts, 2)
	require.InDelta(t, 90, counts["map[result:100 variant:usual]"], 7)
	require.InDelta(t, 10, counts["map[result:80 variant:discount]"], 7)
	require.Contains(t, h.Problems(strings.Replace(file, "usual: 9", "usal: 9", 1)), "there is no branch named usal")
}
