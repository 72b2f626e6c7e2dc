package sandbox

import (
	"context"
	"fmt"
	"runtime"
	"time"
)

// grace is how long a halted machine is given to unwind.
const grace = 100 * time.Millisecond

// Slots bounds how many machines run at once, and so the cores and memory that they take.
type Slots chan struct{}

// NewSlots gives a few more slots than there are cores, so that quick calls get
// past a slow one.
func NewSlots() Slots { return make(Slots, runtime.GOMAXPROCS(0)+2) }

// Do waits for a slot, and then gives work until the context ends or, unless it
// is zero, the timeout passes.
//
// QuickJS cannot be stopped inside one built-in call, such as a search of a vast
// sparse array. Do returns on time even so; the work keeps its slot until it ends.
func (s Slots) Do(ctx context.Context, timeout time.Duration, work func(context.Context) (any, error)) (any, error) {
	select {
	case s <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}

	var (
		result any
		err    error
		done   = make(chan struct{})
	)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("the JavaScript engine panicked: %v", cause)
			}
			<-s
			close(done)
		}()
		result, err = work(ctx)
	}()
	select {
	case <-done:
	case <-ctx.Done():
		select {
		case <-done:
		case <-time.After(grace):
			return nil, context.Cause(ctx)
		}
	}
	return result, err
}
