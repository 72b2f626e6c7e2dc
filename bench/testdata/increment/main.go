// Increment is the plugin of the plugin3 workload: its node answers a number with the next one.
// It is built in Trellis's own module, so this module needs none of what it imports.
package main

import (
	"context"

	"github.com/trellis-workflow/trellis/plugins/sdk"
)

type increment struct {
	N int64 `json:"n"`
}

func (i increment) Run(context.Context, *sdk.Call) (sdk.Outcome, error) {
	return sdk.Resolve(increment{N: i.N + 1}), nil
}

func main() { sdk.Serve(sdk.Define(sdk.Description{Type: "increment"}, increment{})) }
