package calculate_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/instructions/calculate"
)

func TestDynamicCalculation(t *testing.T) {
	n, err := prepare(t, calculate.DynamicCalculation(), "expression: <<input.rule>>, scope: <<input.scope>>")
	require.NoError(t, err)
	scope := value(t, `{"price": 0.1, "qty": 3, "count": 2, "préço": 1, "order": {"total": 9}, "env": 7, "in": 1, "2": 5}`)
	for _, e := range []example{
		{config: "price * qty", gives: `0.3`},
		{config: "input.price * 2 + préço", gives: `1.2`},
		{config: "count([1, 2, 3], # >= count)", gives: `2`},
		{config: "order.total-qty", gives: `6`},
		{config: "let qty = 5; qty in [5] ? input.env : 'price'", gives: `7`},
		{config: "now().Year()", gives: `2026`},
		{config: "env.SECRET", fails: "reads env, but may read only its scope"},
		{config: "<<$env['SEC' + 'RET']>>", fails: "reads env"},
		{config: "[context]", fails: "reads context"},
		{config: "jobsMapByNodeKey.it", fails: "reads jobsMapByNodeKey"},
		{config: "system", fails: "reads system"},
		{config: "price * qyt", fails: "unknown name qyt"},
		{config: "price * * qty", fails: "character 9"},
	} {
		t.Run(e.config, func(t *testing.T) {
			outcome, err := n.run(t.Context(), map[string]any{"rule": e.config, "scope": scope})
			if e.fails != "" {
				require.ErrorContains(t, err, e.fails)
				return
			}
			require.NoError(t, err)
			require.Equal(t, value(t, e.gives), outcome.Result)
		})
	}

	t.Run("a cached expression takes each run's scope", func(t *testing.T) {
		for i := range 3 {
			outcome, err := n.run(t.Context(), value(t, `{"rule": "a", "scope": {"a": `+strconv.Itoa(i)+`}}`))
			require.NoError(t, err)
			require.Equal(t, i, outcome.Result)
		}
		_, err := n.run(t.Context(), value(t, `{"rule": "a"}`))
		require.ErrorContains(t, err, "unknown name a")
	})
}

func TestDynamicCalculationNeedsTextAndAnObject(t *testing.T) {
	runExamples(t, calculate.DynamicCalculation(), order, []example{
		{config: "expression: <<input.absent>>", fails: "expression: want the text of an expression, got null"},
		{config: "expression: '1', scope: <<input.lines>>", fails: "scope: want an object, got a list"},
	})
}
