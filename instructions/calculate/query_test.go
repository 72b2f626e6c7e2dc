package calculate_test

import (
	"context"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/instructions/calculate"
	"github.com/trellis-workflow/trellis/nodes"
)

func queryConfig(engine, expression string) string {
	return "source: <<input>>, variables: {least: 0.15, id: <<input.id>>, odd: \"' || sku\"}, engine: " + engine +
		", expression: " + strconv.Quote(expression)
}

// runQueries runs examples whose config is only the query, in which ~ stands for a backquote.
func runQueries(t *testing.T, engine string, examples []example) {
	for i := range examples {
		examples[i].config = queryConfig(engine, strings.ReplaceAll(examples[i].config, "~", "`"))
	}
	runExamples(t, calculate.JSONQuery(), order, examples)
}

func TestJMESPath(t *testing.T) {
	runQueries(t, "jmespath", []example{
		{config: "lines[?qty > ~0~].{name: sku, n: qty}", gives: `[{"name": "pen", "n": 3}, {"name": "desk", "n": 1}]`},
		{config: "lines[?price >= $least && qty != ~0~].sku", gives: `["desk"]`},
		{config: "lines[?sku == $odd]", gives: `[]`},
		{config: "lines[?due > '2025-01-15'].sku", gives: `["pen"]`},
		{config: "lines[?tags == ~[\"furniture\"]~].sku | [0]", gives: `"desk"`},
		{config: "[lines[].tags[], lines[::-1].sku, customer.name[:2]]", gives: `[["office", "blue", "furniture"], ["ink", "desk", "pen"], "Ad"]`},
		{config: "[sum(lines[?price < ~1~].price), avg(lines[:2].qty), avg(~[]~), length(lines)]", gives: `[0.3, 2, null, 3]`},
		{config: "lines[*].[price * qty, -qty, qty // ~2~, qty % ~2~, sku + qty] | [0]", gives: `[0.3, -3, 1, 1, null]`},
		{config: "[abs(~-1~), ceil(~1.2~), floor(~1.2~), to_number('1.5'), to_number('x'), to_number(note)]", gives: `[1, 2, 1, 1.5, null, null]`},
		{config: "[sort_by(lines, &price)[*].sku, max_by(lines, &qty).sku, min(lines[*].sku), max(~[]~)]", gives: `[["pen", "ink", "desk"], "pen", "desk", null]`},
		{config: "[keys(customer), values(customer), customer.*, items(customer.address), lines.*]",
			gives: `[["address", "name"], [{"city": "Porto"}, "Ada"], [{"city": "Porto"}, "Ada"], [["city", "Porto"]], null]`},
		{config: "[join('/', lines[*].sku), contains(lines[*].qty, ~3~), contains('abc', 'b'), type(id), type(note)]", gives: `["pen/desk/ink", true, true, "number", "null"]`},
		{config: "let $n = customer.name in map(&[$n, sku], lines[:1])", gives: `[["Ada", "pen"]]`},
		{config: "[note | [@], absent.{a: a}]", gives: `[null, null]`},

		{config: "lines[?id == $id].sku", gives: `["pen"]`},
		{config: "lines[?id < $.id].sku", gives: `["desk"]`},
		{config: "[sort(lines[*].id), id + ~2~, to_string(id), to_number('9007199254740993')]",
			gives: `[[9007199254740992, 9007199254740993, 123456789012345678901234], 9007199254740995, "9007199254740993", 9007199254740993]`},
		{config: "lines[?id == ~9007199254740993~]", refused: "pass it in variables"},

		{config: "sum(lines[*].sku)", fails: `sum: argument 1 must be "array[number]", but is a list`},
		{config: "sort_by(lines, &due)[?qty]", fails: "want all numbers or all text, got null"},
		{config: "id / ~0~", fails: "/: division by zero"},
		{config: "$laest[]", fails: "the variable laest"},
		{config: "lines[?", refused: "not valid JMESPath at character 8"},
		{config: "lengt(lines)", refused: "did you mean length"},
		{config: "length(a, b)", refused: "takes 1"},
		{config: "lines[::0]", refused: "step cannot be 0"},
		{config: "lines[?sku == '<<input.sku>>']", refused: "pass the value in variables"},
		{config: " ", refused: "empty"},
	})
}

