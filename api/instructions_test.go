package api_test

import (
	"reflect"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func TestTheClientSeesAllOfEachInstruction(t *testing.T) {
	t.Parallel()
	f := setup(t)
	list, err := f.Instructions(t.Context())
	require.NoError(t, err)
	require.NotEmpty(t, list.Items)
	got, err := json.Marshal(list.Items)
	require.NoError(t, err)
	want, err := json.Marshal(f.engine.Instructions())
	require.NoError(t, err)
	require.JSONEq(t, string(want), string(got))
	require.Equal(t, reflect.TypeFor[instructions.Description]().NumField(), reflect.TypeFor[client.Instruction]().NumField())
}
