package engine

import "time"

// A hostile workflow file costs hundreds of times its size in memory, so few
// are read at once. Large ones queue apart, and so hold up no ordinary file.
const (
	largeFileSize    = 256 << 10
	largeFilesAtOnce = 1
	smallFilesAtOnce = 4
	// parsePatience is how long a file waits for its turn.
	parsePatience = 5 * time.Second
)

type parsing struct{ small, large chan struct{} }

func newParsing() parsing {
	return parsing{make(chan struct{}, smallFilesAtOnce), make(chan struct{}, largeFilesAtOnce)}
}

// parseTurn waits until a file of the size may be parsed, or gives ErrOverloaded.
func (e *Engine) parseTurn(size int) (done func(), err error) {
	turns := e.parsing.small
	if size > largeFileSize {
		turns = e.parsing.large
	}
	timer := e.clock.NewTimer(parsePatience)
	defer timer.Stop()
	select {
	case turns <- struct{}{}:
		return func() { <-turns }, nil
	case <-timer.Chan():
		return nil, ErrOverloaded
	}
}
