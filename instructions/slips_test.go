package instructions_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/enginetest"
)

const total = "nodes:\n  - {key: total, type: calculation, config: {expression: 5}}\n  - "

func TestTextThatWasMeantToReadANodeIsRefused(t *testing.T) {
	h := enginetest.New(t)
	for node, want := range map[string]string{
		`{key: a, type: output, config: {value: <<total>>}}`:                          "begin with <<jobsMapByNodeKey.total",
		`{key: a, type: output, config: {value: {list: [Pay <<total.net>> now]}}}`:    "config.value.list[0]: <<total would be taken as plain text",
		`{key: a, type: request, config: {url: "https://shop.example/<<total>>"}}`:    "config.url: <<total would",
		`{key: a, type: output, config: {value: jobsMapByNodeKey.total}}`:             "put it between << and >>",
		`{key: each, type: loop, config: {target: 2, collect: scopes.each.item.sku}}`: "config.collect: this path would be taken as plain text",
	} {
		require.Contains(t, h.Problems(total+node), want)
	}
}

func TestOtherTextIsNoSlip(t *testing.T) {
	h := enginetest.New(t)
	h.RequireOutput(h.Run(total+`{key: input, type: calculation, config: {expression: jobsMapByNodeKey.total}}
  - {key: code, type: script, config: {code: 'return "<<total>>"'}}
  - key: a
    type: output
    config:
      value:
        - <<other.name>>
        - scopes.mail.read
        - <<"<<">>total>>
        - <<"<<total>>">>
        - <<jobsMapByNodeKey.code>>
        - <<input.n>>`, `{"n": 1}`), `["<<other.name>>", "scopes.mail.read", "<<total>>", "<<total>>", "<<total>>", 1]`)
}
