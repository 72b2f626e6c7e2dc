package nodes_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/nodes"
)

func TestRetentionAsText(t *testing.T) {
	file, problems := nodes.Parse([]byte("key: a\nretention: 2h\nnodes: []"))
	require.Empty(t, problems)
	require.Equal(t, &nodes.Retention{All: nodes.Duration(2 * time.Hour)}, file.Workflow.Retention)

	for text, cause := range map[string]string{
		"30":           "needs a unit",
		"0s":           "cannot be zero",
		"listening=1d": "unknown status",
		"1d,2d":        "two durations",
		"failed=":      "not a duration",
	} {
		require.ErrorContains(t, new(nodes.Retention).Set(text), cause)
		_, problems := nodes.Parse([]byte("key: a\nretention: " + text + "\nnodes: []"))
		require.ErrorContains(t, problems.Err(), cause)
	}
}
