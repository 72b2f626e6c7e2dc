package server

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
)

func TestADatabaseIsDescribedWithoutItsPassword(t *testing.T) {
	for _, url := range []string{
		"postgres://me:hunter2@db.example.com:5433/flows",
		"postgresql://me:hun%2Fter%402@db.example.com:5433/flows?sslmode=disable",
		"postgres://db.example.com:5433/flows?user=me@example.com&password=hunter2",
	} {
		description, err := describeDatabase(engine.Config{Database: url})
		require.NoError(t, err)
		require.Equal(t, "postgres://db.example.com:5433/flows", description)
	}
}

func TestAMisreadableDatabaseURLIsRefusedUnquoted(t *testing.T) {
	for _, url := range []string{
		"postgres://me:12/hunter2@db.example.com/flows",
		"postgres://me:12/a=hunter2@db.example.com/flows",
		"postgres://me:a@hunter2@db.example.com/flows",
		"postgres://me:12?hunter2@db.example.com/flows",
		"postgres://me:a=@hunter2@db.example.com/flows",
		"postgres://me:hunter2%@db.example.com/flows",
		"postgres://me:hunter2@db.example.com:port/flows",
		"host=db.example.com password=hunter2",
	} {
		_, err := describeDatabase(engine.Config{Database: url})
		require.Error(t, err, url)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestTheCollectorsGoalFollowsTheLiveHeap(t *testing.T) {
	t.Setenv("GOGC", "")
	t.Setenv("GOMEMLIMIT", "")
	KeepHeapFloor()
	goalSettlesNear := func(mebibytes uint64) {
		goal := []metrics.Sample{{Name: "/gc/heap/goal:bytes"}}
		require.Eventually(t, func() bool {
			runtime.GC()
			metrics.Read(goal)
			return goal[0].Value.Uint64()>>20 >= mebibytes-1 && goal[0].Value.Uint64()>>20 < mebibytes*5/4
		}, 10*time.Second, time.Millisecond, "%d MiB", mebibytes)
	}
	for _, step := range []struct{ live, goal uint64 }{{0, 64}, {16, 64}, {100, 200}, {0, 64}} {
		live := make([]byte, step.live<<20)
		goalSettlesNear(step.goal)
		runtime.KeepAlive(live)
	}
}
