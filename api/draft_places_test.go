package api_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/nodes"
)

func TestAViewerGetsLabelsButNotTheNamesOfOtherSecrets(t *testing.T) {
	f := setup(t)
	for _, name := range []string{"USED", "ELSEWHERE"} {
		_, err := f.SetEnv(t.Context(), name, "hunter2", true)
		require.NoError(t, err)
	}
	f.publish(t, "w", "{key: w, input: {properties: {qty: {title: Quantity}}}, nodes: [{key: out, type: output, config: {value: <<env.USED>>}}]}")
	offered := func(role string) string {
		place, err := f.assignee(t, role, role).Place(t.Context(), "w", "out", nodes.Position{})
		require.NoError(t, err)
		return fmt.Sprint(place.Variables)
	}
	require.Contains(t, offered("editor"), "ELSEWHERE")
	for _, role := range []string{"viewer", "operator"} {
		variables := offered(role)
		require.Regexp(t, "Quantity.*USED", variables)
		require.NotContains(t, variables, "ELSEWHERE")
	}
}
