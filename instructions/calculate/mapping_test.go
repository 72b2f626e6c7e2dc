package calculate_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/instructions/calculate"
	"github.com/trellis-workflow/trellis/jobs"
)

func TestMapping(t *testing.T) {
	at := func(path string) string { return "source: <<input>>, variables: [{name: it, path: " + path + "}]" }
	runExamples(t, calculate.JSONVariableMapping(), order, []example{
		{config: at("customer.address.city"), gives: `{"it": "Porto"}`},
		{config: at("lines.0.id"), gives: `{"it": 9007199254740993}`},
		{config: at("lines.tags"), gives: `{"it": ["office", "blue", "furniture"]}`},
		{config: at("lines.*.tags"), gives: `{"it": [["office", "blue"], ["furniture"], []]}`},
		{config: at("[lines, '*', tags, 0]"), gives: `{"it": ["office", "furniture", null]}`},
		{config: at(`[a.b, '<<"<<">>input>>']`), gives: `{"it": 1}`},
		{config: at("customer.phone.home"), gives: `{"it": null}`},
		{config: at("customer.phone") + ", omitMissing: true", gives: `{}`},
		{config: at("note") + ", omitMissing: true", gives: `{"it": null}`},
		{config: "source: <<input.lines>>, variables: [{name: it, path: 1.sku}]", gives: `{"it": "desk"}`},
		{config: at("'lines[0].sku'"), refused: "such as lines.0.sku"},
		{config: at("lines..sku"), refused: "variables[0].path"},
		{config: at("<<input.id>>"), refused: "no placeholders"},
		{config: "source: 1, variables: [{name: a, path: a}, {name: a, path: b}]", refused: "variables[1].name: the name a is used twice"},
	})
}

func TestMappingDescribesItsResultAndNeedsAStructure(t *testing.T) {
	n, err := prepare(t, calculate.JSONVariableMapping(), "source: <<input>>, variables: [{name: city, path: address.city}]")
	require.NoError(t, err)
	require.Equal(t, []instructions.Variable{{Value: "city", Label: "address.city"}}, n.Action.(instructions.ResultDescriber).DescribeResult())

	outcome, err := n.run(t.Context(), `{"address": {}}`)
	require.NoError(t, err)
	require.Equal(t, jobs.Failed, outcome.Status)
	require.Equal(t, "the source must be an object or a list, but is text", outcome.Message)
}
