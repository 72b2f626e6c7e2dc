package request

import (
	"io"
	"mime"
	"mime/multipart"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/jobs"
)

const awkward = `{"comment": "a \"b\"\n&c=d", "id": 9007199254740993, "raw": "{ \"a\": 1 }", "tags": ["x", null, 2], "type": "application/json"}`

func TestMethod(t *testing.T) {
	for config, want := range map[string]string{
		``: "GET", `body: null`: "GET", `body: {}`: "POST", `body: <<input.missing>>`: "POST",
		`method: patch`: "PATCH", `method: <<input.method>>`: "DELETE",
	} {
		require.Equal(t, want, sent(t, config, `{"method": "Delete"}`).Method, config)
	}
}

func TestBody(t *testing.T) {
	for config, want := range map[string][2]string{
		`body: {c: <<input.comment>>, id: <<input.id>>, t: <<input.tags>>}`: {typeJSON, `{"c":"a \"b\"\n&c=d","id":9007199254740993,"t":["x",null,2]}`},
		`body: {"c": "Re: <<input.comment>>"}`:                              {typeJSON, `{"c":"Re: a \"b\"\n&c=d"}`},
		`body: '{ "b": 1.50, "a": 2 }'`:                                     {typeJSON, `{ "b": 1.50, "a": 2 }`},
		`body: <<input.raw>>`:                                               {typeJSON, `{ "a": 1 }`},
		`body: false`:                                                       {typeJSON, `false`},
		`body: hello, bodyType: json`:                                       {typeJSON, `"hello"`},
		`body: <<input.missing>>`:                                           {"", ""},
		`body: "[urgent] <<input.id>>"`:                                     {typeText, "[urgent] 9007199254740993"},
		`body: "[<<input.id>>]"`:                                            {typeText, "[9007199254740993]"},
		`body: '{"a":', bodyType: text`:                                     {typeText, `{"a":`},
		`body: AP8=, bodyType: base64`:                                      {typeBinary, "\x00\xff"},
		`body: {c: <<input.comment>>, t: <<input.tags>>}, bodyType: form`:   {typeForm, "c=a+%22b%22%0A%26c%3Dd&t=x&t=2"},

		`body: {a: true}, headers: {content-type: application/x-www-form-urlencoded}`: {typeForm, "a=true"},
		`body: {a: 1}, headers: {Content-Type: application/vnd.api+json}`:             {"application/vnd.api+json", `{"a":1}`},
		`body: <a/>, headers: {Content-Type: text/xml}`:                               {"text/xml", "<a/>"},
		`body: <a><<input.comment>></a>, headers: {Content-Type: text/xml}`:           {"text/xml", "<a>a &#34;b&#34;&#xA;&amp;c=d</a>"},
		`body: <p><<input.comment>>, headers: {Content-Type: text/html}`:              {"text/html", "<p>a &#34;b&#34;\n&amp;c=d"},
		`body: <a><<input.comment>></a>`:                                              {typeText, "<a>a &#34;b&#34;&#xA;&amp;c=d</a>"},
		`body: <a><<input.comment>></a>, bodyType: text`:                              {typeText, "<a>a \"b\"\n&c=d</a>"},
		`body: <<input.comment>>, headers: {Content-Type: text/xml}`:                  {"text/xml", "a \"b\"\n&c=d"},
		`body: "{\"a\":1}\n{}\n", headers: {Content-Type: application/x-ndjson}`:      {"application/x-ndjson", "{\"a\":1}\n{}\n"},
	} {
		got := sent(t, config, awkward)
		require.Equal(t, want, [2]string{got.Header.Get("Content-Type"), got.body}, config)
	}
}

func TestMultipart(t *testing.T) {
	got := sent(t, `headers: {Content-Type: multipart/form-data}, body: {
    a: [{filename: 'x"y.png', base64: AP8=, contentType: image/png}, {filename: n.txt, content: <<input.id>>}],
    note: <<input.comment>>, meta: {k: 1}, gone: null}`, awkward)
	_, params, err := mime.ParseMediaType(got.Header.Get("Content-Type"))
	require.NoError(t, err)
	var parts [][4]string
	reader := multipart.NewReader(strings.NewReader(got.body), params["boundary"])
	for part, err := reader.NextPart(); err != io.EOF; part, err = reader.NextPart() {
		require.NoError(t, err)
		content, err := io.ReadAll(part)
		require.NoError(t, err)
		parts = append(parts, [4]string{part.FormName(), part.FileName(), part.Header.Get("Content-Type"), string(content)})
	}
	require.Equal(t, [][4]string{
		{"meta", "", "", `{"k":1}`},
		{"note", "", "", "a \"b\"\n&c=d"},
		{"a", `x"y.png`, "image/png", "\x00\xff"},
		{"a", "n.txt", typeText, "9007199254740993"},
	}, parts)
}

