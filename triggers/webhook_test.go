package triggers_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/jobs"
)

const openHook = "triggers: [{type: webhook, config: {auth: {type: none}}}]"

func hookWith(key, config string) string {
	return fmt.Sprintf("key: %s\ntriggers: [{type: webhook, config: %s}]", key, config) + echo
}

func TestBodiesOfEveryShapeStartTheWorkflow(t *testing.T) {
	onEach(t, func(t *testing.T, s *server) {
		s.Apply(openHook + echo)
		const form = "--b\r\nContent-Disposition: form-data; name=\"note\"\r\n\r\nhi\r\n" +
			"--b\r\nContent-Disposition: form-data; name=\"scan\"; filename=\"a.txt\"\r\nContent-Type: text/plain\r\n\r\nabc\r\n--b--\r\n"
		for _, test := range []struct{ contentType, body, input string }{
			{"application/json", "", `{}`},
			{"application/json", "{ \"a\" :\"\\u00e9\\/\", \"n\": 9007199254740993 }\n", `{"a": "é/", "n": 9007199254740993}`},
			{"text/plain", `{"a": 1}`, `{"a": 1}`},
			{"text/plain", "a\x00b", `"a\u0000b"`},
			{"application/x-www-form-urlencoded", "a=1&b=x+y&b=z", `{"a": "1", "b": ["x y", "z"]}`},
			{"multipart/form-data; boundary=b", form, `{"note": "hi", "scan": {"filename": "a.txt", "contentType": "text/plain", "base64": "YWJj"}}`},
		} {
			execution := s.started(s.hook("test?page=2", test.body, "Content-Type", test.contentType))
			s.RequireOutput(execution, test.input)
			require.Equal(t, test.body, execution.Context["raw"])
			require.Equal(t, s.Value(`{"page": "2"}`), execution.Context["query"])
			require.Equal(t, test.contentType, execution.Context["headers"].(map[string]any)["content-type"])
		}
		binary := s.started(s.hook("test", "\xff\x00", "Content-Type", "image/png"))
		s.RequireOutput(binary, `{"filename": "body", "contentType": "image/png", "base64": "/wA="}`)
		require.Subset(t, binary.Context, map[string]any{"raw": "/wA=", "rawEncoding": "base64"})

		require.Equal(t, 400, s.hook("test", `{"a": `, "Content-Type", "application/json").status)
		require.Equal(t, 413, s.hook("test", strings.Repeat("a", 16<<20+1), "Expect", "100-continue").status)
		require.Len(t, executions(t, s.Harness, "test"), 7)
	})
}

func stripeSigned(secret string, at time.Time, body string) []string {
	mac := hmac.New(sha256.New, []byte(secret))
	fmt.Fprintf(mac, "%d.%s", at.Unix(), body)
	return []string{"Stripe-Signature", fmt.Sprintf("t=%d,v1=00,v1=%x,v0=00", at.Unix(), mac.Sum(nil))}
}

