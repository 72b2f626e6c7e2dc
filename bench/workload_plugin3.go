package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
)

// plugin3 is http3 with a plugin in place of the service, and has the same targets.
// DBOS has no plugins, so its steps call the service.
func plugin3(svc *service) workload {
	w := http3(svc)
	w.name, w.plugin, w.likeForLike = "plugin3", "increment", false
	w.program = func(ctx dbos.Context, n int64) (int64, error) {
		return chain(ctx, 3, n, func(_, n int64) dbos.Step[int64] {
			return func(ctx context.Context) (int64, error) { return svc.increment(ctx, n) }
		})
	}
	return w
}

// buildPlugins builds the workloads' plugins, and gives their folder, or "" if there are none.
func buildPlugins(ctx context.Context, parentDir string, workloads []workload) (dir string, err error) {
	ctx, cancel := context.WithTimeout(ctx, buildLimit)
	defer cancel()
	for _, w := range workloads {
		if w.plugin == "" {
			continue
		}
		dir = filepath.Join(parentDir, "plugins")
		source := filepath.Join("bench", "testdata", w.plugin, "main.go")
		build := exec.CommandContext(ctx, "go", "build", "-C", "..", "-o", filepath.Join(dir, w.plugin), source)
		if output, err := build.CombinedOutput(); err != nil {
			return "", fmt.Errorf("build %s: %w\n%s", source, err, output)
		}
	}
	return dir, nil
}