func TestJSONPath(t *testing.T) {
	runQueries(t, "jsonpath", []example{
		{config: "$.lines[?(@.price > 10)].sku\n", gives: `["desk"]`},
		{config: "$.lines[?@.price > var('least') && !(@.qty == 0 || @.qty > 5)].sku", gives: `["desk"]`},
		{config: "$.lines[-1, 0:2].sku", gives: `["ink", "pen", "desk"]`},
		{config: "$.customer..*", gives: `[{"city": "Porto"}, "Ada", "Porto"]`},
		{config: "$.lines[?@.due].sku", gives: `["pen", "desk"]`},
		{config: "$.lines[?!@.due].sku", gives: `["ink"]`},
		{config: "$.lines[?@.due != '2025-01-01'].sku", gives: `["pen", "ink"]`},
		{config: "$.lines[?@.due <= @.absent].sku", gives: `["ink"]`},
		{config: "$[?@ >= null]", gives: `[null]`},
		{config: "$.lines[?length(@.tags) == 1 || length(@.sku) > 9].sku", gives: `["desk"]`},
		{config: "$.lines[?count(@.tags[*]) == 2 && count(@.due) == 1].sku", gives: `["pen"]`},
		{config: "$.lines[?value(@.tags[*]) == 'furniture'].sku", gives: `["desk"]`},
		{config: "$.lines[?match(@.sku, 'p|pen|de')].sku", gives: `["pen"]`},
		{config: "$.lines[?!search(@.sku, 'n') || match(@.sku, '(')].sku", gives: `["desk"]`},
		{config: "$.absent", gives: `[]`},

		{config: "$.lines[?@.id == 9007199254740993].id", gives: `[9007199254740993]`},
		{config: "$.lines[?@.id > $.id].id", gives: `[123456789012345678901234]`},
		{config: "$.lines[?@.id < var('id')].sku", gives: `["desk"]`},

		{config: "$[?@ == var('laest')]", fails: "the variable laest"},
		{config: "$[?@ == var(@.name)]", refused: "name in quotes"},
		{config: "lines", refused: "not valid JSONPath"},
	})
}

func TestJSONata(t *testing.T) {
	runQueries(t, "jsonata", []example{
		{config: "lines[price > $least].sku", gives: `["desk", "ink"]`},
		{config: "lines[qty > 2].sku", gives: `"pen"`},
		{config: "lines{sku: $count(tags)}", gives: `{"pen": 2, "desk": 1, "ink": 0}`},
		{config: "lines[0].tags.(%.sku & ':' & $)", gives: `["pen:office", "pen:blue"]`},
		{config: "($f := function($n) {$n < 2 ? 1 : $n * $f($n - 1)}; $f(10))", gives: `3628800`},
		{config: "absent", gives: `null`},

		{config: "lines[id = $id].{'id': id, 'text': 'no. ' & id}", gives: `{"id": 9007199254740993, "text": "no. 9007199254740993"}`},
		{config: "lines.id", gives: `[9007199254740993, 9007199254740992, 123456789012345678901234]`},
		{config: "id + 1", fails: "must evaluate to a number"},
		{config: "lines[id > 5]", fails: "numeric or string"},
		{config: "id ? 1 : 0", fails: "beyond 2^53"},
		{config: "$number('9007199254740995')", fails: "beyond 2^53"},
		{config: "lines[id = 9007199254740993]", refused: "pass it in variables"},

		{config: "$error('no stock')", fails: "no stock"},
		{config: "function() {1}", fails: "is a function"},
		{config: "lines[", refused: "not valid JSONata"},
	})
}

