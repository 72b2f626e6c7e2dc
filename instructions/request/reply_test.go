package request

import (
	"compress/gzip"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/jobs"
)

func TestReplyBody(t *testing.T) {
	for name, c := range map[string]struct {
		config, contentType, body string
		want                      any
		base64, fails             bool
	}{
		"every digit":         {contentType: typeJSON, body: `[9007199254740993]`, want: []any{9007199254740993}},
		"JSON with a BOM":     {contentType: "Application/Problem+JSON; charset=UTF-8", body: "\uFEFFtrue", want: true},
		"unlabelled JSON":     {contentType: typeText, body: ` {"a":1}`, want: map[string]any{"a": 1}},
		"text":                {contentType: typeText, body: "007", want: "007"},
		"text with a bracket": {body: "[ok] done", want: "[ok] done"},
		"zero byte":           {contentType: typeText, body: "a\x00b", want: "a\x00b"},
		"empty":               {config: "responseType: json", contentType: typeJSON},
		"head":                {config: "method: HEAD, maxResponseSize: 1", contentType: typeJSON, body: "{}"},
		"as text":             {config: "responseType: text", contentType: typeJSON, body: "{}", want: "{}"},
		"as base64":           {config: "responseType: base64", contentType: typeJSON, body: "{}", want: "e30=", base64: true},
		"as JSON":             {config: "responseType: json", contentType: "text/html", body: "1", want: 1},
		"Latin-1":             {contentType: "text/csv; charset=ISO-8859-1", body: "caf\xe9", want: "café"},
		"UTF-16":              {contentType: "application/json; charset=utf-16", body: "\xfe\xff\x001", want: 1},
		"not UTF-8":           {contentType: typeText, body: "caf\xe9", want: "Y2Fm6Q==", base64: true},
		"not Shift JIS":       {contentType: "text/plain; charset=shift_jis", body: "\xff", want: "/w==", base64: true},
		"image":               {contentType: "image/png; charset=ISO-8859-1", body: "\xe9", want: "6Q==", base64: true},
		"page, not JSON":      {config: "responseType: json", contentType: "text/html", body: "<p>", want: "<p>", fails: true},
		"page, not accepted":  {config: "headers: {accept: application/json}", contentType: "text/html", body: "<p>", want: "<p>", fails: true},
		"page, accepted":      {config: `headers: {accept: "application/json, */*"}`, contentType: "text/html", body: "<p>", want: "<p>"},
		"half a pair":         {contentType: typeJSON, body: `"\ud800"`, want: `"\ud800"`, fails: true},
		"bytes, not JSON":     {contentType: typeJSON, body: "\xe9", want: "6Q==", base64: true, fails: true},
	} {
		job := newHarness(t, reply(http.StatusOK, c.body, "Content-Type", c.contentType)).call(c.config, "null")
		require.Equal(t, map[bool]jobs.Status{false: jobs.Resolved, true: jobs.Failed}[c.fails], job.Status, "%s: %s", name, job.Error)
		require.Equal(t, c.want, resultOf(job)["body"], name)
		require.Equal(t, c.base64, resultOf(job)["bodyEncoding"] == "base64", name)
	}
}

func TestReplyHeaders(t *testing.T) {
	job := newHarness(t, reply(http.StatusNoContent, "", "Date", "today", "Link", "a", "Link", "b", "Set-Cookie", "a=1", "X-Name", "caf\xe9")).call("", "null")
	require.Equal(t, map[string]any{
		"status": 204, "body": nil,
		"headers": map[string]any{"date": "today", "link": "a, b", "set-cookie": []any{"a=1"}, "x-name": "café"},
	}, job.Result)
}

func TestReplySizeLimit(t *testing.T) {
	h := newHarness(t, reply(http.StatusOK, strings.Repeat("a", 1024)))
	require.Equal(t, jobs.Resolved, h.call("maxResponseSize: 1KiB", "null").Status)
	require.Contains(t, h.call("maxResponseSize: 1023", "null").Error, "raise maxResponseSize")

	h = newHarness(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		zipped, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
		_, _ = zipped.Write(make([]byte, defaultMaxResponseSize+1))
		_ = zipped.Close()
	})
	require.Contains(t, h.call("", "null").Error, "larger than 10 MiB")
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	in := func(d time.Duration) string { return now.Add(d).Format(http.TimeFormat) }
	for headers, want := range map[[2]string]time.Duration{
		{"120"}: 2 * time.Minute, {"99999999999999999999999"}: maxRetryAfter, {"-1"}: 0, {"soon"}: 0,
		{in(time.Hour)}: time.Hour, {in(-time.Hour)}: 0, {in(99 * time.Hour)}: maxRetryAfter,
		{in(time.Hour), in(59 * time.Minute)}: time.Minute,
	} {
		require.Equal(t, want, retryAfter(http.Header{"Retry-After": {headers[0]}, "Date": {headers[1]}}, now), headers)
	}
}
