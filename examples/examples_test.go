package examples

import (
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/internal/mail/mailtest"
	"github.com/trellis-workflow/trellis/internal/servertest"
	"github.com/trellis-workflow/trellis/sdk/client"
)

type example struct {
	name, input, output string
	// env names the variable that holds the address of a service, which play then plays.
	env  string
	play func(*testing.T, *enginetest.Service)
	// mailed, if set, checks the one mail that is sent.
	mailed func(*testing.T, *mailtest.Mail)
}

var examples = map[string][]example{
	"hello.yaml": {
		{name: "no input", output: `"Hello, world!"`},
		{name: "a name", input: `{"name": "Ada"}`, output: `"Hello, Ada!"`},
	},
	"pricing.yaml": {
		{
			name: "a large order", input: `{"lines": [{"price": 19.99, "qty": 3}, {"price": 45.1, "qty": 1}]}`,
			output: `{"subtotal": 105.07, "discount": 10.51, "total": 94.56}`,
		},
		{
			name: "a small order", input: `{"lines": [{"price": 0.1, "qty": 1}, {"price": 0.2, "qty": 1}]}`,
			output: `{"subtotal": 0.3, "discount": 0, "total": 0.3}`,
		},
	},
	"nightly-report.yaml": {{
		name: "two orders", env: "SHOP", output: `0.3`,
		play: func(_ *testing.T, shop *enginetest.Service) {
			shop.Next().Reply(http.StatusOK, `[{"id": 1, "customer": "<b>Ada</b>", "total": 0.1}, {"id": 2, "customer": "=1+1", "total": 0.2}]`)
		},
		mailed: func(t *testing.T, mail *mailtest.Mail) {
			require.Equal(t, "Orders of the last day came to 0.3", mail.Subject)
			require.Contains(t, mail.HTML, "<tr><td>1</td><td>&lt;b&gt;Ada&lt;/b&gt;</td><td>0.1</td></tr>")
			require.Equal(t, "id,customer,total\n1,<b>Ada</b>,0.1\n2,'=1+1,0.2\n", mail.Attachments[0].Content)
		},
	}},
	"parallel.yaml": {{name: "the quicker branch", output: `{"carrier": "air", "price": 40}`}},
	"retry.yaml": {
		{name: "a second attempt", env: "RATES", output: `{"rate": 1.08}`, play: func(_ *testing.T, rates *enginetest.Service) {
			rates.Next().Reply(http.StatusServiceUnavailable, `{}`)
			rates.Next().Reply(http.StatusOK, `{"rate": 1.08}`)
		}},
		{name: "the fallback", env: "RATES", output: `{"rate": 1.1, "failedAt": "fetch"}`, play: func(_ *testing.T, rates *enginetest.Service) {
			for range 3 {
				rates.Next().Reply(http.StatusServiceUnavailable, `{}`)
			}
		}},
	},
	"refund.yaml": {
		{name: "a small refund", input: `{"price": 20, "qty": 2}`, output: `40`},
		{name: "a large refund", input: `{"price": 60, "qty": 2}`, env: "PAYMENTS", output: `120`, play: func(t *testing.T, payments *enginetest.Service) {
			call := payments.Next()
			var refund struct {
				Amount int    `json:"amount"`
				Notify string `json:"notify"`
			}
			require.NoError(t, json.Unmarshal([]byte(call.Text), &refund))
			require.Equal(t, 120, refund.Amount)
			call.Reply(http.StatusAccepted, `{}`)
			require.Equal(t, http.StatusOK, servertest.Post(t, refund.Notify, `{"paid": true}`))
		}},
	},
}

func TestEveryFileHasACase(t *testing.T) {
	entries, err := os.ReadDir(".")
	require.NoError(t, err)
	var files []string
	for _, entry := range entries {
		if name := entry.Name(); filepath.Ext(name) == ".yaml" && !strings.HasSuffix(name, ".test.yaml") {
			files = append(files, name)
			require.NotEmpty(t, examples[name], "%s has no case", name)
		}
	}
	require.ElementsMatch(t, files, slices.Collect(maps.Keys(examples)))
}

func TestExamplesGiveTheirResults(t *testing.T) {
	for file, cases := range examples {
		for _, example := range cases {
			t.Run(file+"/"+example.name, func(t *testing.T) {
				t.Parallel()
				example.check(t, file)
			})
		}
	}
}

func (e example) check(t *testing.T, file string) {
	path, err := filepath.Abs(file)
	require.NoError(t, err)
	service := enginetest.NewService(t)
	args := []string{"run", path}
	if e.input != "" {
		args = append(args, "--input", e.input)
	}
	if e.env != "" {
		args = append(args, "--env", e.env+"="+service.URL)
	}
	if e.mailed != nil {
		inbox := mailtest.Start(t)
		args = append(args, "--smtp", inbox.URL, "--mail-from", mailtest.From)
		defer func() { e.mailed(t, inbox.Next()) }()
	}
	process := servertest.Spawn(t, servertest.Command(t, args...))
	if e.play != nil {
		e.play(t, service)
	}
	result := process.Wait()

	require.Zero(t, result.Status)
	var execution client.Execution
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &execution))
	require.JSONEq(t, e.output, string(execution.Output))
	require.Zero(t, service.Unseen())
}
