package nocobase_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/internal/nocobase"
)

// exportWith is export with the given members in place of its trigger.
func exportWith(settings string, chain ...step) string {
	return strings.Replace(export(chain...), `"type":"custom-action"`, settings, 1)
}

func TestTriggers(t *testing.T) {
	t.Parallel()
	h := enginetest.New(t)
	const start = `"type": "schedule", "config": {"startsOn": "2030-01-01T08:00:00.123Z", `
	for settings, want := range map[string]struct{ triggers, warning string }{
		`"type": "webhook", "key": "x9k2"`: {`[{"type": "webhook", "config": {"auth": {"type": "none"}}}]`, "post to /hooks/x9k2"},
		`"type": "webhook"`:                {`[{"type": "webhook"}]`, "need a token"},
		`"type": "webhook", "config": {"basicAuthentication": {"username": "u", "password": "hunter2"}}`: {
			`[{"type": "webhook", "config": {"auth": {"type": "basic", "username": "u", "password": "<<env.PASSWORD_TEST>>"}}}]`, "PASSWORD_TEST"},
		`"type": "webhook", "config": {"basicAuthentication": {"username": "u", "password": "{{$env.P}}"}, "response": {"statusCode": 202}}`: {
			`[{"type": "webhook", "config": {"auth": {"type": "basic", "username": "u", "password": "<<env.P>>"}}}]`, "not the response that was set"},

		start + `"repeat": null}`: {`[{"type": "schedule", "config": {"start": "2030-01-01T08:00:00Z", "missed": "skip"}}]`, ""},
		start + `"repeat": 60000, "limit": 5, "endsOn": "2031-01-01T00:00:00.000Z"}, "stats": {"executed": 2}`: {`[{"type": "schedule",
			"config": {"every": "1m", "count": 3, "start": "2030-01-01T08:00:00Z", "end": "2031-01-01T00:00:00.000Z", "missed": "skip"}}]`, "limit"},
		start + `"repeat": 60000, "limit": 2}, "stats": {"executed": 2}`: {`[]`, "reached its limit"},
		start + `"repeat": "0 0 8 * * *"}`:                               {`[{"type": "schedule", "config": {"cron": "0 0 8 * * *", "start": "2030-01-01T08:00:00Z", "missed": "skip"}}]`, "UTC"},
		start + `"repeat": "0 9 * * *"}`: {`[{"type": "schedule", "config": {"start": "2030-01-01T08:00:00Z", "missed": "skip"}},
			{"type": "schedule", "config": {"cron": "0 9 * * *", "start": "2030-01-01T08:00:01Z", "missed": "skip"}}]`, "UTC"},

		`"type": "schedule", "config": {"mode": 1, "collection": "crm:deals", "startsOn": {"field": "due", "offset": -3}}`: {
			`[{"type": "schedule", "config": {"source": "crm", "table": "deals", "column": "due", "offset": "-3d", "missed": "skip"}}]`, "data source crm"},
		`"type": "collection", "config": {"collection": "orders", "mode": 4, "condition": {"a": 1}, "appends": ["b"]}`: {
			`[{"type": "table", "config": {"source": "main", "table": "orders", "events": ["delete"]}}]`, "data source main"},
		`"type": "approval", "config": {"collection": "orders"}`: {`[]`, "a start through the API"},

		`"type": "action", "config": {"collection": "orders"}`: {`[{"type": "event", "config": {"name": "test"}}]`, "the event test"},
		`"type": "action", "config": {"collection": "orders", "global": true, "actions": ["create", "update"]}`: {
			`[{"type": "event", "config": {"name": "orders.after-create"}}, {"type": "event", "config": {"name": "orders.after-update"}}]`, "orders.after-create or"},
	} {
		imported, err := nocobase.Import([]byte(exportWith(settings)), h)
		require.NoError(t, err, settings)
		assert.JSONEq(t, want.triggers, marshal(imported.Workflow.Triggers), settings)
		assert.Contains(t, marshal(imported.Warnings), want.warning, settings)
		assert.Equal(t, want.warning == "", len(imported.Warnings) == 0, settings)
		assert.NotContains(t, marshal(imported), "hunter2")
	}
}

func TestAPreActionWorkflowRefusesItsEvent(t *testing.T) {
	t.Parallel()
	h := enginetest.New(t)
	publish(t, h, exportWith(`"type": "request-interception", "config": {"collection": "orders", "global": true, "actions": ["create"]}`,
		of("m", "response-message", `{"message": "{{$context.user.name}} cannot order {{$context.params.values.qty}}"}`),
		of("e", "end", `{"endStatus": -1}`),
	))
	deliveries, err := h.Emit(t.Context(), engine.Event{
		Name: "orders.before-create", Input: h.Value(`{"values": {"qty": 9}}`), Context: map[string]any{"user": map[string]any{"name": "Ada"}},
	})
	require.NoError(t, err)
	require.Len(t, deliveries, 1)
	assert.True(t, deliveries[0].Answer.Refused)
	assert.Equal(t, []string{"Ada cannot order 9"}, deliveries[0].Answer.Messages)
}
