package worker

import (
	"context"
	"maps"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
)

const (
	// maxKeptBytes bounds the histories that a worker keeps between events.
	maxKeptBytes = 64 << 20
	// minKeptBytes leaves out those that cost no more to read again.
	minKeptBytes = 8 << 10
	// stepOverhead is about what a step takes in memory, besides its texts.
	stepOverhead = 200
)

// history is what has been read of a job's steps. It is never changed once it is read.
type history struct {
	// steps holds the last step of each name.
	steps map[string]client.Step
	// settled is the last step up to which none was waiting, and so none can change.
	settled client.Step
	size    int
}

// storedSteps gives the last step of each name, reading only what may be new to this worker.
func (j *Job) storedSteps(ctx context.Context) (map[string]client.Step, error) {
	if !j.event.HasSteps {
		return nil, nil
	}
	known := j.history.Load()
	if known == nil || known.settled.ID == 0 {
		known = j.worker.histories.take(j.historyKey())
	}
	read, err := j.readOn(ctx, known)
	if read == nil && err == nil {
		read, err = j.readOn(ctx, &history{})
	}
	if err != nil {
		return nil, j.checked(err)
	}
	j.history.Store(read)
	return read.steps, nil
}

// readOn reads from a history's settled step on. It gives nil if the server no longer
// has that step as it was, as when its database has been restored from a backup.
func (j *Job) readOn(ctx context.Context, known *history) (*history, error) {
	read := &history{make(map[string]client.Step, len(known.steps)), known.settled, known.size}
	maps.Copy(read.steps, known.steps)
	agreed, waiting := known.settled.ID == 0, false
	for page, more := (client.Page{}), true; more; more = page.Cursor != "" {
		list, err := persist(ctx, j.worker, func(ctx context.Context) (client.List[client.Step], error) {
			return j.worker.client.Steps(ctx, j.event.ID, known.settled.ID-1, page)
		})
		if err != nil {
			return nil, err
		}
		for _, step := range list.Items {
			agreed = agreed || step.ID == known.settled.ID && step.FinishedAt.Equal(known.settled.FinishedAt)
			if earlier, ok := read.steps[step.Name]; ok {
				read.size -= sizeOf(earlier)
			}
			read.steps[step.Name], read.size = step, read.size+sizeOf(step)
			if waiting = waiting || step.Status == jobs.Pending; !waiting {
				read.settled = step
			}
		}
		if page.Cursor = list.Next; !agreed {
			return nil, nil
		}
	}
	return read, nil
}

func sizeOf(step client.Step) int {
	return stepOverhead + len(step.Name) + len(step.Result) + len(step.Error)
}

// historyKey names one attempt at one job.
type historyKey struct {
	execution, job string
	retried        int64
}

func (j *Job) historyKey() historyKey {
	return historyKey{j.event.Execution.ID, j.event.IdempotencyKey, j.event.RetriedAt.UnixMicro()}
}

// histories keeps those of the jobs that were released last, so that a workflow which
// waits often does not read all its steps each time.
type histories struct {
	mu   sync.Mutex
	kept *simplelru.LRU[historyKey, *history]
	size int
}

func newHistories() *histories {
	h := &histories{}
	h.kept, _ = simplelru.NewLRU(math.MaxInt, func(_ historyKey, gone *history) { h.size -= gone.size }) // fails only for a size below 1
	return h
}

func (h *histories) keep(key historyKey, read *history) {
	if read == nil || read.settled.ID == 0 || read.size < minKeptBytes || read.size > maxKeptBytes {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.kept.Remove(key)
	h.kept.Add(key, read)
	for h.size += read.size; h.size > maxKeptBytes; {
		h.kept.RemoveOldest()
	}
}

// take removes a history, so that none is left of a job that ends. It gives an empty one if it has none.
func (h *histories) take(key historyKey) *history {
	h.mu.Lock()
	defer h.mu.Unlock()
	read, ok := h.kept.Peek(key)
	if !ok {
		return &history{}
	}
	h.kept.Remove(key)
	return read
}
