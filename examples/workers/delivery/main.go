// Delivery asks for an address, books a parcel, and checks on it until it has arrived.
package main

import (
	"context"
	"fmt"
	"time"

	"github.com/trellis-workflow/trellis/examples/workers/internal/demo"
	"github.com/trellis-workflow/trellis/sdk/worker"
)

type Order struct {
	Item string `json:"item" jsonschema:"What to deliver."`
}

type Address struct {
	Street string `json:"street"`
	City   string `json:"city"`
}

type Parcel struct {
	ID        string `json:"id"`
	Delivered bool   `json:"delivered,omitzero"`
}

var delivery = worker.Steps(worker.Spec{
	Key:              "delivery",
	Description:      "Delivers an item. Asks for the address.",
	Tool:             true,
	Timeout:          14 * 24 * time.Hour,
	HeartbeatTimeout: demo.HeartbeatTimeout,
}, deliver)

func deliver(run *worker.Run, order Order) (Parcel, error) {
	address, err := worker.Request[Address](run, "address", "Where should the "+order.Item+" go?")
	if err != nil {
		return Parcel{}, err
	}
	parcel, err := worker.Step(run, "book", func(ctx context.Context) (Parcel, error) {
		return demo.Call[Parcel](ctx, "/parcels", map[string]any{"item": order.Item, "to": address})
	})
	if err != nil {
		return Parcel{}, err
	}
	worker.Notify(run, "booked", parcel)
	for round := 1; ; round++ {
		parcel, err = worker.Step(run, fmt.Sprint("check ", round), func(ctx context.Context) (Parcel, error) {
			return demo.Call[Parcel](ctx, "/tracking", parcel)
		})
		if err != nil || parcel.Delivered {
			return parcel, err
		}
		worker.Sleep(run, fmt.Sprint("wait ", round), 6*time.Hour)
	}
}

func main() { demo.Run(delivery) }
