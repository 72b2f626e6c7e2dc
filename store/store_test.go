package store_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/secrets"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/store"
)

// Every test in this package runs on both databases: together they are the conformance suite.

func TestMain(m *testing.M) { os.Exit(dbtest.Main(m)) }

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func configFor(t *testing.T, url string) store.Config {
	return store.Config{URL: url, Path: filepath.Join(t.TempDir(), "a #1?.db"), Passphrase: "open sesame"}
}

func onEach(t *testing.T, test func(*testing.T, *store.Store)) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, url string) {
		s, err := store.Open(t.Context(), configFor(t, url))
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, s.Close()) })
		test(t, s)
	})
}

// pass is a commit that settles one job for each result, after the given number of jobs.
func pass(id string, after int, results ...any) store.Pass {
	exit := &processor.Exit{Execution: jobs.Execution{
		ID: id, Workflow: "w", Version: 1, Status: jobs.ExecutionListening, CreatedAt: epoch, UpdatedAt: epoch, Jobs: after + len(results),
	}}
	for i, result := range results {
		exit.Settled = append(exit.Settled, jobs.Job{ID: after + i + 1, Node: "n", Status: jobs.Resolved, Result: result, StartedAt: epoch, FinishedAt: epoch})
	}
	return store.Pass{Exit: exit, Catalog: 1}
}

func results(t *testing.T, s *store.Store, id string, after, limit int) (list []any) {
	page, err := s.Jobs(t.Context(), id, after, limit)
	require.NoError(t, err)
	for _, job := range page.Jobs {
		list = append(list, job.Result)
	}
	return list
}

func load(t *testing.T, s *store.Store, id string) *store.Record {
	loaded, err := s.Load(t.Context(), id)
	require.NoError(t, err)
	return loaded.Record
}

func TestOfWritersAtOneRevisionOneWinsWhole(t *testing.T) {
	onEach(t, func(t *testing.T, s *store.Store) {
		require.NoError(t, s.Commit(&store.Record{}, pass("x", 0)))
		require.ErrorIs(t, s.Commit(&store.Record{}, pass("x", 0)), store.ErrConflict)

		records, errs := make([]*store.Record, 8), make([]error, 8)
		for i := range records {
			records[i] = load(t, s, "x")
		}
		large := func(i int) string { return strings.Repeat(fmt.Sprint(i), 5000) } // goes to a chunk
		var writers sync.WaitGroup
		for i, record := range records {
			writers.Go(func() { errs[i] = s.Commit(record, pass("x", 0, large(i))) })
		}
		writers.Wait()
		stored := results(t, s, "x", 0, 10)
		require.Len(t, stored, 1)
		for i, err := range errs {
			if stored[0] == large(i) {
				require.NoError(t, err)
			} else {
				require.ErrorIs(t, err, store.ErrConflict)
			}
		}
	})
}

func TestABadWriteDoesNotFailItsNeighbours(t *testing.T) {
	onEach(t, func(t *testing.T, s *store.Store) {
		errs := make([]error, 200)
		var writers sync.WaitGroup
		for i := range errs {
			writers.Go(func() {
				p, record := pass(fmt.Sprint(i), 0, strings.Repeat("x", 5000)), &store.Record{}
				if i%20 == 0 {
					store.TakeChunk(t, s, fmt.Sprint(i), 1)
				}
				errs[i] = s.Commit(record, p)
			})
		}
		writers.Wait()
		for i, err := range errs {
			_, readErr := s.Execution(t.Context(), fmt.Sprint(i))
			if i%20 != 0 {
				require.NoError(t, err)
				require.NoError(t, readErr)
				continue
			}
			require.Error(t, err)
			require.NotErrorIs(t, err, store.ErrUnavailable)
			require.ErrorIs(t, readErr, store.ErrNotFound, "a pass commits whole")
		}
	})
}

func TestAVersionIsPublishedOnlyAfterTheOneThatItFollows(t *testing.T) {
	onEach(t, func(t *testing.T, s *store.Store) {
		publish := func(title string, follows int) error {
			definition := &nodes.Workflow{Key: "new", Title: title, Nodes: []nodes.Node{}}
			_, _, err := s.Publish(t.Context(), definition, store.PublishOptions{Follows: &follows}, epoch)
			return err
		}
		require.NoError(t, publish("a", 0))
		err := publish("b", 0)
		require.ErrorIs(t, err, store.ErrConflict)
		require.NotErrorIs(t, err, store.ErrUnavailable)
		require.NoError(t, publish("b", 1))
		require.NoError(t, s.DeleteWorkflow(t.Context(), "new"))
		require.NoError(t, publish("c", 0))
	})
}

