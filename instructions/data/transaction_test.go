package data_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/jobs"
)

const restock = `
nodes:
  - key: all
    type: transaction
    config: {source: shop}
    branches:
      - name: body
        nodes:
          - key: each
            type: loop
            config: {target: <<input.names>>}
            branches: [{name: body, nodes: [{key: add, type: create, config: {source: shop, table: orders, values: {name: <<scopes.each.item>>}}}]}]
          - {key: count, type: aggregate, config: {source: shop, table: orders}}
          - {key: few, type: condition, config: {expression: jobsMapByNodeKey.count < (env.MOST ?? 7), rejectOnFalse: true}}
  - {key: check, type: calculation, config: {expression: 1 / (env.DIVISOR ?? 1)}}
  - {key: done, type: output, config: {value: [<<jobsMapByNodeKey.add.name>>, <<jobsMapByNodeKey.count>>]}}`

func TestATransactionCommitsAllOrNothing(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		refused := s.Run(restock, `{"names": ["a", "b", "c"]}`)
		require.Equal(t, "few", refused.Error.Node)
		require.Equal(t, jobs.Failed, refused.Error.Status)
		require.Equal(t, "all:failed each add[0] add[1] add[2] count few:failed", s.Trace(refused.ID))
		require.Equal(t, "add", s.Run(restock, `{"names": ["a", "apple"]}`).Error.Node)
		require.Equal(t, "apple Pear 50%_off", s.names())

		s.RequireOutput(s.Run(restock, `{"names": ["a", "b"]}`), `["b", 6]`)
		require.Equal(t, "apple Pear 50%_off a b", s.names())
	})
}

func TestARetryRedoesWhatWasRolledBackAndKeepsWhatWasCommitted(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		retry := func(id, name string, value int) jobs.Execution {
			_, err := s.SetEnv(t.Context(), name, value, false)
			require.NoError(t, err)
			again, err := s.Retry(t.Context(), id, engine.RetryRequest{})
			require.NoError(t, err)
			return s.Finish(again.ID)
		}
		_, err := s.SetEnv(t.Context(), "DIVISOR", 0, false)
		require.NoError(t, err)
		second := retry(s.Run(restock, `{"names": ["a", "b", "c"]}`).ID, "MOST", 9)
		require.Equal(t, "check", second.Error.Node)
		require.Equal(t, "apple Pear 50%_off a b c", s.names())
		s.RequireOutput(retry(second.ID, "DIVISOR", 1), `["c", 7]`)
		require.Equal(t, "apple Pear 50%_off a b c", s.names())
	})
}

func TestAFailureThatIsCaughtUndoesOnlyItsOwnPart(t *testing.T) {
	add := func(key, name string) string {
		return fmt.Sprintf("{key: %s, type: create, config: {source: shop, table: orders, values: {name: %s}}}", key, name)
	}
	inTransaction := func(key, nodes string) string {
		return fmt.Sprintf("{key: %s, type: transaction, config: {source: shop}, branches: [{name: body, nodes: [%s]}]}", key, nodes)
	}
	attempt := func(key, nodes, then string) string {
		return fmt.Sprintf("{key: %s, type: try, branches: [{name: body, nodes: [%s]}, {name: catch, nodes: [%s]}]}", key, nodes, add(key+"Caught", then))
	}
	onEach(t, func(t *testing.T, s *shop) {
		inner := inTransaction("inner", add("b", "undone")+","+attempt("deep", add("c", "apple"), "undoneToo")+","+add("d", "Pear"))
		execution := s.Run("nodes: ["+inTransaction("outer", add("a", "first")+","+attempt("one", add("e", "apple"), "second")+","+attempt("two", inner, "third"))+"]", "")
		require.Nil(t, execution.Error)
		require.Equal(t, "apple Pear 50%_off first second third", s.names())

		ending := func(name, status string) jobs.Execution {
			return s.Run("nodes: ["+inTransaction("all", add("a", name)+", {key: stop, type: end, config: {status: "+status+"}}")+","+add("after", "never")+"]", "")
		}
		require.Equal(t, jobs.ExecutionFailed, ending("lost", "failed").Status)
		require.Equal(t, jobs.ExecutionCompleted, ending("kept", "resolved").Status)
		require.Equal(t, "apple Pear 50%_off first second third kept", s.names())
	})
}

func TestSerializableTransactionsLoseNoUpdate(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		key := s.Apply(`
nodes:
  - key: all
    type: transaction
    retry: {attempts: 5, delay: 10ms}
    config: {source: shop, isolation: serializable}
    branches:
      - name: body
        nodes:
          - {key: old, type: query, config: {source: shop, table: orders, filter: {id: 3}}}
          - {key: new, type: update, config: {source: shop, table: orders, filter: {id: 3}, values: {total: <<jobsMapByNodeKey.old.total + 1>>}}}`)
		var ids []string
		for range 8 {
			ids = append(ids, s.Begin(key, "").ID)
		}
		for _, id := range ids {
			require.Nil(t, s.Finish(id).Error)
		}
		s.gives("query", "table: orders, columns: [total], filter: {id: 3}", "", `{"total": 38}`)
	})
}