func TestAHookOpensOnlyToItsCredentialAndTellsStrangersNothing(t *testing.T) {
	t.Parallel()
	s := serve(t, "")
	unknown := s.hook("nothing", "{")
	require.Equal(t, 401, unknown.status)
	const stripeBody = "{ \"id\": \"evt_\\u0031\" }"
	// The GitHub and Standard Webhooks signatures are those that their makers publish as examples.
	for key, test := range map[string]struct {
		auth, secret, body string
		right, wrong       []string
	}{
		"own":    {"{token: <<env.S>>}", "open sesame", "", []string{"Authorization", "Bearer open sesame"}, asAdmin},
		"header": {"{token: '{{$env.S}}', header: X-Knock}", "open sesame", "", []string{"X-Knock", "open sesame"}, []string{"X-Knock", "open"}},
		"basic": {
			"{type: basic, username: Aladdin, password: <<env.S>>}", "open sesame", "",
			[]string{"Authorization", "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ=="}, []string{"Authorization", "Basic QWxhZGRpbjo="},
		},
		"github": {
			"{type: github, secret: <<env.S>>}", "It's a Secret to Everybody", "Hello, World!",
			[]string{"X-Hub-Signature-256", "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"},
			[]string{"X-Hub-Signature-256", "sha256="},
		},
		"standard": {
			"{type: standard-webhooks, secret: <<env.S>>, tolerance: 36500d}", "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", `{"test": 2432232314}`,
			[]string{"Webhook-Signature", "v1,old v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=", "Webhook-Id", "msg_p5jXN8AQM9LWM0D4loKWxJek", "Webhook-Timestamp", "1614265330"},
			[]string{"Webhook-Signature", "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=", "Webhook-Id", "another", "Webhook-Timestamp", "1614265330"},
		},
		"stripe": {
			"{type: stripe, secret: <<env.S>>}", "whsec_stripe", stripeBody,
			stripeSigned("whsec_stripe", time.Now(), stripeBody), stripeSigned("whsec_stripe", time.Now().Add(-6*time.Minute), stripeBody),
		},
	} {
		s.Apply(hookWith(key, "{auth: "+test.auth+"}"))
		for _, headers := range [][]string{test.right, stripeSigned("", time.Now(), test.body), {"X-Knock", ""}} {
			require.Equal(t, unknown, s.hook(key, test.body, headers...), "%s is open without its secret", key)
		}
		workflow, err := s.api.Workflow(t.Context(), key)
		require.NoError(t, err)
		require.Contains(t, string(workflow.Triggers[0].State), "the variable S is not set")

		s.secret("S", test.secret)
		require.Equal(t, unknown, s.hook(key, "{", "Content-Type", "application/json"), key)
		require.Equal(t, unknown, s.hook(key, test.body, test.wrong...), key)
		if test.body != "" {
			require.Equal(t, unknown, s.hook(key, test.body+" ", test.right...), key)
		}
		require.Empty(t, executions(t, s.Harness, key))
		execution := s.started(s.hook(key, test.body, test.right...))
		require.Equal(t, "[secret]", execution.Context["headers"].(map[string]any)[strings.ToLower(test.right[0])], key)
		require.NoError(t, s.DeleteEnv(t.Context(), "S"))
	}

	s.Apply(hookWith("default", "{}"))
	s.Apply("key: plain" + echo)
	require.Equal(t, unknown, s.hook("default", "", "Authorization", "Bearer wrong"))
	require.Equal(t, unknown, s.hook("plain", ""))
	require.Contains(t, s.hook("plain", "", asAdmin...).body, "has no webhook trigger")
	execution := s.started(s.hook("default", "", append([]string{"Cookie", "a=b", "X-Api-Key", "k", "X-Event", "push"}, asAdmin...)...))
	require.Subset(t, execution.Context["headers"], map[string]any{"authorization": "[secret]", "cookie": "[secret]", "x-api-key": "[secret]", "x-event": "push"})
}

func TestARepeatedDeliveryStartsNothing(t *testing.T) {
	onEach(t, func(t *testing.T, s *server) {
		s.Apply(hookWith("body", "{auth: {type: none}, dedupeKey: <<input.id>>}"))
		var deliveries sync.WaitGroup
		for range 8 {
			deliveries.Go(func() { s.hook("body", `{"id": 7}`) })
		}
		deliveries.Wait()
		require.Len(t, executions(t, s.Harness, "body"), 1)
		require.NotEqual(t, s.started(s.hook("body", `{"id": 7}`)).ID, s.started(s.hook("body", `{"id": 8}`)).ID)
		require.Equal(t, 422, s.hook("body", `{}`).status)

		s.Apply(hookWith("header", `{auth: {type: none}, dedupeKey: <<context.headers.x-delivery-token>>}`))
		s.Apply(hookWith("usual", `{auth: {type: none}}`))
		for key, header := range map[string]string{"header": "X-Delivery-Token", "usual": "Idempotency-Key"} {
			for _, value := range []string{"7", "8", "7"} {
				s.started(s.hook(key, "", header, value))
			}
			require.Len(t, executions(t, s.Harness, key), 2)
		}
	})
}

func TestAHookChangedOnOneServerIsChangedOnAll(t *testing.T) {
	t.Parallel()
	url := dbtest.Postgres(t)
	a, b := serve(t, url), serve(t, url)
	with := func(secret string) int {
		return b.hook("test", "", "Authorization", "Bearer "+secret, "Idempotency-Key", "same").status
	}
	a.Apply(openHook + echo)
	require.Equal(t, 200, with(""))
	a.secret("S", "first")
	a.Apply(hookWith("test", "{auth: {token: <<env.S>>}}"))
	require.Equal(t, 401, b.hook("test", "").status)
	require.Equal(t, 200, with("first"))
	a.secret("S", "second")
	require.Equal(t, 401, with("first"), "not even the reply to an earlier delivery")
	a.secret("S", "third")
	require.Equal(t, 200, with("third"))
	a.Apply(echo)
	require.Equal(t, 401, with("third"))
	require.Len(t, executions(t, a.Harness, "test"), 1)
}

