package data_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/dbtest"
)

func TestRowsAreCreatedUpdatedAndDestroyed(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		s.gives("create", "table: orders, values: {name: <<input.name>>, total: 19.99}", `{"name": "fig'); --"}`,
			`{"id": 5, "name": "fig'); --", "total": 19.99, "paid": null, "placed": null, "tags": null}`)
		s.gives("update", "table: orders, filter: {total: {$lt: 1}}, values: {paid: true}", "", "2")
		s.gives("destroy", "table: orders, filter: {paid: true}", "", "2")
		s.gives("destroy", "table: orders, filter: {paid: true}", "", "0")
		s.refuses("create", "table: orders, values: {name: 50%_off}", "", s.db.Pick("duplicate key", "Duplicate entry", "UNIQUE"))
		s.refuses("create", "table: orders, values: <<input>>", `{"nane": 1}`, `no column "nane"; did you mean`)
		s.refuses("destroy", "table: trellis_receipts, filter: {id: a}", "", "Trellis's own")
		require.Equal(t, "50%_off fig'); --", s.names())
	})
}

func TestDataNeverWidensAFilter(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		for _, test := range [][3]string{
			{"{name: <<input.name>>}", "{}", "has no value"},
			{"{id: 1, name: {$ne: <<input.name>>}}", "{}", "has no value"},
			{"{id: {$notIn: [<<input.id>>]}}", "{}", "null or missing"},
			{"{name: <<input.name>>}", `{"name": {"$ne": ""}}`, "want one value"},
			{"{name: <<input.name>>}", `{"name": ["apple", "Pear"]}`, "use $in"},
			{"{name: {$includes: <<input.name>>}}", `{"name": ""}`, "matching every row"},
			{"{id: {$notIn: <<input.ids>>}}", `{"ids": []}`, "matching every row"},
		} {
			s.refuses("destroy", "table: orders, filter: "+test[0], test[1], test[2])
		}
		s.gives("destroy", "table: orders, filter: {name: <<input.name>>}", `{"name": 0}`, "0")
		s.refuses("query", "table: orders, filter: {name: <<input.name>>}", "{}", "has no value")
		require.Equal(t, "apple Pear 50%_off", s.names())
	})
}

func TestValuesAreKeptExactly(t *testing.T) {
	onEach(t, func(_ *testing.T, s *shop) {
		definition, row := s.db.Samples()
		s.db.Do("CREATE TABLE samples " + definition)
		s.gives("create", "table: samples, values: <<input>>", row, row)
		s.gives("query", "table: samples, filter: {big: <<input.big>>, exact: <<input.exact>>, day: <<input.day>>}", row, row)
		s.gives("query", "table: samples, filter: {big: 9007199254740992}", "", "null")
		s.gives("sql", "sql: SELECT big FROM samples", "", `[{"big": 9007199254740993}]`)
	})
}

func TestSQLBindsItsValues(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		s.gives("sql", `sql: "INSERT INTO orders (name, total) VALUES (:name, :n); SELECT name, ':n' AS text FROM orders WHERE total = :n -- :other", params: <<input>>`,
			`{"name": "'); DROP TABLE orders; --\\", "n": 7.5}`, `[{"name": "'); DROP TABLE orders; --\\", "text": ":n"}]`)
		s.gives("sql", "sql: 'SELECT id FROM orders WHERE id IN (:ids) ORDER BY id LIMIT :n', params: {ids: [2, 3, 4], n: 2}", "", `[{"id": 2}, {"id": 3}]`)
		s.gives("sql", "sql: 'SELECT id FROM orders WHERE id IN (:ids)', params: {ids: []}", "", `[]`)
		s.gives("sql", "sql: 'DELETE FROM orders WHERE id > :id', params: {id: 3}, withCount: true", "", `{"rows": [], "count": 2}`)
		s.gives("sql", "sql: 'CREATE TABLE notes (id INT)'", "", `[]`)

		s.refuses("sql", "sql: 'DELETE FROM orders; SELECT missing FROM orders'", "", "missing")
		s.refuses("sql", "sql: 'SELECT :id', params: <<input>>", "{}", "params does not have")
		s.refuses("sql", "sql: 'SELECT n FROM "+dbtest.Series(10_001)+"'", "", "more than the limit")
		require.Equal(t, "apple Pear 50%_off", s.names())
	})
}

func TestValuesOfTypesThatOneDatabaseHas(t *testing.T) {
	onEach(t, func(_ *testing.T, s *shop) {
		s.db.Do("CREATE TABLE gauges (level " + s.db.Pick("REAL", "FLOAT", "REAL") + ", lit " + s.db.Pick("BOOLEAN", "BIT(1)", "BOOLEAN") + ")")
		for _, row := range []string{`{"level": 0.1, "lit": false}`, `{"level": 19.99, "lit": true}`} {
			s.gives("create", "table: gauges, values: <<input>>", row, row)
			s.gives("query", "table: gauges, filter: {lit: <<input.lit>>}", row, row)
		}
		s.gives("sql", "sql: SELECT level FROM gauges WHERE level < 1", "", `[{"level": 0.1}]`)
		if s.db.Kind == "postgres" {
			s.gives("sql", "sql: 'SELECT CAST(:list AS text[]) AS a, :list::text[] AS b, CAST(:list AS jsonb) AS c', params: <<input>>",
				`{"list": ["x,y"]}`, `[{"a": ["x,y"], "b": ["x,y"], "c": ["x,y"]}]`)
		}
	})
}