func TestQueryShapesItsResult(t *testing.T) {
	const path = "source: <<input>>, engine: jsonpath, "
	runExamples(t, calculate.JSONQuery(), order, []example{
		{config: path + "expression: $.customer.name, unwrap: true", gives: `"Ada"`},
		{config: path + "expression: $..city.x, unwrap: true", gives: `null`},
		{config: path + "expression: $..qty, unwrap: true", gives: `[3, 1, 0]`},
		{config: path + "expression: $..city, nullIfEmpty: true", gives: `["Porto"]`},
		{config: path + "expression: $.absent, nullIfEmpty: true", gives: `null`},
		{config: "source: <<input>>, expression: id, unwrap: true", refused: "only for jsonpath"},
		{config: "source: <<input>>, expression: customer, fields: [{path: address.city}]", gives: `{"address_city": "Porto"}`},
		{config: "source: <<input.lines>>, expression: '[1:]', fields: [{path: sku, as: code}, {path: tags.0}]",
			gives: `[{"code": "desk", "tags_0": "furniture"}, {"code": "ink", "tags_0": null}]`},
		{config: "source: <<input.lines>>, expression: '[2:]', fields: [{path: tags.0}], omitMissing: true", gives: `[{}]`},
		{config: "source: <<input>>, expression: absent, fields: [{path: a}]", gives: `null`},
		{config: "source: 1, expression: a, fields: [{path: a}, {path: b, as: a}]", refused: "used twice"},
		{config: "source: 1, expression: a, variables: [1]", refused: "want an object"},
	})
}

func TestRunawayQueriesFail(t *testing.T) {
	numbers := make([]any, 20_000)
	for i := range numbers {
		numbers[i] = i
	}
	const memory, slow = "of memory", "ran for more than"
	for _, c := range []struct{ name, engine, expression, fails string }{
		{"multiplying", "jmespath", strings.Repeat("[@"+strings.Repeat(", @", 30)+"][] | ", 40) + "@", memory},
		{"squaring", "jmespath", "[*].[$][][]", memory},
		{"joining", "jmespath", "join(to_string(@), [*].to_string(@))", memory},
		{"sharing", "jmespath", strings.Repeat("[@, @] | ", 60) + "@", "larger than"},
		{"cubic filter", "jmespath", "[?$[?$[?@ == 'x']]]", slow},
		{"cubic filter", "jsonpath", "$[?count($[?$[?@ == 'x']]) > 0]", slow},
		// On a busy machine the time limit comes first.
		{"recursion", "jsonata", "($f := function($n) {1 + $f($n)}; $f(1))", "Stack overflow|" + slow},
		{"tail calls", "jsonata", "($f := function($n) {$f($n)}; $f(1))", slow},
		{"ranges", "jsonata", "$count([1..100000].[1..100000])", slow},
		{"doubling", "jsonata", "$uppercase($reduce([1..19], function($text, $n) {$text & $text}, $pad('', 1000)))", memory},
		{"backtracking", "jsonata", "$match($pad('', 64, 'a'), /(a+)+b/)", slow},
	} {
		t.Run(c.engine+" "+c.name, func(t *testing.T) {
			n, err := prepare(t, calculate.JSONQuery(), queryConfig(c.engine, c.expression))
			require.NoError(t, err)
			if c.fails == slow {
				n.node.Timeout = nodes.Duration(100 * time.Millisecond)
			}
			_, err = n.run(t.Context(), numbers)
			require.Error(t, err)
			require.Regexp(t, c.fails, err.Error())
			if c.fails == slow {
				require.ErrorIs(t, err, context.DeadlineExceeded)
			}
		})
	}
}

func TestDeepQueriesAreRefused(t *testing.T) {
	deep := strings.Repeat("(", 8000) + "1" + strings.Repeat(")", 8000)
	_, err := prepare(t, calculate.JSONQuery(), queryConfig("jsonata", deep))
	require.ErrorContains(t, err, "stack overflow")
	_, err = prepare(t, calculate.JSONQuery(), queryConfig("jmespath", deep+deep))
	require.ErrorContains(t, err, "longer than 16 KiB")
}

func TestJSONataRunsKeepApart(t *testing.T) {
	n, err := prepare(t, calculate.JSONQuery(), "engine: jsonata, source: <<input>>, expression: '($seen := [$seen, n]; n = 3 ? $error() : $seen)'")
	require.NoError(t, err)
	var runs sync.WaitGroup
	for i := range 16 {
		runs.Go(func() {
			outcome, err := n.run(t.Context(), map[string]any{"n": i})
			if assert.Equal(t, i == 3, err != nil) && err == nil {
				assert.Equal(t, []any{i}, outcome.Result)
			}
		})
	}
	runs.Wait()
}
