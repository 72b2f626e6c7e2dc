package main

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/internal/servertest"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
)

// Every encoding but base64 leaves the core of the secret as it is.
const (
	secretCore = "Zq7xK2mWv9"
	secretText = `p@ss "` + secretCore + `"/&+?>`
)

func TestASecretIsNeverStoredShownOrLogged(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, database string) {
		ctx := t.Context()
		s, service := servertest.Start(t, servertest.Options{Database: database}), enginetest.NewService(t)
		s.SetEnv("SERVICE", service.URL)
		_, err := s.Client.SetEnv(ctx, "TOKEN", secretText, true)
		require.NoError(t, err)
		s.Publish(`
key: leaky
input: {properties: {count: {type: string, pattern: "^[0-9]+$"}}, additionalProperties: {type: string}}
concurrency: {limit: 5, key: <<env.TOKEN>>}
nodes:
  - {key: named, type: signal, config: {name: <<env.TOKEN>>}}
  - key: call
    type: request
    config: {method: POST, url: "<<env.SERVICE>>/<<env.TOKEN>>?key=<<env.TOKEN>>", headers: {X-Key: <<env.TOKEN>>}, body: {key: <<env.TOKEN>>}}`)

		var shown strings.Builder
		show := func(execution client.Execution, err error) { fmt.Fprintf(&shown, "%s %v\n", encode(t, execution), err) }
		tags := map[string]string{"note": "is " + secretText, secretText: "a name", "plain": "a-harmless-tag"}
		show(s.Client.Start(ctx, "leaky", client.StartRequest{Input: map[string]any{"count": secretText}}, 0))
		show(s.Client.Start(ctx, "leaky", client.StartRequest{Input: map[string]any{secretText: 1}}, 0))
		show(s.Client.Start(ctx, "leaky", client.StartRequest{ID: "a", Input: map[string]any{"key": secretText}, Tags: tags}, 0))
		show(s.Client.Update(ctx, "a", client.UpdateRequest{Tags: map[string]string{"later": secretText}}))
		show(s.Client.Signal(ctx, "a", client.Signal{Name: "kept " + secretText, ID: "id " + secretText, Value: secretText}))
		shown.WriteString(succeed(t, s.Command("executions", "get", "a", "--json")))
		stored, log := rawDatabase(t, s), s.Log()

		s.Restart()
		show(s.Client.Signal(ctx, "a", client.Signal{Name: secretText}))
		call := service.Next()
		require.Equal(t, secretText, call.URL.Query().Get("key"))
		call.Reply(500, encode(t, []string{call.RequestURI, call.Text, base64.StdEncoding.EncodeToString([]byte("user:" + secretText))}))
		require.Equal(t, jobs.ExecutionFailed, s.Finished("a").Status)
		shown.WriteString(succeed(t, s.Command("executions", "get", "a", "--json")) + succeed(t, s.Command("env", "--json")))
		stored, log = stored+rawDatabase(t, s), log+s.Log()

		require.Contains(t, stored, "a-harmless-tag")
		require.Contains(t, shown.String(), "[secret]")
		forms := []string{secretCore, url.QueryEscape(secretText), strconv.Quote(secretText)}
		for offset := range 3 {
			forms = append(forms, base64.StdEncoding.EncodeToString([]byte(secretCore[offset:]))[:8])
		}
		for place, text := range map[string]string{"the database": stored, "the log": log, "the replies": shown.String()} {
			for _, form := range forms {
				if at := strings.Index(text, form); at >= 0 {
					assert.Failf(t, "a secret leaked", "in %s: %q", place, text[max(at-120, 0):at+len(form)])
				}
			}
		}
	})
}

func encode(t *testing.T, value any) string {
	data, err := json.Marshal(value)
	require.NoError(t, err)
	return string(data)
}

// rawDatabase gives SQLite's files, or a binary dump of every PostgreSQL table.
func rawDatabase(t *testing.T, s *servertest.Server) string {
	var raw strings.Builder
	if s.Options.Database == "" {
		for _, suffix := range []string{"", "-wal"} {
			content, err := os.ReadFile(filepath.Join(s.Options.DataDir, engine.DatabaseFile+suffix))
			require.NoError(t, err)
			raw.Write(content)
		}
		return raw.String()
	}
	conn, err := pgx.Connect(t.Context(), s.Options.Database)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	rows, _ := conn.Query(t.Context(), "SELECT quote_ident(tablename) FROM pg_tables WHERE schemaname = current_schema()")
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	for _, table := range tables {
		_, err := conn.PgConn().CopyTo(t.Context(), &raw, "COPY "+table+" TO STDOUT (FORMAT binary)")
		require.NoError(t, err)
	}
	return raw.String()
}
