package api_test

import (
	"crypto/sha256"
	"encoding/base64"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/trellis-workflow/trellis/sdk/client"
)

const (
	typeMultipart = "multipart/form-data; boundary=B"
	firstPart     = "--B\r\nContent-Disposition: form-data; name=a\r\n\r\n1\r\n"
)

func TestACallbackTakesBodiesOfEveryShape(t *testing.T) {
	t.Parallel()
	f := setup(t)
	for name, test := range map[string]struct{ contentType, query, body, want string }{
		"JSON":               {typeJSON + "; charset=utf-8", "", ` {"order" : 9007199254740993}`, `{"order":9007199254740993}`},
		"JSON scalar":        {"Application/Vnd.Bank+JSON", "", "42", `42`},
		"JSON as text":       {"text/plain", "", "\uFEFF[\"a\"]", `["a"]`},
		"JSON as a form":     {typeForm, "", `{"a": "b=c&d"}`, `{"a":"b=c&d"}`},
		"JSON with no label": {"", "", `{"a": 1}`, `{"a":1}`},
		"form":               {typeForm, "", "a=1+2&b=%C3%A9&b=\n", `{"a":"1 2","b":["é",""]}`},
		"empty form":         {typeForm, "", "", `{}`},
		"multipart":          {typeMultipart, "", firstPart + "--B--\r\n", `{"a":"1"}`},
		"text":               {"text/plain", "", "[done] 007\x00\n", `"[done] 007\u0000\n"`},
		"digits as text":     {"text/plain", "", "42", `"42"`},
		"text as a form":     {typeForm, "", "approved", `"approved"`},
		"empty":              {"", "", "", `null`},
		"empty JSON":         {typeJSON, "", "", `null`},
		"query alone":        {"", "?decision=approve", "", `{"decision":"approve"}`},
		"body over query":    {typeJSON, "?decision=approve", `{"a":1}`, `{"a":1}`},
	} {
		t.Run(name, func(t *testing.T) {
			id, link := f.waiting(t, "ask")
			reply := f.send(t, "POST", link+test.query, test.body, "Content-Type", test.contentType)
			require.Equal(t, map[string]any{"status": "accepted"}, reply.object(t, 200))
			require.Equal(t, test.want, f.output(t, id))
		})
	}
}

func TestARefusedAnswerDoesNotUseTheWaitUp(t *testing.T) {
	t.Parallel()
	f := setup(t)
	f.publish(t, "strict", `{key: strict, nodes: [{key: a, type: callback, config: {schema: {type: object, required: [paid]}}}]}`)
	id, link := f.waiting(t, "strict")
	for name, test := range map[string]struct {
		contentType, body string
		status            int
		says              string
	}{
		"broken JSON":           {typeJSON, `{"paid": `, 400, "invalid JSON"},
		"broken JSON as a form": {typeForm, `{"paid": `, 400, "invalid JSON"},
		"broken form":           {typeForm, "paid=100%", 400, "%25"},
		"form not in UTF-8":     {typeForm, "paid=%E9", 400, "UTF-8"},
		"text not in UTF-8":     {"text/plain", "\xe9", 400, "UTF-8"},
		"multipart cut off":     {typeMultipart, firstPart + "--B\r\n", 400, "cut off"},
		"file":                  {typeMultipart, "--B\r\nContent-Disposition: form-data; name=a; filename=a\r\n\r\n1\r\n--B--", 415, "file"},
		"against the schema":    {typeJSON, `{}`, 422, "paid: is required"},
	} {
		t.Run(name, func(t *testing.T) {
			require.Contains(t, f.send(t, "POST", link, test.body, "Content-Type", test.contentType).problem(t, test.status).Detail, test.says)
		})
	}
	f.send(t, "POST", link, `{"paid": true}`).object(t, 200)
	f.output(t, id)
}

func TestOnlyOneOfManyAnswersIsAccepted(t *testing.T) {
	t.Parallel()
	f := setup(t)
	id, link := f.waiting(t, "ask")
	var group sync.WaitGroup
	replies := make([]response, 10)
	for i := range replies {
		group.Go(func() { replies[i] = f.send(t, "POST", link, strings.Repeat("x", i+1)) })
	}
	group.Wait()
	winner := len(f.output(t, id)) - len(`"x"`)
	for i, reply := range replies {
		if i == winner {
			reply.object(t, 200)
		} else {
			require.Equal(t, "already answered", reply.problem(t, 409).Detail)
		}
	}
}

