package server

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	heapFloor = 64 << 20
	// runtimeHeapFloor is the runtime's own least goal, which it scales by the percent.
	runtimeHeapFloor = 4 << 20
	defaultPercent   = 100
)

// KeepHeapFloor stops the garbage collector from running before the heap has
// reached 64 MiB. A busy server holds little and allocates much, so by default
// it would collect all the time. GOGC or GOMEMLIMIT turns this off.
func KeepHeapFloor() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		retune(struct{}{})
	}
}

// retune sets the percent for the live heap, and runs again after the next collection.
func retune(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(percentFor(live[0].Value.Uint64()))
	// A pointer, because the tiny allocator could keep a smaller object alive with its neighbours.
	runtime.AddCleanup(new(*byte), retune, struct{}{})
}

func percentFor(live uint64) int {
	if live <= runtimeHeapFloor {
		return 100 * heapFloor / runtimeHeapFloor
	}
	return max(defaultPercent, int(100*heapFloor/live)-100)
}