func TestASyncHookAnswersAndAnswersARepeatTheSame(t *testing.T) {
	onEach(t, func(t *testing.T, s *server) {
		s.Apply("sync: true\n" + openHook + `
nodes:
  - {key: say, type: response-message, config: {message: Checked <<input.n>>}}
  - {key: sound, type: calculation, config: {expression: 1 / input.n}}
  - {key: small, type: condition, config: {expression: input.n < 10, rejectOnFalse: true}}
  - key: own
    type: condition
    config: {expression: input.body != nil}
    branches:
      - name: then
        nodes:
          - key: reply
            type: response
            config: {status: 201, headers: {x-id: <<system.executionId>>, content-type: <<input.type>>}, body: <<input.body>>}
  - {key: done, type: output, config: {value: {n: <<input.n>>}}}`)
		first := s.hook("test", `{"n": 1, "body": "<script>"}`, "Idempotency-Key", "a")
		require.Equal(t, 201, first.status, first.body)
		require.Equal(t, "<script>", first.body)
		require.Equal(t, "text/plain; charset=utf-8", first.header.Get("Content-Type"))
		require.Contains(t, first.header.Get("Content-Security-Policy"), "sandbox")
		require.NotEmpty(t, first.header.Get("X-Id"))
		require.Equal(t, `"a\""`, s.hook("test", `{"n": 1, "body": "a\"", "type": "application/json"}`).body)
		require.JSONEq(t, `{"n": 2}`, s.hook("test", `{"n": 2}`).body)

		refused := s.hook("test", `{"n": 11}`)
		require.Equal(t, 422, refused.status)
		require.Contains(t, refused.body, "Checked 11")
		for _, body := range []string{
			`{"n": 0}`, `{"n": 1, "body": "", "type": "text/html"}`, `{"n": 1, "body": "", "type": "image/svg+xml"}`,
			`{"n": 1, "body": "", "type": "text/plain, text/html"}`, `{"n": 1, "body": "", "type": "text/plain\r\nX: y"}`,
		} {
			require.Equal(t, 500, s.hook("test", body).status, body)
		}
		s.Apply("sync: true\n" + openHook + "\nnodes: [{key: a, type: response, config: {headers: {content-type: text/xml}, body: <a><<input>></a>}}]")
		require.Equal(t, "<a>&lt;b&gt;</a>", s.hook("test", "<b>").body)
		s.Apply(openHook + echo)
		require.Equal(t, first, s.hook("test", "", "Idempotency-Key", "a"))

		require.Contains(t, s.Problems("nodes: [{key: a, type: response}]"), "only a sync workflow can")
		require.Contains(t, s.Problems("sync: true\nnodes: [{key: a, type: response, config: {headers: {set-cookie: a=b}}}]"), "cannot set Set-Cookie")
	})
}

func TestWorkflowsThatTriggerEachOtherAreStopped(t *testing.T) {
	onEach(t, func(t *testing.T, s *server) {
		s.secret("TOKEN", token)
		post := func(path string) string {
			return fmt.Sprintf("\nnodes: [{key: post, type: request, config: {method: POST, url: '%s%s', headers: {Authorization: Bearer <<env.TOKEN>>}}}]", s.web.URL, path)
		}
		s.Apply("key: ping\ntriggers: [{type: webhook}]" + post("/v1/events/pong"))
		s.Apply("key: pong\ntriggers: [{type: event, config: {name: pong}}]" + post("/hooks/ping"))
		s.Begin("ping", "")
		eventually(t, func() bool { return len(executions(t, s.Harness, "pong")) >= 10 })
		last := s.Finish(executions(t, s.Harness, "pong")[0].ID)
		require.Equal(t, jobs.ExecutionFailed, last.Status)
		require.Contains(t, fmt.Sprint(s.AllJobs(last.ID)[0].Result), "more than 20 deep: ping > pong > ping")
		require.Len(t, executions(t, s.Harness, ""), 20)
	})
}
