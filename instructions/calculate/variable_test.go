package calculate_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/enginetest"
)

const (
	declareTotal = "{key: total, type: variable, config: {value: 0}}"
	addToTotal   = "{key: add, type: variable, config: {target: total, value: <<jobsMapByNodeKey.total + scopes.each.item>>}}"
	outputTotal  = "{key: out, type: output, config: {value: <<jobsMapByNodeKey.total>>}}"
)

func loop(key, concurrency, body string) string {
	return "{key: " + key + ", type: loop, config: {target: [1, 2, 3], concurrency: " + concurrency + "}, branches: [{name: body, nodes: [" + body + "]}]}"
}

func TestVariableAccumulatesAcrossWaits(t *testing.T) {
	h := enginetest.New(t)
	body := addToTotal + ", {key: pause, type: delay, config: {duration: 1ms}}"
	h.RequireOutput(h.Run("nodes: ["+declareTotal+", "+loop("each", "1", body)+", "+outputTotal+"]", ""), `6`)
}

func TestConcurrentRoundsHaveTheirOwnVariables(t *testing.T) {
	h := enginetest.New(t)
	rounds := loop("outer", "3", declareTotal+", "+loop("each", "1", addToTotal))
	h.RequireOutput(h.Run("nodes: ["+rounds+", "+outputTotal+"]", ""), `6`)
}

func TestAssignmentsThatAreRefused(t *testing.T) {
	h := enginetest.New(t)
	const atOnce = "total is declared outside the loop"
	for _, c := range []struct{ nodes, problem string }{
		{loop("each", "2", addToTotal), atOnce + " each"},
		{loop("each", "<<input.n>>", addToTotal), atOnce + " each"},
		{loop("outer", "2", loop("each", "1", addToTotal)), atOnce + " outer"},
		{"{key: a, type: variable, config: {target: nobody}}", "no node has the key nobody"},
		{outputTotal + ", {key: a, type: variable, config: {target: out}}", "only a variable can be assigned to"},
		{"{key: a, type: variable, config: {target: a}}", "a does not declare a variable"},
	} {
		require.Contains(t, h.Problems("nodes: ["+declareTotal+", "+c.nodes+"]"), c.problem)
	}
}
