// Catalogue refreshes every product each night, or as often as SCHEDULE says.
package main

import (
	"cmp"
	"context"
	"os"
	"time"

	"github.com/trellis-workflow/trellis/examples/workers/internal/demo"
	"github.com/trellis-workflow/trellis/sdk/worker"
)

type Product struct {
	SKU   string `json:"sku"`
	Cents int    `json:"cents,omitzero"`
}

var catalogue = worker.Steps(worker.Spec{
	Key:              "catalogue-sync",
	Schedule:         cmp.Or(os.Getenv("SCHEDULE"), "0 3 * * *"),
	Timeout:          6 * time.Hour,
	HeartbeatTimeout: demo.HeartbeatTimeout,
	// A sync that is due while the last is still running is dropped.
	Settings: map[string]any{"concurrency": map[string]any{"limit": 1, "overflow": "drop"}},
}, func(run *worker.Run, _ struct{}) ([]Product, error) {
	// The list is a step, so that a replay goes through the same products.
	products, err := worker.Step(run, "list", func(ctx context.Context) ([]Product, error) { return demo.Call[[]Product](ctx, "/products", nil) })
	if err != nil {
		return nil, err
	}
	return worker.Map(run, "refresh", products, 4, func(ctx context.Context, product Product) (Product, error) {
		return demo.Call[Product](ctx, "/refresh", product)
	})
})

func main() { demo.Run(catalogue) }
