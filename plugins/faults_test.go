//go:build unix

package plugins_test

import (
	"net/http"
	"os"
	"regexp"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/plugins"
)

func startFaulty(t *testing.T, limits plugins.Limits) (*folder, *enginetest.Harness) {
	f := newFolder(t).install("faulty", "faulty faulty fine").install("other", "faulty other spared").open(limits)
	return f, f.engine()
}

func do(what string) string { return single("type: faulty, config: {do: " + what + "}") }

func calling(kind string, service *enginetest.Service) string {
	return "type: " + kind + ", config: {do: get, url: '" + service.URL + "'}"
}

func check(t *testing.T, f *folder, node string) nodes.Problems {
	file, problems := nodes.Parse([]byte("key: test\n" + single(node)))
	require.Empty(t, problems)
	return f.Check(t.Context(), file.Workflow)
}

func TestAKillFailsOnlyThatPluginsJobs(t *testing.T) {
	t.Parallel()
	f, h := startFaulty(t, plugins.Limits{})
	service := enginetest.NewService(t)
	lost := h.Begin(h.Apply(single(calling("faulty", service))), "")
	service.Next()
	retried := h.Begin(h.Apply(single("retry: {attempts: 2, delay: 0s}, "+calling("faulty", service))), "")
	first := service.Next()
	spared := h.Begin(h.Apply(single(calling("other", service))), "")
	bystander := service.Next()

	require.NoError(t, syscall.Kill(f.health("faulty").PID, syscall.SIGKILL))
	requireFailure(t, h.Finish(lost.ID), jobs.Error, "plugin faulty stopped during the call: it exited (signal: killed)")
	second := service.Next()
	require.Equal(t, first.URL.RawQuery, second.URL.RawQuery, "the idempotency key")
	second.Reply(http.StatusOK, "")
	bystander.Reply(http.StatusOK, "")
	h.RequireOutput(h.Finish(retried.ID), `"fine"`)
	h.RequireOutput(h.Finish(spared.ID), `"spared"`)
	require.Equal(t, []int{1, 0}, []int{f.health("faulty").Crashes, f.health("other").Crashes})
}

func TestACallWaitsForAPluginThatWasKilledWhileIdle(t *testing.T) {
	t.Parallel()
	f, h := startFaulty(t, plugins.Limits{})
	h.RequireOutput(h.Run(do("nothing"), ""), `"fine"`)
	pid := f.health("faulty").PID
	require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
	eventually(t, func() bool { return syscall.Kill(pid, 0) != nil })
	h.RequireOutput(h.Run(do("nothing"), ""), `"fine"`)
}

func TestSIGTERMLetsStepsFinish(t *testing.T) {
	t.Parallel()
	f, h := startFaulty(t, plugins.Limits{})
	service, pid := enginetest.NewService(t), f.health("faulty").PID
	id := h.Begin(h.Apply(single(calling("faulty", service))), "").ID
	call := service.Next()
	require.NoError(t, syscall.Kill(pid, syscall.SIGTERM))
	call.Reply(http.StatusOK, "")
	h.RequireOutput(h.Finish(id), `"fine"`)
	eventually(t, gone(pid))
}

func TestACrashIsNamedAndRestartsComeLaterEachTime(t *testing.T) {
	t.Parallel()
	f, h := startFaulty(t, plugins.Limits{})
	for range 3 {
		requireFailure(t, h.Run(do("crash"), ""), jobs.Error, `it exited (exit status 2), having written "panic: a goroutine with *** fell over"`)
	}
	h.RequireOutput(h.Run(do("nothing"), ""), `"fine"`)
	require.Equal(t, []string{"after=100ms", "after=200ms", "after=400ms"}, regexp.MustCompile(`after=\w+`).FindAllString(f.logged(), -1))
	health := f.health("faulty")
	require.Equal(t, []any{plugins.Running, 3, ""}, []any{health.Status, health.Crashes, health.Error})
	require.Contains(t, health.LastCrash, "fell over")
}

