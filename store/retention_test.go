package store_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/store"
)

func TestEveryTableOfAnExecutionIsDeletedFrom(t *testing.T) {
	t.Parallel()
	s, err := store.Open(t.Context(), store.Config{})
	require.NoError(t, err)
	defer s.Close()
	require.ElementsMatch(t, store.TablesWithColumn(t, s, "execution_id"), store.ExecutionTables, "add the table to executionTables")
}

func noise(size int) string {
	var text strings.Builder
	for text.Len() < size {
		text.WriteString(rand.Text())
	}
	return text.String()
}

func finished(id string, results ...any) store.Pass {
	p := pass(id, 0, results...)
	p.Execution.Status = jobs.ExecutionCompleted
	return p
}

// deleteExpired deletes all that is completed, and counts it.
func deleteExpired(t *testing.T, s *store.Store) int {
	later := epoch.Add(time.Hour)
	expired, err := s.Expired(t.Context(), store.Expiry{Status: jobs.ExecutionCompleted, FinishedBefore: later, AdmittedBy: later}, store.Position{}, 1000)
	require.NoError(t, err)
	if len(expired) == 0 {
		return 0
	}
	deleted, err := s.Delete(t.Context(), expired, later)
	require.NoError(t, err)
	return deleted
}

func TestDeletingLeavesNoRowAndWaitsForMessages(t *testing.T) {
	onEach(t, func(t *testing.T, s *store.Store) {
		results := []any{noise(200_000)}
		for range 200 {
			results = append(results, noise(500))
		}
		first, retry := finished("first", results...), finished("retry")
		first.Execution.Tags, first.Messages = map[string]string{"a": "b"}, []store.Message{{Kind: "k", Target: "t", DueAt: epoch}}
		retry.Execution.RetryOf = "first"
		require.NoError(t, s.Commit(&store.Record{}, first))
		require.NoError(t, s.Commit(&store.Record{}, retry))

		require.Equal(t, 1, deleteExpired(t, s))
		for table := range strings.FieldsSeq("executions blobs job_chunks execution_tags outbox retries") {
			require.NotZero(t, store.CountRows(t, s, table), table)
		}
		require.NoError(t, s.DeleteMessages(t.Context(), first.Messages))
		require.Equal(t, 1, deleteExpired(t, s))
		for _, table := range append([]string{"executions"}, store.ExecutionTables...) {
			require.Zero(t, store.CountRows(t, s, table), table)
		}
	})
}

func sizeOf(t *testing.T, path string) int {
	info, err := os.Stat(path)
	require.NoError(t, err)
	return int(info.Size())
}

func TestSQLiteGivesSpaceBackAndBoundsItsLog(t *testing.T) {
	t.Parallel()
	config := configFor(t, "")
	s, err := store.Open(t.Context(), config)
	require.NoError(t, err)
	defer s.Close()
	store.BoundLogAt(s, 1<<20)

	// Each read ends only once the next has begun, so the log is never unused.
	stop := make(chan struct{})
	var readers sync.WaitGroup
	readers.Go(func() {
		for end := store.BeginRead(t, s); ; {
			select {
			case <-stop:
				end()
				return
			case <-time.After(time.Millisecond):
			}
			next := store.BeginRead(t, s)
			end()
			end = next
		}
	})
	const rounds, perRound, each = 4, 20, 100_000
	largestFile, largestLog, payload := 0, 0, noise(each)
	for round := range rounds {
		for i := range perRound {
			assert.NoError(t, s.Commit(&store.Record{}, finished(fmt.Sprint(round, i), payload)))
			largestFile, largestLog = max(largestFile, sizeOf(t, config.Path)), max(largestLog, sizeOf(t, config.Path+"-wal"))
		}
		assert.Equal(t, perRound, deleteExpired(t, s))
	}
	close(stop)
	readers.Wait()
	t.Logf("after writing %d bytes: the file was at most %d, and the log %d", rounds*perRound*each, largestFile, largestLog)
	require.Less(t, largestFile, 2*perRound*each)
	require.Less(t, largestLog, 2*perRound*each)

	require.Greater(t, sizeOf(t, config.Path), perRound*each/2)
	require.NoError(t, s.Reclaim(t.Context()))
	require.Less(t, sizeOf(t, config.Path), perRound*each/4)
	require.Zero(t, sizeOf(t, config.Path+"-wal"))
}
