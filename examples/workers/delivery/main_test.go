package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/sdk/workertest"
)

func TestAParcelIsCheckedEverySixHoursUntilItArrives(t *testing.T) {
	var calls atomic.Int64
	carrier := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"id": "p1", "delivered": %t}`, calls.Add(1) == 6)
	}))
	defer carrier.Close()
	t.Setenv("SERVICE", carrier.URL)

	kit := workertest.New(t, delivery)
	id := kit.Start(delivery, Order{Item: "lamp"})
	require.NoError(t, kit.Provide(id, "address", Address{Street: "1 Quay Road", City: "Hull"}))
	kit.Advance(23 * time.Hour)
	require.EqualValues(t, 5, calls.Load())
	kit.Advance(time.Hour)
	require.Equal(t, Parcel{ID: "p1", Delivered: true}, workertest.Output[Parcel](kit, id))
}
