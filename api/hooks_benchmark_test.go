package api_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkTriggers starts one workflow with the same input in each of three ways.
func BenchmarkTriggers(b *testing.B) {
	for name, lines := range map[string]int{"small": 1, "large": 2000} {
		input := `{"lines": [` + strings.Repeat(`{"sku": "a-1", "qty": 2, "price": 9.95},`, lines) + `null]}`
		for _, way := range []struct {
			name, path, body string
			status           int
		}{
			{"api", "/v1/workflows/order/executions", `{"input": ` + input + `}`, 201},
			{"webhook", "/hooks/order", input, 200},
			{"event", "/v1/events/order", `{"input": ` + input + `}`, 200},
		} {
			b.Run(name+"/"+way.name, func(b *testing.B) {
				e, serve := benchmarkServer(b)
				_, _, err := e.Publish(b.Context(), []byte(`{key: order, triggers: [{type: webhook}, {type: event, config: {name: order}}],
  nodes: [{key: done, type: output, config: {value: <<input.lines.0>>}}]}`))
				require.NoError(b, err)
				start := serve("POST", way.path, way.body, way.status)
				for b.Loop() {
					start()
				}
			})
		}
	}
}