func TestAnAnswerToAWaitThatIsOver(t *testing.T) {
	t.Parallel()
	f := setup(t)
	f.publish(t, "race", `
key: race
nodes:
  - key: either
    type: parallel
    config: {mode: race}
    branches: [{name: a, nodes: [{key: a, type: callback}]}, {name: b, nodes: [{key: b, type: callback}]}]`)
	execution := f.start(t, "race", client.StartRequest{})
	loser, winner := execution.WaitingFor[0].CallbackURL, execution.WaitingFor[1].CallbackURL
	f.send(t, "POST", winner, "").object(t, 200)
	f.output(t, execution.ID)

	f.send(t, "POST", loser, "").problem(t, 410)
	require.Equal(t, "No longer waiting", f.send(t, "GET", loser, "").page(t, 200).text["h1"][0])
	f.press(t, loser, nil).page(t, 410)

	cut := loser[:len(loser)-2]
	f.send(t, "POST", cut, "").problem(t, 404)
	f.send(t, "GET", cut, "").problem(t, 404)
	f.send(t, "GET", cut, "", "Accept", "text/html").page(t, 404)
}

func TestOnlyTheButtonDecides(t *testing.T) {
	t.Parallel()
	f := setup(t)
	id, link := f.waiting(t, "ask")
	const note = `"><script>alert(1)</script>`
	approve := link + "?decision=approve&note=" + url.QueryEscape(note)
	for range 2 { // as a mail scanner would
		require.Equal(t, 200, f.send(t, "HEAD", link+"?decision=reject", "").status)
		f.send(t, "GET", link+"?decision=reject", "").page(t, 200)
	}

	open := f.send(t, "GET", approve, "").page(t, 200)
	require.Len(t, open.text["button"], 1)
	require.Equal(t, url.Values{"decision": {"approve"}, "note": {note}}, open.form)

	for _, after := range []page{
		f.press(t, approve, open.form).page(t, 200),
		f.press(t, link, url.Values{"decision": {"reject"}}).page(t, 409),
		f.send(t, "GET", link+"?decision=reject", "").page(t, 200),
	} {
		require.Equal(t, []string{"approve", note}, after.text["dd"])
		require.Len(t, after.text["time"], 1)
		require.Empty(t, after.text["button"])
	}
	require.Equal(t, `{"decision":"approve","note":"\"><script>alert(1)</script>"}`, f.output(t, id))
}

// press posts a form as a browser does.
func (f *fixture) press(t *testing.T, link string, form url.Values) response {
	t.Helper()
	return f.send(t, "POST", link, form.Encode(), "Content-Type", typeForm, "Accept", "text/html,*/*;q=0.8")
}

type page struct {
	// text is what each kind of element holds.
	text map[string][]string
	form url.Values
}

// page parses the reply, and checks that it is kept private and runs nothing.
func (r response) page(t *testing.T, status int) page {
	t.Helper()
	require.Equal(t, status, r.status, r.body)
	document, err := html.Parse(strings.NewReader(r.body))
	require.NoError(t, err)
	p := page{map[string][]string{}, url.Values{}}
	for node := range document.Descendants() {
		if node.Type == html.TextNode {
			p.text[node.Parent.Data] = append(p.text[node.Parent.Data], node.Data)
		} else if node.Data == "input" {
			attributes := map[string]string{}
			for _, attribute := range node.Attr {
				attributes[attribute.Key] = attribute.Val
			}
			p.form.Add(attributes["name"], attributes["value"])
		}
	}
	require.Empty(t, p.text["script"])
	require.Equal(t, "text/html; charset=utf-8", r.header.Get("Content-Type"))
	require.Equal(t, "no-store", r.header.Get("Cache-Control"))
	require.Equal(t, "no-referrer", r.header.Get("Referrer-Policy"))
	style := sha256.Sum256([]byte(p.text["style"][0]))
	require.Contains(t, r.header.Get("Content-Security-Policy"), "default-src 'none'; style-src 'sha256-"+base64.StdEncoding.EncodeToString(style[:]))
	return p
}
