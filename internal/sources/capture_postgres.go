package sources

import (
	"context"
	"database/sql"
	"fmt"
	"strconv"

	"github.com/trellis-workflow/trellis/variables"
)

func (postgres) exclusively(ctx context.Context, db *sql.DB, lock string, run func(querier) error) error {
	return inTransaction(ctx, db, func(q querier) error {
		err := execAll(ctx, q, []string{
			fmt.Sprintf("SET LOCAL idle_in_transaction_session_timeout = %d", stalledAfter.Milliseconds()),
			"SELECT pg_advisory_xact_lock(hashtext('" + lock + "'))",
			fmt.Sprintf("SET LOCAL lock_timeout = %d", lockPatience.Milliseconds()),
		})
		if err != nil {
			return err
		}
		return run(q)
	})
}

func (postgres) ifFree(ctx context.Context, s *Source, lock string, run func(reader, writer querier) error) error {
	return inTransaction(ctx, s.writer, func(q querier) error {
		var held bool
		var limit string
		err := each(ctx, q, "SELECT pg_try_advisory_xact_lock(hashtext($1)), set_config('idle_in_transaction_session_timeout', $2, true)",
			[]any{lock, strconv.FormatInt(stalledAfter.Milliseconds(), 10)}, []any{&held, &limit}, func() {})
		if err != nil || !held {
			return err
		}
		return run(q, q)
	})
}

// triggersSQL leaves out the copies that the partitions of a table have.
func (postgres) triggersSQL() string {
	return `SELECT t.tgname, '"' || replace(n.nspname, '"', '""') || '"."' || replace(c.relname, '"', '""') || '"'
		FROM pg_trigger t JOIN pg_class c ON c.oid = t.tgrelid JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE t.tgname LIKE 'trellis%' AND t.tgparentid = 0`
}

func (postgres) triggerSQL(o outbox, table *Table, watch, event string) string {
	return fmt.Sprintf("AFTER %s ON %s FOR EACH ROW EXECUTE FUNCTION %s('%s')", event, table.sql, o.sql, watch)
}

func (postgres) dropTriggerSQL(t trigger) string { return "DROP TRIGGER " + t.name + " ON " + t.table }

// helperSQL makes a function that runs with its owner's rights, so that the table's
// writers need none to the outbox, and with settings that they cannot change.
func (postgres) helperSQL(o outbox) (create, drop []string) {
	return []string{
		`CREATE OR REPLACE FUNCTION ` + o.sql + `() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
		SET search_path = pg_catalog, pg_temp SET bytea_output = hex SET extra_float_digits = 3 AS $trellis$ BEGIN
			INSERT INTO ` + o.sql + ` (watch, token, event, chain, new_row, old_row)
			VALUES (TG_ARGV[0], gen_random_uuid(), lower(TG_OP), current_setting('trellis.chain', true),
				CASE WHEN TG_OP <> 'DELETE' THEN row_to_json(NEW) END, CASE WHEN TG_OP <> 'INSERT' THEN row_to_json(OLD) END);
			RETURN NULL;
		END $trellis$`,
		"REVOKE ALL ON FUNCTION " + o.sql + "() FROM PUBLIC",
	}, []string{"DROP FUNCTION IF EXISTS " + o.sql + "()"}
}

func (postgres) gapless(_, statements []string) []string { return statements }

func (p postgres) decodeCaptured(t columnType, value any) (_ any, err error) {
	switch list, isList := value.([]any); {
	case value == nil || t.sort == sortJSON || t.sort == sortAny:
	case isList && t.array:
		for i := 0; i < len(list) && err == nil; i++ {
			list[i], err = p.decodeCaptured(t, list[i])
		}
	case t.sort != sortBoolean:
		return t.decodeElement(variables.Text(value))
	}
	return value, err
}