func TestAStepThatHangsIsCutOffAndItsProcessReplaced(t *testing.T) {
	t.Parallel()
	f, h := startFaulty(t, plugins.Limits{Step: 300 * time.Millisecond, Hang: time.Second})
	service, pid := enginetest.NewService(t), f.health("faulty").PID
	patient := h.Begin(h.Apply(single("timeout: 1m, "+calling("faulty", service))), "")
	call := service.Next()

	obedient := h.Run(do("linger"), "")
	requireFailure(t, obedient, jobs.Aborted, "timed out after 300ms, the limit for a plugin's node that has no timeout")
	require.Equal(t, []string{"still here"}, h.AllJobs(obedient.ID)[0].Log)
	requireFailure(t, h.Run(do("hang"), ""), jobs.Aborted, "timed out after 300ms")
	health := f.until("faulty", func(h plugins.Health) bool { return h.Status == plugins.Running && h.PID != pid })
	require.Contains(t, health.LastCrash, "a call was still running 1s after it was cancelled")

	call.Reply(http.StatusOK, "")
	h.RequireOutput(h.Finish(patient.ID), `"fine"`)
	eventually(t, gone(pid))
}

func TestAProcessThatHangsIsKilled(t *testing.T) {
	t.Parallel()
	f, h := startFaulty(t, plugins.Limits{Hang: time.Second})
	service, pid := enginetest.NewService(t), f.health("faulty").PID
	id := h.Begin(h.Apply(single(calling("faulty", service))), "").ID
	service.Next()
	require.NoError(t, syscall.Kill(pid, syscall.SIGSTOP))
	requireFailure(t, h.Finish(id), jobs.Error, "it hung: it did not answer for 1s, and was killed")
	h.RequireOutput(h.Run(do("nothing"), ""), `"fine"`)
	eventually(t, gone(pid))

	pid = f.health("faulty").PID
	require.NoError(t, syscall.Kill(pid, syscall.SIGSTOP))
	f.Close()
	require.True(t, gone(pid)())
}

func TestWhatCannotBeCarriedFailsOnlyItsJob(t *testing.T) {
	t.Parallel()
	f, h := startFaulty(t, plugins.Limits{})
	requireFailure(t, h.Run(do("flood"), ""), jobs.Error, "over the limit of 100 MiB")
	requireFailure(t, h.Run(do("signal"), ""), jobs.Error, "a plugin cannot use Outcome.Signal")
	h.RequireOutput(h.Run(do("nothing"), ""), `"fine"`)
	require.Zero(t, f.health("faulty").Crashes)
}

func TestACheckThatGoesWrongRefusesTheSave(t *testing.T) {
	t.Parallel()
	f, h := startFaulty(t, plugins.Limits{Check: time.Second})
	require.ErrorContains(t, check(t, f, "type: faulty, config: {do: panic in check}"), "panicked while checking this node: a bad setting")
	require.ErrorContains(t, check(t, f, "type: faulty, config: {do: hang in check}"), "could not be checked: its plugin did not answer within 1s")
	require.ErrorContains(t, check(t, f, "type: faulty, config: {do: exit in check}"), "it exited (exit status 4)")
	h.RequireOutput(h.Run(do("nothing"), ""), `"fine"`)
	require.Empty(t, check(t, f, "type: faulty"))
}

func TestAVersionCompiledWhileItsPluginHangsRunsLater(t *testing.T) {
	t.Parallel()
	f, h := startFaulty(t, plugins.Limits{})
	pid := f.health("faulty").PID
	require.NoError(t, syscall.Kill(pid, syscall.SIGSTOP))
	key := h.Apply(do("nothing"))
	require.NoError(t, syscall.Kill(pid, syscall.SIGCONT))
	h.RequireOutput(h.Finish(h.Begin(key, "").ID), `"fine"`)
}

func TestAPluginIsKeptApartFromTheServer(t *testing.T) {
	t.Parallel()
	f, h := startFaulty(t, plugins.Limits{})
	require.NotEmpty(t, os.Getenv("PATH"))
	environment := h.Run(do("environment"), "").Output.(string)
	require.NotRegexp(t, `(?m)^(PATH|HOME)=`, environment)
	require.NoDirExists(t, regexp.MustCompile(`SOCKET_DIR=(.+)`).FindStringSubmatch(environment)[1])

	h.Run(do("print"), "")
	eventually(t, func() bool {
		return regexp.MustCompile(`plugin=faulty line="the password is \*\*\*"`).MatchString(f.logged())
	})

	child := h.Run(do("child"), "").Output.(int)
	f.Close()
	eventually(t, gone(child))
}
