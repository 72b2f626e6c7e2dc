package request

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/jobs"
)

func dropConnection(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func TestRetryAndCatchTogether(t *testing.T) {
	const workflow = `
  - key: guard
    type: try
    branches:
      - name: body
        nodes:
          - {key: call, type: request, retry: {attempts: 3, delay: 1s}, config: {url: <<env.SERVICE>>, responseType: json}}
      - name: catch
        nodes:
          - key: report
            type: request
            config: {url: <<env.SERVICE>>, body: [<<jobsMapByNodeKey.call.status>>, <<jobsMapByNodeKey.call.body>>]}`
	down := reply(http.StatusServiceUnavailable, `{"why":"busy"}`, "Content-Type", typeJSON)
	for name, c := range map[string]struct {
		replies []http.HandlerFunc
		bodies  []string
	}{
		"fails once":   {[]http.HandlerFunc{down, reply(http.StatusOK, "{}")}, []string{"", ""}},
		"always fails": {[]http.HandlerFunc{down}, []string{"", "", "", `[503,{"why":"busy"}]`}},
		"a web page":   {[]http.HandlerFunc{reply(http.StatusOK, "<p>")}, []string{"", "", "", `[200,"<p>"]`}},
	} {
		h := newHarness(t, c.replies...)
		h.run(workflow, "null")
		var bodies []string
		for _, call := range h.received() {
			bodies = append(bodies, call.body)
		}
		require.Equal(t, c.bodies, bodies, name)
	}
}

func TestRetrySendsTheSameBytesWhenAsked(t *testing.T) {
	h := newHarness(t, reply(http.StatusTooManyRequests, "", "Retry-After", "600"), reply(http.StatusOK, ""))
	began := h.Now()
	job := h.run(`[{key: call, type: request, retry: {attempts: 2, delay: 1s},
    config: {url: <<env.SERVICE>>, bodyType: multipart, body: {at: <<system.now>>, f: {filename: a, content: b}}}}]`, "null")["call"]
	require.Equal(t, jobs.Resolved, job.Status, job.Error)
	require.Equal(t, 10*time.Minute, h.Since(began))
	calls := h.received()
	require.Equal(t, calls[0].Header, calls[1].Header)
	require.Equal(t, calls[0].body, calls[1].body)
}

func TestAtMostOnceIsNotReplayedOnABrokenConnection(t *testing.T) {
	for _, config := range []string{"", "body: {n: 1}"} {
		for once, want := range map[bool]int{false: 3, true: 2} {
			h := newHarness(t, reply(http.StatusOK, ""), dropConnection)
			job := h.run(fmt.Sprintf(`[{key: warm, type: request, config: {url: <<env.SERVICE>>}},
    {key: call, type: request, atMostOnce: %t, config: {url: <<env.SERVICE>>, %s}}]`, once, config), "null")["call"]
			require.Equal(t, jobs.Error, job.Status)
			require.Len(t, h.received(), want)
		}
	}
}

func TestTimeLimit(t *testing.T) {
	silent := func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
	stalling := func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}
	const timed = `[{key: call, type: request, timeout: %s, config: {url: <<env.SERVICE>>}}]`
	for _, handler := range []http.HandlerFunc{silent, stalling} {
		h := newHarness(t, handler)
		require.Equal(t, jobs.Aborted, h.run(fmt.Sprintf(timed, "20ms"), "null")["call"].Status)

		h.timeout = 20 * time.Millisecond
		job := h.call("", "null")
		require.Equal(t, jobs.Aborted, job.Status)
		require.Contains(t, job.Error, "no full reply within 20ms")
	}

	h := newHarness(t)
	h.timeout = time.Nanosecond
	require.Equal(t, jobs.Resolved, h.run(fmt.Sprintf(timed, "1m"), "null")["call"].Status)
}

func TestMessagesQuoteOnlyTheOrigin(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		" answered 404 Not Found":                                    reply(http.StatusNotFound, ""),
		": the connection closed before the reply was complete: EOF": dropConnection,
		": more than 10 redirects":                                   reply(http.StatusFound, "", "Location", "?secret"),
	} {
		h := newHarness(t, handler)
		address := strings.Replace(h.url, "://", "://user:secret@", 1) + "/secret?key=secret"
		job := h.run(`[{key: call, type: request, config: {url: "`+address+`"}}]`, "null")["call"]
		require.Equal(t, "GET "+h.url+want, job.Error)
		_, password, _ := h.received()[0].BasicAuth()
		require.Equal(t, "secret", password)
	}
}

func BenchmarkThreeCalls(b *testing.B) {
	h := newHarness(b, reply(http.StatusOK, `{"n":1}`, "Content-Type", typeJSON))
	program, problems := h.compile(`
  - {key: a, type: request, config: {url: <<env.SERVICE>>/next, body: {n: <<input>>}}}
  - {key: b, type: request, config: {url: <<env.SERVICE>>/next, body: {n: <<jobsMapByNodeKey.a.body.n>>}}}
  - {key: c, type: request, config: {url: <<env.SERVICE>>/next, body: {n: <<jobsMapByNodeKey.b.body.n>>}}}`)
	require.Empty(b, problems)
	b.ReportAllocs()
	for b.Loop() {
		require.Equal(b, jobs.Resolved, h.execute(program, 0)["c"].Status)
		h.mu.Lock()
		h.calls = h.calls[:0]
		h.mu.Unlock()
	}
}
