package calculate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/instructions/calculate"
)

// BenchmarkNodes times one run of each type, with the check of its result, on an
// order of 3 lines and on one of 10,000.
func BenchmarkNodes(b *testing.B) {
	const query = "source: <<input>>, "
	for _, c := range []struct {
		name        string
		instruction instructions.Instruction
		config      string
	}{
		{"variable", calculate.Variable(), "value: <<input.lines>>"},
		{"dynamic", calculate.DynamicCalculation(), "expression: <<input.rule>>, scope: <<input>>"},
		{"mapping", calculate.JSONVariableMapping(), query + "variables: [{name: first, path: lines.0.sku}, {name: all, path: lines.sku}]"},
		{"jmespath", calculate.JSONQuery(), query + "expression: 'lines[?qty > `1`].sku'"},
		{"jmespath with fields", calculate.JSONQuery(), query + "expression: 'lines[?qty > `1`]', fields: [{path: sku}, {path: qty}]"},
		{"jsonpath", calculate.JSONQuery(), query + "engine: jsonpath, expression: '$.lines[?@.qty > 1].sku'"},
		{"jsonata in the sandbox", calculate.JSONQuery(), query + "engine: jsonata, expression: '$sum(lines.(qty * price))'"},
		{"jsonata", calculate.JSONQuery(), query + "engine: jsonata, expression: 'lines[qty > 1].sku'"},
	} {
		for _, size := range []int{3, 10_000} {
			lines := make([]any, size)
			for i := range lines {
				lines[i] = map[string]any{"sku": fmt.Sprint("item-", i), "qty": i % 7, "price": 0.25 + float64(i%100)}
			}
			b.Run(fmt.Sprintf("%s/%d lines", c.name, size), func(b *testing.B) {
				benchmark(b, c.instruction, c.config, map[string]any{"lines": lines, "rule": "sum(lines, .qty * .price)"})
			})
		}
	}
}

func BenchmarkDateCalculation(b *testing.B) {
	const pair = "{function: add, amount: 1, unit: month}, {function: startOf, unit: day}, "
	for _, pairs := range []int{1, 50} {
		b.Run(fmt.Sprint(2*pairs+1, " steps"), func(b *testing.B) {
			config := "timezone: Europe/Paris, " + steps(strings.Repeat(pair, pairs)+"{function: format}")
			benchmark(b, calculate.DateCalculation(), config, value(b, dateInput))
		})
	}
}

func benchmark(b *testing.B, instruction instructions.Instruction, config string, input any) {
	n, err := prepare(b, instruction, config)
	require.NoError(b, err)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := n.run(b.Context(), input); err != nil {
			b.Fatal(err)
		}
	}
}
