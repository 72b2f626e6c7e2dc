package variables_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/variables"
)

func benchmarkEval(b *testing.B, compile evaluator, scope variables.Scope, sources map[string]string) {
	b.Helper()
	for name, source := range sources {
		b.Run(name, func(b *testing.B) {
			eval, err := compile(source)
			require.NoError(b, err)
			b.ReportAllocs()
			for b.Loop() {
				_, err = eval(scope)
			}
			require.NoError(b, err)
		})
	}
}

func BenchmarkExpression(b *testing.B) {
	benchmarkEval(b, expression, scopeOf(b, sample), map[string]string{
		"increment": "jobsMapByNodeKey.a + 1",
		"condition": `input.a > 2 && input.name == "Ada"`,
		"price":     "round(input.a * 19.99 * 1.075, 2)",
		"long":      "input.big * 1.5",
	})
}

func BenchmarkMillionItems(b *testing.B) {
	benchmarkEval(b, expression, variables.Values{variables.Input: orderLines(1_000_000)}, map[string]string{
		"collect":  "sum(input.price)",
		"pipeline": "sum(map(filter(input, .qty > 0), .price * .qty))",
	})
}

func BenchmarkTemplate(b *testing.B) {
	benchmarkEval(b, template, scopeOf(b, sample), map[string]string{
		"path": "<<jobsMapByNodeKey.my-node.x>>",
		"text": "Dear <<input.name>>, you have <<input.a>> orders",
	})
}

func BenchmarkURL(b *testing.B) {
	benchmarkEval(b, address, scopeOf(b, urlSample), map[string]string{"path": "<<env.BASE>>/tenants/<<input.tenant>>?port=<<input.port>>"})
}

func BenchmarkCompile(b *testing.B) {
	for b.Loop() {
		_, err := variables.CompileExpression("input.price * input.qty > 100")
		require.NoError(b, err)
	}
}

func BenchmarkJSON(b *testing.B) {
	for size, value := range map[string]any{"small": decode(b, `{"id": 12345, "name": "Ada", "price": 19.99}`), "large": orderLines(50_000)} {
		data := []byte(encode(b, value))
		buffer := make([]byte, 0, 2*len(data))
		for name, run := range map[string]func() error{
			"Decode":    func() error { _, err := variables.Decode(data); return err },
			"Append":    func() error { _, err := variables.Append(buffer, value); return err },
			"Normalize": func() error { _, err := variables.Normalize(value); return err },
		} {
			b.Run(name+"/"+size, func(b *testing.B) {
				b.SetBytes(int64(len(data)))
				b.ReportAllocs()
				var err error
				for b.Loop() {
					err = run()
				}
				require.NoError(b, err)
			})
		}
	}
}
