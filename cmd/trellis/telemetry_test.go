package main

import (
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	tracev1 "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/internal/servertest"
)

func fetch(t *testing.T, method, url, body string, headers ...string) (int, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	require.NoError(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	reply, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	return reply.StatusCode, string(text)
}

func TestATraceFollowsAnExecutionThroughARestartAChildAndARequest(t *testing.T) {
	t.Parallel()
	const traceID, callerSpan = "0123456789abcdef0123456789abcdef", "1111111111111111"
	exported := make(chan *tracev1.Span, 100)
	sink := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var export collector.ExportTraceServiceRequest
		body, _ := io.ReadAll(r.Body)
		assert.NoError(t, proto.Unmarshal(body, &export))
		for _, span := range export.GetResourceSpans()[0].GetScopeSpans()[0].GetSpans() {
			exported <- span
		}
	}))
	defer sink.Close()
	service := enginetest.NewService(t)
	s := servertest.Start(t, servertest.Options{Env: []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + sink.URL}})
	s.SetEnv("SERVICE", service.URL)
	s.Publish(calls)
	s.Publish(`{key: parent, nodes: [{key: go, type: signal, config: {name: go}}, {key: child, type: subflow, config: {workflow: calls}}]}`)

	status, _ := fetch(t, "POST", s.URL+"/v1/workflows/parent/executions", `{"id": "a"}`,
		"Authorization", "Bearer "+s.Token, "Traceparent", "00-"+traceID+"-"+callerSpan+"-01")
	require.Equal(t, http.StatusCreated, status)
	s.Stop()
	s.Restart()
	succeed(t, s.Command("executions", "signal", "a", "go"))
	call := service.Next()
	call.Reply(500, "{}")
	s.Finished("a")
	s.Stop()

	close(exported)
	spans, names, parents := map[string]*tracev1.Span{}, map[string]string{callerSpan: "caller"}, map[string]string{}
	for span := range exported {
		require.Equal(t, traceID, hex.EncodeToString(span.GetTraceId()))
		spans[span.GetName()], names[hex.EncodeToString(span.GetSpanId())] = span, span.GetName()
	}
	for name, span := range spans {
		parents[name] = names[hex.EncodeToString(span.GetParentSpanId())]
	}
	require.Equal(t, map[string]string{
		"start parent": "caller", "execution parent": "start parent",
		"start calls": "start parent", "execution calls": "start calls", "request call": "start calls",
	}, parents)
	require.Equal(t, "00-"+traceID+"-"+hex.EncodeToString(spans["request call"].GetSpanId())+"-01", call.Header.Get("Traceparent"))
	require.Equal(t, tracev1.Status_STATUS_CODE_ERROR, spans["execution parent"].GetStatus().GetCode())
}

func TestMetricsAndTheLogTellOfOutcomesAndQueues(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, database string) {
		s := servertest.Start(t, servertest.Options{Database: database})
		s.Publish(fails)
		s.Publish(`{key: gated, concurrency: {limit: 1}, nodes: [{key: answer, type: callback}]}`)
		s.Publish(`{key: naps, nodes: [{key: nap, type: delay, config: {duration: 1ms}}]}`)
		failed := s.Finished(s.Begin("fails", nil)).ID
		s.AwaitLog(`did not complete.* execution=` + failed + ` workflow=fails status=failed node=stop error="out of stock"`)
		s.Finished(s.Begin("naps", nil))
		for range 3 {
			s.Begin("gated", nil)
		}

		_, totals := fetch(t, "GET", s.URL+"/metrics", "")
		for _, line := range []string{
			`trellis_executions_finished_total{status="failed"} 1`, `trellis_executions_finished_total{status="timedout"} 0`,
			`trellis_executions{status="pending"} 2`, `trellis_queue_depth{queue="limit"} 2`, `trellis_database_up 1`,
		} {
			require.Contains(t, totals, line+"\n")
		}
		require.Regexp(t, `trellis_queue_age_seconds{queue="limit"} \d+\.\d`, totals)
		require.Regexp(t, `trellis_timer_lateness_seconds_count [1-9]`, totals)
		require.NotContains(t, totals, "naps")

		_, details := fetch(t, "GET", s.URL+"/metrics", "", "Authorization", "Bearer "+s.Token)
		require.Contains(t, details, `trellis_execution_duration_seconds_count{status="completed",workflow="naps"} 1`)
		status, _ := fetch(t, "GET", s.URL+"/metrics", "", "Authorization", "Bearer wrong")
		require.Equal(t, http.StatusUnauthorized, status)
	})
}
