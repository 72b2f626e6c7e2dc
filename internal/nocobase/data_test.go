package nocobase_test

import (
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/internal/nocobase"
	"github.com/trellis-workflow/trellis/variables"
)

func TestDataNodes(t *testing.T) {
	t.Parallel()
	h, source := enginetest.New(t), dbtest.NewSource(t, "sqlite")
	source.Do(`CREATE TABLE orders (id INTEGER PRIMARY KEY, qty INTEGER, note TEXT, placed TIMESTAMP DEFAULT CURRENT_TIMESTAMP)`,
		`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 25) INSERT INTO orders (id, qty) SELECT i, i FROM n`)
	_, err := h.SetSource(t.Context(), "main", source.URL)
	require.NoError(t, err)

	on := func(key, kind, settings string) step { return of(key, kind, `{"collection": "orders", `+settings+`}`) }
	key, _ := publish(t, h, short.Replace(export(
		on("all", "query", `"multiple": true, "params": {"filter": {"$and": [{"$or": []}, {"placed": {"$dateOn": "{{$system.dateRange.last7Days}}"}}]}}`),
		on("page", "query", `"multiple": true, "params": {"sort": [{"field": "qty", "direction": "desc"}], "page": "{{@b}}", "pageSize": 3}`),
		on("one", "query", `"params": {"filter": {"$and": [{"id": "{{@a}}"}, {"note": {"$empty": true}}]}}`),
		on("new", "create", `"params": {"values": {"qty": 100, "note": "{{@s}}", "id": "{{@gone}}"}}`),
		on("set", "update", `"params": {"filter": {"id": {"$eq": [1, 2]}}, "values": {"qty": 0}}`),
		on("none", "destroy", `"params": {"filter": {"$and": []}}`),
		on("gone", "destroy", `"params": {"filter": {"note": {"$startsWith": "Hel"}}}`),
		on("mean", "aggregate", `"aggregator": "avg", "params": {"field": "qty", "filter": {"id": {"$in": [1, 3, 4]}}}`),
		on("most", "aggregate", `"aggregator": "max", "params": {"field": "qty", "filter": {"id": {"$lt": 0}}}`),
		of("sql", "sql", `{"sql": "SELECT qty + :more AS n, 'it''s {{@s}}' AS s FROM orders WHERE id = {{@a}}",
			"variables": [{"name": "more", "value": "{{@b}}"}], "unsafeInjection": true, "withMeta": true}`),
		of("o", "output", `{"value": ["{{#all.length}}", "{{#page.id}}", "{{#one.qty}}", "{{#new.id}}", "{{#set}}", "{{#none}}", "{{#gone}}",
			"{{#mean}}", "{{#most}}", "{{#sql.0}}"]}`),
	)))
	h.RequireOutput(h.Finish(h.Begin(key, data).ID), `[20, [22, 21, 20], 7, 26, 2, 0, 1, 2.33, 0, [{"n": 9, "s": "it's Hello"}]]`)
}

func evaluate(t *testing.T, h *enginetest.Harness, code, input string) string {
	t.Helper()
	expression, err := variables.CompileExpression(code)
	require.NoError(t, err)
	value, err := expression.Eval(variables.Values{variables.Input: h.Value(input), variables.System: map[string]any{"now": "2025-03-08T17:00:00Z"}})
	require.NoError(t, err, code)
	return variables.Text(value)
}

func TestDateRanges(t *testing.T) {
	t.Parallel()
	h := enginetest.New(t)
	for name, want := range map[string]string{
		"today": "2025-03-08+00:00", "tomorrow": "2025-03-09+00:00", "lastMonth": "2025-02+00:00", "nextYear": "2026+00:00",
		"thisQuarter": "2025Q1+00:00", "lastQuarter": "2024Q4+00:00",
		"thisWeek":   `["2025-03-03","2025-03-10","[)","+00:00"]`,
		"last7Days":  `["2025-03-02","2025-03-09","[)","+00:00"]`,
		"next30Days": `["2025-03-09","2025-04-08","[)","+00:00"]`,
	} {
		assert.Equal(t, want, evaluate(t, h, setting(t, h, calculation("c", "formula.js", "{{$system.dateRange."+name+"}}"), "expression"), "{}"), name)
	}
}

func TestATriggersConditionTestsTheRowAsItsFilterDid(t *testing.T) {
	t.Parallel()
	h := enginetest.New(t)
	imported, err := nocobase.Import([]byte(exportWith(`"type": "collection", "config": {"collection": "orders", "mode": 3, "changed": ["qty"], "condition":
		{"$and": [{"qty": {"$lt": 5}}, {"state": {"$ne": "done"}}, {"$or": [{"note": {"$includes": "RUSH"}}, {"vip": {"$isTruly": true}}]}]}}`)), h)
	require.NoError(t, err)
	var config struct {
		Events    []string `json:"events"`
		Changed   []string `json:"changed"`
		Condition string   `json:"condition"`
	}
	require.NoError(t, json.Unmarshal(imported.Workflow.Triggers[0].Config, &config))
	assert.Equal(t, [][]string{{"insert", "update"}, {"qty"}}, [][]string{config.Events, config.Changed})
	for row, want := range map[string]string{
		`{"qty": 1, "state": null, "note": "a rush"}`: "true",
		`{"qty": 1, "state": "new", "vip": true}`:     "true",
		`{"qty": null, "vip": true}`:                  "false",
		`{"qty": 1, "state": "done", "vip": true}`:    "false",
		`{"qty": 1, "note": null, "vip": false}`:      "false",
	} {
		assert.Equal(t, want, evaluate(t, h, config.Condition, row), row)
	}
}
