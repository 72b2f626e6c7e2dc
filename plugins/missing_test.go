//go:build unix

package plugins_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/jobs"
)

func TestExecutionsAreKeptWhileTheirPluginIsMissing(t *testing.T) {
	t.Parallel()
	f := newFolder(t).install("probe", "probe")
	h := enginetest.Open(t, engine.Config{DataDir: t.TempDir(), Plugins: f.dir})
	file := "key: needy\n" + single("type: probe, config: {do: wait}")
	waiting := h.Begin(h.Apply(file), "").ID
	url := h.URL(waiting, "a")
	delayed := h.Begin(h.Apply("key: later\nnodes: [{key: d, type: delay, config: {duration: 1h}}, {key: a, type: probe, config: {do: echo}}]"), "").ID

	f.install("probe", "future")
	h.Restart(2 * time.Hour)
	_, definition, err := h.Workflow(t.Context(), "needy", 0)
	require.NoError(t, err)
	require.Equal(t, []string{"probe"}, h.MissingTypes(definition))
	require.Contains(t, h.Problems(file), "unknown type probe")
	err = h.Answer(t.Context(), url, "early")
	require.ErrorIs(t, err, engine.ErrUnavailable)
	require.ErrorContains(t, err, "probe")
	h.RequireOutput(h.Run(single("type: calculation, config: {expression: 1}"), ""), "1")
	require.False(t, h.Get(delayed).Status.Final())

	f.install("probe", "probe")
	eventually(t, func() bool { return h.MissingTypes(definition) == nil })
	require.NoError(t, h.Answer(t.Context(), url, "at last"))
	h.RequireOutput(h.Finish(waiting), `["answered", "at last"]`)
	h.Skip(time.Minute)
	require.Equal(t, jobs.ExecutionCompleted, h.Finish(delayed).Status)
}

func TestAStepUnderWayOutlastsItsPluginsRemoval(t *testing.T) {
	t.Parallel()
	f := newFolder(t).install("probe", "probe")
	h, service := enginetest.Open(t, engine.Config{Plugins: f.dir}), enginetest.NewService(t)
	id := h.Begin(h.Apply(single("type: probe, config: {do: get, value: '"+service.URL+"'}")), "").ID
	call, pid := service.Next(), h.Plugins()[0].PID

	f.remove("probe")
	eventually(t, func() bool { return len(h.Plugins()) == 0 })
	call.Reply(http.StatusOK, "")
	eventually(t, gone(pid))
	f.install("probe", "probe")
	h.RequireOutput(h.Finish(id), "200")
	require.Zero(t, service.Unseen())
}
