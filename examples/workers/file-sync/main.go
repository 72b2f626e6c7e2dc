// File-sync copies a folder a page at a time, in the lifecycle model, and then has
// a second workflow index it.
package main

import (
	"context"
	"time"

	"github.com/trellis-workflow/trellis/examples/workers/internal/demo"
	"github.com/trellis-workflow/trellis/sdk/client"
	"github.com/trellis-workflow/trellis/sdk/worker"
)

// sliceTime is how long the sync may go without finishing a page.
const sliceTime = 10 * time.Minute

type Folder struct {
	Path string `json:"path"`
}

type Progress struct {
	Cursor string `json:"cursor,omitzero"`
	Files  int    `json:"files"`
}

var fileSync = worker.Define[Folder, Progress](worker.Spec{
	Key: "file-sync", Timeout: sliceTime, State: Progress{}, HeartbeatTimeout: demo.HeartbeatTimeout,
}).On(copyPage, worker.Started, worker.Continued).On(giveUp, worker.TimedOut)

// copyPage does one slice. If the worker dies in it, the same page is copied again.
func copyPage(ctx context.Context, sync *worker.Instance[Folder, Progress]) error {
	before, err := worker.State(ctx, sync.Job, Progress{})
	if err != nil {
		return err
	}
	progress, err := demo.Call[Progress](ctx, "/copy", map[string]any{"path": sync.Input.Path, "cursor": before.Cursor})
	if err != nil {
		return err
	}
	if progress.Files += before.Files; progress.Cursor == "" {
		return sync.CompleteAndStart(ctx, progress, fileIndex.Next(sync.Input))
	}
	update := client.EventUpdate{State: progress}
	update.Output, update.TimeoutAt = progress, time.Now().Add(sliceTime)
	if err := sync.Update(ctx, update); err != nil {
		return err
	}
	return sync.Release(ctx, 0)
}

func giveUp(ctx context.Context, sync *worker.Instance[Folder, Progress]) error {
	return sync.Fail(ctx, "the sync of "+sync.Input.Path+" has stalled")
}

var fileIndex = worker.Steps(worker.Spec{Key: "file-index", Timeout: time.Hour}, func(run *worker.Run, folder Folder) (Progress, error) {
	return worker.Step(run, "index", func(ctx context.Context) (Progress, error) { return demo.Call[Progress](ctx, "/index", folder) })
})

func main() { demo.Run(fileSync, fileIndex) }
