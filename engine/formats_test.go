package engine_test

import (
	"compress/gzip"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/engine/accounts"
	"github.com/trellis-workflow/trellis/instructions/workers"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/jobs"
)

var recordFormat = flag.String("record", "", "store this version's databases in testdata/`NAME`")

const (
	storedKey    = "the key of the stored databases"
	storedSecret = "a secret of the stored databases"
	storedUser   = "reviewer@example.com"
)

// storedDatabase is a SQLite file or a PostgreSQL dump, and what was handed out from it.
type storedDatabase struct {
	Data                      []byte
	Callback, Token, TaskLink string
}

func TestStoredDatabasesOpenAndTheirExecutionsFinish(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, database string) {
		name := map[bool]string{true: "sqlite", false: "postgres"}[database == ""] + ".json.gz"
		if *recordFormat != "" {
			writeStored(t, filepath.Join("testdata", *recordFormat, name), record(t, database))
		}
		paths, err := filepath.Glob(filepath.Join("testdata", "*", name))
		require.NoError(t, err)
		require.NotEmpty(t, paths)
		for _, path := range paths {
			stored, config := readStored(t, path), engine.Config{DataDir: t.TempDir(), Key: storedKey}
			if database == "" {
				require.NoError(t, os.WriteFile(filepath.Join(config.DataDir, engine.DatabaseFile), stored.Data, 0o600))
			} else {
				config.Database = dbtest.Postgres(t)
				conn, err := pgx.Connect(t.Context(), config.Database)
				require.NoError(t, err)
				_, err = conn.Exec(t.Context(), string(stored.Data))
				require.NoError(t, err)
				require.NoError(t, conn.Close(t.Context()))
			}
			finishStored(t, enginetest.Open(t, config), stored)
		}
	})
}

// record leaves an execution waiting in every way that there is.
func record(t *testing.T, database string) (stored storedDatabase) {
	ctx := t.Context()
	h := enginetest.Open(t, engine.Config{Database: database, DataDir: t.TempDir(), Key: storedKey})
	_, err := h.SetEnv(ctx, "SECRET", storedSecret, true)
	require.NoError(t, err)
	user, err := h.Accounts().CreateUser(ctx, "", accounts.UserChange{Email: new(storedUser), Role: new(access.Admin), Password: new(storedSecret)})
	require.NoError(t, err)
	_, stored.Token, err = h.Accounts().CreateToken(ctx, &accounts.Caller{Role: access.Admin, User: &user}, accounts.TokenRequest{Name: "shop", Role: access.Operator})
	require.NoError(t, err)
	files, err := os.ReadFile("testdata/workflows.yaml")
	require.NoError(t, err)
	for file := range strings.SplitSeq(string(files), "---\n") {
		h.Apply(file)
	}
	for _, id := range []string{"first", "queued"} {
		_, err = h.Start(ctx, engine.StartRequest{
			Workflow: "waits", ID: id, Conversation: id, Tags: map[string]string{"order": id},
			Input: map[string]any{"number": int64(9007199254740993), "large": strings.Repeat("0123456789", 4000)},
		})
		require.NoError(t, err)
	}
	stored.Callback = h.URL("first", "paid")
	events, err := h.Poll(ctx, engine.Poll{Workflows: []string{"waits"}, Wait: enginetest.Patience, Acknowledge: true})
	require.NoError(t, err)
	claim, err := h.OpenClaim(events[0].ID)
	require.NoError(t, err)
	_, err = h.RecordSteps(ctx, claim, []workers.Step{{Name: "fetch", Result: "fetched", Attempts: 1}}, 1)
	require.NoError(t, err)
	_, err = h.Release(ctx, claim, engine.Release{})
	require.NoError(t, err)
	_, err = h.Signal(ctx, "first", engine.Signal{Name: "early", Value: "kept"})
	require.NoError(t, err)
	tasks, err := h.Tasks(ctx, engine.TaskFilter{Execution: "first", Limit: 1})
	require.NoError(t, err)
	stored.TaskLink = h.TaskLink(tasks[0].ID, user)
	h.Halt()

	if database == "" {
		copied := filepath.Join(t.TempDir(), "copy")
		require.NoError(t, engine.Backup(ctx, h.Config, copied, ""))
		stored.Data, err = os.ReadFile(copied)
	} else {
		stored.Data, err = exec.CommandContext(ctx, "pg_dump", "--inserts", "--no-owner", "--no-privileges", database).Output()
		stored.Data = regexp.MustCompile(`(?m)^(\\|--).*\n`).ReplaceAll(stored.Data, nil) // commands for psql, and comments
	}
	require.NoError(t, err)
	return stored
}

func finishStored(t *testing.T, h *enginetest.Harness, stored storedDatabase) {
	ctx := t.Context()
	caller, err := h.Accounts().Gate("unused").ByToken(ctx, stored.Token)
	require.NoError(t, err)
	require.Equal(t, access.Operator, caller.Role)
	_, err = h.Accounts().Gate("unused").ByPassword(ctx, storedUser, storedSecret, "")
	require.NoError(t, err)
	require.Equal(t, jobs.ExecutionPending, h.Get("queued").Status)

	require.NoError(t, h.Answer(ctx, stored.Callback, "paid"))
	task, _, err := h.OpenTaskLink(ctx, stored.TaskLink)
	require.NoError(t, err)
	_, err = h.Decide(ctx, task, "approve", engine.TaskDraft{})
	require.NoError(t, err)
	_, err = h.Provide(ctx, "first", "address", "home")
	require.NoError(t, err)
	events, err := h.Poll(ctx, engine.Poll{Workflows: []string{"waits"}, Wait: enginetest.Patience, Acknowledge: true})
	require.NoError(t, err)
	claim, err := h.OpenClaim(events[0].ID)
	require.NoError(t, err)
	steps, _, err := h.Steps(ctx, claim, 0, 10)
	require.NoError(t, err)
	_, _, err = h.Complete(ctx, claim, steps[0].Result, nil)
	require.NoError(t, err)
	h.Skip(time.Until(time.Date(2100, 1, 2, 0, 0, 0, 0, time.UTC)))

	h.RequireOutput(h.Finish("first"), `[9007199254740993, 40000, true, 199, "paid", "approved", "home", "fetched", "woke", "kept"]`)
	require.Contains(t, h.Trace("first"), "round[0] round[1] ")
	h.URL("queued", "paid")
	tagged, err := h.Executions(ctx, engine.ExecutionFilter{Tags: map[string]string{"order": "first"}, Limit: 2})
	require.NoError(t, err)
	require.Len(t, tagged, 1)
}

func readStored(t *testing.T, path string) (stored storedDatabase) {
	file, err := os.Open(path)
	require.NoError(t, err)
	defer file.Close()
	plain, err := gzip.NewReader(file)
	require.NoError(t, err)
	require.NoError(t, json.UnmarshalRead(plain, &stored))
	return stored
}

func writeStored(t *testing.T, path string, stored storedDatabase) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	file, err := os.Create(path)
	require.NoError(t, err)
	packed := gzip.NewWriter(file)
	require.NoError(t, json.MarshalWrite(packed, stored))
	for _, closer := range []io.Closer{packed, file} {
		require.NoError(t, closer.Close())
	}
}
