package data_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/variables"
)

func TestFiltersChooseTheSameRowsEverywhere(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		s.gives("update", "table: orders, filter: {id: 1}, values: {placed: '2025-01-31T23:30:00Z'}", "", "1")
		s.gives("update", "table: orders, filter: {id: 2}, values: {placed: '2025-04-01T01:00:00+02:00'}", "", "1")
		for filter, want := range map[string]string{
			"{}": "1 2 3 4", "{name: apple}": "1", "{name: null}": "4", "{id: [1, 3]}": "1 3", "{id: '2'}": "2", "{total: 0.1}": "1",
			"{name: {$ne: apple}}": "2 3 4", "{name: {$notIn: [apple, Pear]}}": "3 4", "{id: {$in: []}}": "", "{id: {$notIn: []}}": "1 2 3 4",
			"{total: {$gt: 0.1, $lte: 30}}": "2 3", "{total: {$between: [0.1, 0.2]}}": "1 2", "{name: {$empty: true}}": "4", "{tags: {$notEmpty: true}}": "1 2",
			"{name: {$includes: '%_'}}": "3", "{name: {$includes: [PEA, ppl]}}": "1 2", "{name: {$notIncludes: p}}": "3", "{name: {$startsWith: p}}": "2",
			"{name: {$endWith: le}}": "1", "{name: {$like: 'a_p%'}}": "1", "{paid: {$isTruly: true}}": "1", "{paid: {$isFalsy: true}}": "2 3 4", "{paid: false}": "2",
			"{placed: {$dateOn: '2025-01-31'}}": "1", "{placed: {$dateOn: '2025-02-01+02:00'}}": "1", "{placed: {$dateOn: 2025Q1}}": "1 2",
			"{placed: {$dateAfter: 2025-01}}": "2", "{placed: {$dateBefore: '2025-03-31'}}": "1", "{placed: {$dateBetween: ['2025-02', '2025-03']}}": "2",
			"{placed: '2025-02-01T00:30:00+01:00'}": "1", "{tags: {$match: [fruit, red]}}": "1", "{tags: {$anyOf: [red, blue]}}": "1", "{tags: {$noneOf: [red]}}": "2 3 4",
			"{$or: [{id: 1}, {$and: [{id: {$gt: 1}}, {total: 30}]}]}": "1 3", "{$not: {id: 1}}": "2 3 4", `{name: "' OR 1=1 --"}`: "",
		} {
			execution := s.Run(single("query", "table: orders, multiple: true, columns: [id], filter: "+filter), "")
			require.Nil(t, execution.Error, filter)
			var ids []string
			for _, row := range execution.Output.(map[string]any)["rows"].([]any) {
				ids = append(ids, variables.Text(row.(map[string]any)["id"]))
			}
			require.Equal(t, want, strings.Join(ids, " "), filter)
		}
	})
}

func TestAQuerySortsPagesAndSaysWhenItIsCutOff(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		const ids = "table: orders, columns: [id], "
		s.gives("query", ids+"sort: [-total]", "", `{"id": 4}`)
		s.gives("query", ids+"multiple: true, sort: [total], limit: <<input.n>>, offset: 1", `{"n": 2}`, `{"rows": [{"id": 2}, {"id": 3}], "truncated": true}`)
		s.gives("query", ids+"multiple: true, limit: 2, offset: 2", "", `{"rows": [{"id": 3}, {"id": 4}], "truncated": false}`)
		s.gives("query", ids+"filter: {id: 9}", "", "null")
		require.Equal(t, jobs.Failed, s.Run(single("query", ids+"filter: {id: 9}, failOnEmpty: true"), "").Error.Status)

		s.refuses("query", "table: order", "", `no table "order"; did you mean`)
		s.refuses("query", "table: orders, sort: <<input.by>>", `{"by": ["id; DROP TABLE orders"]}`, "has no column")
		s.refuses("query", "table: orders, filter: {id: apple}", "", "want a number")
		s.db.Do("ALTER TABLE orders ADD note TEXT")
		s.gives("query", "table: orders, columns: [note]", "", `{"note": null}`)
		require.Contains(t, s.Run("nodes: [{key: a, type: query, config: {source: shops, table: orders}}]", "").Error.Message, `no source "shops"`)
	})
}

func TestAggregates(t *testing.T) {
	onEach(t, func(_ *testing.T, s *shop) {
		for config, want := range map[string]string{
			"": "4", "column: name": "3", "column: paid, distinct: true": "2", "function: sum, column: total, filter: {id: [1, 2]}": "0.3",
			"function: avg, column: id": "2.5", "function: max, column: total": "30", "function: min, column: name": `"50%_off"`,
			"function: sum, column: total, filter: {id: 9}": "0", "function: avg, column: total, filter: {id: 9}": "null",
		} {
			s.gives("aggregate", "table: orders, "+config, "", want)
		}
		s.refuses("aggregate", "table: orders, function: sum, column: name", "", "does not hold numbers")
	})
}

func TestMistakesAreRefusedOnSave(t *testing.T) {
	t.Parallel()
	h := enginetest.New(t)
	for _, test := range [][3]string{
		{"destroy", "table: orders", "no conditions"},
		{"update", "table: orders, values: {a: 1}, filter: {$and: [{}]}", "no conditions"},
		{"destroy", "table: orders, filter: <<input.filter>>", "placeholders for the values alone"},
		{"query", "table: orders, filter: {id: {$greater: 1}}", "unknown operator"},
		{"query", "table: <<input.table>>", "takes no placeholders"},
		{"query", "table: orders, limit: 5", "only with multiple"},
		{"aggregate", "table: orders, function: sum", "column: is required"},
		{"sql", "sql: SELECT <<input.id>>", "write :name"},
		{"sql", "sql: 'SELECT :id'", "params does not have"},
		{"sql", "sql: COMMIT", "not allowed"},
		{"sql", `sql: "ATTACH 'other.db' AS other"`, "may not reach"},
	} {
		require.Contains(t, h.Problems(single(test[0], test[1])), test[2])
	}
	for node, problem := range map[string]string{
		"type: delay, config: {duration: 1s}":                 "cannot run inside",
		"type: request, config: {url: 'http://127.0.0.1/'}":   "cannot run inside",
		"type: sql, config: {source: other, sql: 'SELECT 1'}": "cannot reach another source",
	} {
		require.Contains(t, h.Problems("nodes: [{key: all, type: transaction, config: {source: shop}, branches: [{name: body, nodes: [{key: a, "+node+"}]}]}]"), problem)
	}
}

func TestAQueryWithoutALimitIsNeverCutOff(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		const digits = "(SELECT 0 AS n UNION SELECT 1 UNION SELECT 2 UNION SELECT 3 UNION SELECT 4 " +
			"UNION SELECT 5 UNION SELECT 6 UNION SELECT 7 UNION SELECT 8 UNION SELECT 9)"
		s.gives("sql", "sql: 'INSERT INTO orders (id) SELECT 10000 + a.n * 1000 + b.n * 100 + c.n * 10 + d.n FROM "+
			digits+" a, "+digits+" b, "+digits+" c, "+digits+" d'", "", "[]")

		const ids = "table: orders, multiple: true, columns: [id]"
		whole := s.Run(single("query", ids+", offset: 4"), "")
		require.Nil(t, whole.Error)
		require.Len(t, whole.Output.(map[string]any)["rows"], 10_000)
		s.refuses("query", ids+", offset: 3", "", "more than 10000 rows match")
	})
}