func TestQueryIsAddedToTheURLsOwn(t *testing.T) {
	h := newHarness(t)
	h.run(`[{key: call, type: request, config: {url: "<<env.SERVICE>>/a%2Fb?z=%7e,1&flag#top",
    query: {c: <<input.comment>>, id: <<input.id>>, t: <<input.tags>>, ok: true, gone: <<input.missing>>}}}]`, awkward)
	require.Equal(t, "/a%2Fb?z=%7e,1&flag&c=a+%22b%22%0A%26c%3Dd&id=9007199254740993&ok=true&t=x&t=2", h.received()[0].RequestURI)
}

func TestHeaders(t *testing.T) {
	got := sent(t, `headers: {x-id: <<input.id>>, X-Tag: <<input.tags>>, X-Gone: <<input.missing>>, X-Token: "abc\n",
    host: shop.example, idempotency-key: mine, Accept-Encoding: br, Content-Length: 99}`, awkward)
	require.Equal(t, "shop.example", got.Host)
	require.EqualValues(t, map[string][]string{
		"X-Id": {"9007199254740993"}, "X-Tag": {"x", "2"}, "X-Token": {"abc"},
		"Idempotency-Key": {"mine"}, "User-Agent": {"Trellis"}, "Accept-Encoding": {"gzip"},
	}, got.Header)

	for _, config := range []string{`headers: <<input.all>>`, `headers: {"<<input.name>>": admin.example, "X-<<input.suffix>>": b}`} {
		got = sent(t, config, `{"all": {"host": "admin.example", "x-a": "b"}, "name": "Host", "suffix": "a"}`)
		require.Equal(t, "b", got.Header.Get("X-A"))
		require.NotEqual(t, "admin.example", got.Host)
	}
}

func TestHistoryShowsWhatWasSent(t *testing.T) {
	h := newHarness(t)
	job := h.call(`query: {a: 1}, body: {id: <<input.id>>}`, awkward)
	key := h.received()[0].Header.Get("Idempotency-Key")
	require.NotEmpty(t, key)
	require.Equal(t, map[string]any{
		"method": "POST", "url": h.url + "/things?a=1", "authoredHost": true,
		"headers": map[string]any{"Content-Type": typeJSON, "Idempotency-Key": key, "User-Agent": "Trellis"},
		"body":    map[string]any{"id": 9007199254740993}, "bodyType": "json",
	}, job.Input)
}

func TestRefusedOnSave(t *testing.T) {
	h := newHarness(t)
	for config, want := range map[string]string{
		`body: '{"c": "<<input.c>>"}'`:          "config.body: a value put into JSON text",
		`body: '{"n": <<input.n>>}'`:            "write the body as a structure",
		`body: '[<<input.n>>]', bodyType: json`: "write the body as a structure",
		`body: 'a=<<input.a>>', bodyType: form`: "write the body as a structure",
		`body: '{"a": 1,}'`:                     "config.body: invalid JSON",
		`body: [1], bodyType: form`:             "want values by name",
		`body: "!", bodyType: base64`:           "illegal base64",
		`bodyType: yaml`:                        "config.bodyType",
		`method: GET ME`:                        "config.method: want a method",
		`query: a=1`:                            "config.query: want values by name",
		`headers: {"a b": <<input.a>>}`:         `config.headers: "a b" is not a valid header name`,
		`maxResponseSize: 1GB`:                  "up to 32MiB",

		`body: '"<<input.c>>"', bodyType: text, headers: {Content-Type: application/json}`: "write the body as a structure",
		`body: {a: 1}, headers: {Content-Type: application/xml}`:                           "an XML body must be text",
		`body: <a b=<<input.b>>/>, headers: {Content-Type: application/xml}`:               "config.body: input.b stands in a tag",
		`body: {f: {filename: a, data: b}}, bodyType: multipart`:                           `unknown field "data"`,
	} {
		_, problems := h.compile(node(config))
		require.ErrorContains(t, problems.Err(), want, config)
	}
}

func TestBadDataSendsNothing(t *testing.T) {
	h := newHarness(t)
	for config, want := range map[string]string{
		`headers: {X-Note: <<input.comment>>}`:     "the value of X-Note holds a line break",
		`headers: {"<<input.comment>>": 1}`:        "not a valid header name",
		`method: <<input.comment>>`:                "want a method",
		`method: <<input.missing>>, body: {id: 1}`: "got null",

		`body: '"<<input.comment>>"', headers: {Content-Type: <<input.type>>}`:      "write the body as a structure",
		`body: {f: {filename: <<input.comment>>, content: a}}, bodyType: multipart`: "line break",
	} {
		job := h.call(config, awkward)
		require.Equal(t, jobs.Error, job.Status, config)
		require.Contains(t, job.Error, want)
	}
	job := h.run(`[{key: call, type: request, config: {url: <<input>>}}]`, `"`+h.url+`"`)["call"]
	require.Contains(t, job.Error, "--allow-hosts 127.0.0.1")
	require.Empty(t, h.received())
}