func TestReadsThatComeTogetherEachGetTheirOwnRow(t *testing.T) {
	onEach(t, func(t *testing.T, s *store.Store) {
		stored := []string{"a", `quo"te\`, "NULL", "{a,b}", "é"}
		for _, id := range stored {
			require.NoError(t, s.Commit(&store.Record{}, pass(id, 0)))
		}
		var reads sync.WaitGroup
		for _, id := range slices.Repeat(append(stored, "missing", "nul\x00", "\xff"), 40) {
			reads.Go(func() {
				execution, err := s.Execution(t.Context(), id)
				if !slices.Contains(stored, id) {
					assert.ErrorIs(t, err, store.ErrNotFound)
				} else if assert.NoError(t, err) {
					assert.Equal(t, id, execution.ID)
				}
			})
		}
		reads.Wait()
	})
}

func TestAStartFromAStaleCatalogIsRefused(t *testing.T) {
	onEach(t, func(t *testing.T, s *store.Store) {
		_, _, err := s.Publish(t.Context(), &nodes.Workflow{Key: "w", Title: "a\x00?", Nodes: []nodes.Node{}}, store.PublishOptions{}, epoch)
		require.NoError(t, err)
		p := pass("x", 0)
		require.ErrorIs(t, s.Commit(&store.Record{}, p), store.ErrConflict)

		catalog, err := s.CatalogSince(t.Context(), 1)
		require.NoError(t, err)
		require.Equal(t, map[string]int{"w": 1}, catalog.Versions)
		p.Catalog = catalog.Revision
		require.NoError(t, s.Commit(&store.Record{}, p))

		list, err := s.Workflows(t.Context(), "", 10)
		require.NoError(t, err)
		require.Equal(t, []store.Workflow{{Key: "w", Title: "a\x00?", Version: 1, CreatedAt: epoch, UpdatedAt: epoch, Enabled: true}}, list)
	})
}

func TestJobsPageAcrossChunks(t *testing.T) {
	onEach(t, func(t *testing.T, s *store.Store) {
		record := &store.Record{}
		for i := 0; i < 600; i += 3 {
			require.NoError(t, s.Commit(record, pass("x", i, i, i+1, i+2)))
		}
		for after := 0; after < 598; after += 37 {
			require.Equal(t, []any{after, after + 1}, results(t, s, "x", after, 2))
		}
		require.Len(t, results(t, s, "x", 0, 1000), 600)
		require.Empty(t, results(t, s, "x", 600, 10))
	})
}

func TestALargeValueIsStoredOnce(t *testing.T) {
	onEach(t, func(t *testing.T, s *store.Store) {
		rows := make([]any, 20_000)
		for i := range rows {
			rows[i] = map[string]any{"n": i}
		}
		first := pass("x", 0, rows)
		first.Execution.Input = map[string]any{"rows": rows}
		require.NoError(t, s.Commit(&store.Record{}, first))
		blobs := store.CountRows(t, s, "blobs")
		require.Greater(t, blobs, 5)

		loaded, err := s.Load(t.Context(), "x")
		require.NoError(t, err)
		require.NoError(t, s.Commit(loaded.Record, pass("x", 1, loaded.Execution.Input, []any{rows})))
		require.Equal(t, blobs, store.CountRows(t, s, "blobs"))
		require.Equal(t, []any{rows, first.Execution.Input, []any{rows}}, results(t, s, "x", 0, 3))

		list, err := s.Executions(t.Context(), store.ExecutionFilter{Limit: 1})
		require.NoError(t, err)
		require.Equal(t, []string{"input"}, list[0].Omitted)
	})
}

func TestSecretsAreShownMaskedAndLoadedWhole(t *testing.T) {
	onEach(t, func(t *testing.T, s *store.Store) {
		p := pass("x", 0, "key=hunter2")
		p.Execution.Input, p.Masker = "key=hunter2", secrets.NewMasker([]string{"hunter2"})
		require.NoError(t, s.Commit(&store.Record{}, p))
		require.Equal(t, []any{"key=[secret]"}, results(t, s, "x", 0, 1))
		loaded, err := s.Load(t.Context(), "x")
		require.NoError(t, err)
		require.Equal(t, "key=hunter2", loaded.Execution.Input)
	})
}

func TestExecutionsAreFilteredAndPaged(t *testing.T) {
	onEach(t, func(t *testing.T, s *store.Store) {
		for i := range 6 {
			p := pass(fmt.Sprint(i), 0)
			p.Execution.CreatedAt = epoch.Add(time.Duration(i/2) * time.Hour)
			p.Execution.Workflow, p.Execution.Tags = fmt.Sprint("w", i%2), map[string]string{"third": fmt.Sprint(i % 3), "it's": "?"}
			if i < 2 {
				p.Execution.Status = jobs.ExecutionCompleted
			}
			require.NoError(t, s.Commit(&store.Record{}, p))
		}
		for want, filter := range map[string]store.ExecutionFilter{
			"543210": {},
			"531":    {Workflow: "w1"},
			"10":     {Statuses: []jobs.ExecutionStatus{jobs.ExecutionCompleted, jobs.ExecutionFailed}},
			"5432":   {Statuses: []jobs.ExecutionStatus{jobs.ExecutionListening}},
			"41":     {Tags: map[string]string{"third": "1", "it's": "?"}},
			"32":     {Since: epoch.Add(time.Hour), Until: epoch.Add(2 * time.Hour)},
			"210":    {After: store.Position{CreatedAt: epoch.Add(time.Hour), ID: "3"}},
		} {
			filter.Limit = 10
			list, err := s.Executions(t.Context(), filter)
			require.NoError(t, err)
			var got strings.Builder
			for _, execution := range list {
				got.WriteString(execution.ID)
			}
			require.Equal(t, want, got.String())
		}
	})
}

func TestDueExecutionsAreGivenOutOnceAndComeBack(t *testing.T) {
	onEach(t, func(t *testing.T, s *store.Store) {
		for id, owner := range map[string]string{"free": "", "mine": "me", "theirs": "them"} {
			p := pass(id, 0)
			p.WakeAt, p.Owner = epoch, owner
			require.NoError(t, s.Commit(&store.Record{}, p))
		}
		due := func(now time.Time) []string {
			ids, err := s.Due(t.Context(), "me", now, now.Add(time.Minute), 10)
			require.NoError(t, err)
			return ids
		}
		require.Empty(t, due(epoch.Add(-time.Microsecond)))
		require.ElementsMatch(t, []string{"free", "mine"}, due(epoch))
		require.Empty(t, due(epoch))
		next, err := s.NextDue(t.Context(), "me")
		require.NoError(t, err)
		require.Len(t, due(next), 2)
	})
}

func TestReapingFencesOffAServerThatIsGone(t *testing.T) {
	onEach(t, func(t *testing.T, s *store.Store) {
		_, err := s.Heartbeat(t.Context(), "stalled")
		require.NoError(t, err)
		p, record := pass("x", 0), &store.Record{}
		p.Owner = "stalled"
		require.NoError(t, s.Commit(record, p))
		for _, c := range []struct {
			lease    time.Duration
			released int64
		}{{time.Hour, 0}, {0, 1}} {
			released, err := s.Reap(t.Context(), c.lease, epoch)
			require.NoError(t, err)
			require.Equal(t, c.released, released)
		}
		require.ErrorIs(t, s.Commit(record, p), store.ErrConflict)
		require.Empty(t, load(t, s, "x").Owner)
	})
}

func TestOpeningTogetherAndWithTheWrongKey(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, url string) {
		config := configFor(t, url)
		stores, errs := make([]*store.Store, 3), make([]error, 3)
		var opening sync.WaitGroup
		for i := range stores {
			opening.Go(func() { stores[i], errs[i] = store.Open(t.Context(), config) })
		}
		opening.Wait()
		seals := map[string]int{}
		for i, s := range stores {
			if url == "" && errs[i] != nil {
				require.ErrorIs(t, errs[i], store.ErrInUse)
				continue
			}
			require.NoError(t, errs[i])
			seals[string(s.Key().Seal("test", nil))]++
			require.NoError(t, s.Close())
		}
		require.Len(t, seals, 1, "all have one key")
		for _, opened := range seals {
			require.Equal(t, map[bool]int{true: 1, false: 3}[url == ""], opened)
		}

		config.Passphrase = "open barley"
		_, err := store.Open(t.Context(), config)
		require.ErrorIs(t, err, store.ErrWrongKey)
	})
}
