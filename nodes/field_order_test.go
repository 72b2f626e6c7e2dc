package nodes_test

import (
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/nodes"
)

func TestAFieldOrderIsPutBackAtEveryDepth(t *testing.T) {
	const written = `{"$defs":{"d":{"properties":{"y":{},"x":{}}}},"properties":{` +
		`"to":{"properties":{"b":{},"a":{"const":1.0}}},"properties":true,"from":{"items":{"properties":{"a":{},"c":{},"b":{}}}}}}`
	order, err := nodes.FieldOrderOf([]byte(written))
	require.NoError(t, err)
	require.Equal(t, []string{"to", "properties", "from"}, order.Outermost())
	sorted := jsontext.Value(written)
	require.NoError(t, sorted.Format(jsontext.ReorderRawObjects(true)))
	restored, err := order.Arrange(sorted)
	require.NoError(t, err)
	require.Equal(t, written, string(restored))
}
