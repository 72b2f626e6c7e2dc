package sources

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/trellis-workflow/trellis/variables"
)

type postgres struct{}

func (postgres) open(address Address, _ []string) (reader, writer *sql.DB, err error) {
	config, err := pgx.ParseConfig(address.URL())
	if err != nil {
		if cause := errors.Unwrap(err); cause != nil {
			return nil, nil, fmt.Errorf("the options are not valid: %w", cause) // err itself quotes the address
		}
		return nil, nil, errors.New("the options are not valid")
	}
	// PGPASSWORD and its file are the engine's, and must not be sent to a source.
	config.Password = address.Password()
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "trellis"
	}
	config.RuntimeParams["DateStyle"] = "ISO"
	// A prepared statement would break when its table changes, and behind a pooler.
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	db := limitPool(stdlib.OpenDB(*config, stdlib.OptionAfterConnect(refuseEnginePostgres)), connections)
	return db, db, nil
}

// refuseEnginePostgres goes by what the database holds, since it has many addresses.
func refuseEnginePostgres(ctx context.Context, conn *pgx.Conn) error {
	var found bool
	err := conn.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_catalog.pg_class c JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid
		WHERE c.relname = 'installation' AND a.attname = 'data_key')`).Scan(&found)
	if err == nil && found {
		err = errEngineDatabase
	}
	if err != nil {
		return errors.Join(err, conn.Close(ctx))
	}
	return nil
}

func (p postgres) survey(ctx context.Context, db *sql.DB) (facts, error) {
	f := facts{returning: true}
	err := db.QueryRowContext(ctx, `SELECT coalesce(current_schema(), 'public'),
		pg_has_role('pg_read_server_files', 'MEMBER') OR pg_has_role('pg_execute_server_program', 'MEMBER')`).Scan(&f.schema, &f.privileged)
	f.schema = p.quote(f.schema) + "."
	return f, err
}

func (p postgres) describe(ctx context.Context, q querier, name string) (*Table, error) {
	var table Table
	var column Column
	var schema, relation, typeName string
	var array bool
	err := each(ctx, q, `WITH found AS (
			SELECT c.oid, n.nspname, c.relname, c.relkind FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
			WHERE c.relname = ANY ($2::name[]) AND c.relkind IN ('r', 'p', 'v', 'm', 'f')
			AND (c.relname::text = $1 AND pg_table_is_visible(c.oid) OR n.nspname || '.' || c.relname = $1) LIMIT 1)
		SELECT f.nspname, f.relname, f.relkind NOT IN ('r', 'p'), a.attname, coalesce(e.typname, b.typname), e.oid IS NOT NULL,
			EXISTS (SELECT FROM pg_index i WHERE i.indrelid = f.oid AND i.indisprimary AND a.attnum = ANY (i.indkey))
		FROM found f JOIN pg_attribute a ON a.attrelid = f.oid AND a.attnum > 0 AND NOT a.attisdropped
		JOIN pg_type t ON t.oid = a.atttypid JOIN pg_type b ON b.oid = coalesce(nullif(t.typbasetype, 0), t.oid)
		LEFT JOIN pg_type e ON e.typarray = b.oid AND e.oid = b.typelem ORDER BY a.attnum`,
		[]any{name, arrayLiteral([]any{name, name[strings.LastIndex(name, ".")+1:]})},
		[]any{&schema, &relation, &table.view, &column.Name, &typeName, &array, &column.Key}, func() {
			column.columnType = p.typeOf(typeName)
			column.array = array
			table.Columns = append(table.Columns, column)
		})
	if err != nil || table.Columns == nil {
		return nil, err
	}
	table.sql = p.quote(schema) + "." + p.quote(relation)
	return &table, nil
}

func (postgres) tablesSQL() string {
	return "SELECT table_name FROM information_schema.tables WHERE table_schema = ANY (current_schemas(false))"
}

var postgresSorts = map[string]valueSort{
	"text": sortText, "varchar": sortText, "bpchar": sortText, "citext": sortText, "name": sortText,
	"int2": sortInteger, "int4": sortInteger, "int8": sortInteger, "numeric": sortDecimal, "float4": sortFloat, "float8": sortFloat,
	"bool": sortBoolean, "date": sortDate, "timestamp": sortWallTime, "timestamptz": sortInstant,
	"json": sortJSON, "jsonb": sortJSON, "bytea": sortBytes,
}

func (postgres) typeOf(name string) columnType {
	element, array := strings.CutPrefix(strings.ToLower(name), "_")
	return columnType{sort: postgresSorts[element], array: array, single: element == "float4"}
}

func (postgres) quote(name string) string { return pgx.Identifier{name}.Sanitize() }

// bind types a value as PostgreSQL would its literal: text takes the type of its place.
func (postgres) bind(n int, value any) (string, any) {
	cast := ""
	switch value := value.(type) {
	case bool:
		cast = "::bool"
	case int:
		if cast = "::int4"; value < math.MinInt32 || value > math.MaxInt32 {
			cast = "::int8"
		}
	case float64, variables.Number:
		cast = "::numeric"
	}
	return "$" + strconv.Itoa(n) + cast, postgresText(value)
}

func (postgres) in(b *builder, negated bool, values []any) string {
	if negated {
		return "<> ALL (" + b.value(arrayLiteral(values)) + ")"
	}
	return "= ANY (" + b.value(arrayLiteral(values)) + ")"
}

func (postgres) like(column, pattern string, foldCase bool) string {
	if foldCase {
		return column + "::text ILIKE " + pattern
	}
	return column + "::text LIKE " + pattern
}

func (postgres) holdsAll(whole, part string) string { return whole + "::jsonb @> " + part + "::jsonb" }
func (postgres) asJSON(column string) string        { return "to_jsonb(" + column + ")" }
func (postgres) moment(operand string) string       { return operand }
func (postgres) timeLayout() string                 { return "2006-01-02T15:04:05.999999Z" }

func (postgres) tableSQL(definition string) string {
	return strings.NewReplacer("{serial}", "BIGINT GENERATED ALWAYS AS IDENTITY", "{name}", "TEXT", "{text}", "TEXT", "{bytes}", "BYTEA", "{options}", "").Replace(definition)
}

func (postgres) claimSQL(table string) string {
	return fmt.Sprintf(`INSERT INTO %s (id, owner, execution, keep_until, chain) SELECT $1, $2, $3, $4::int8, set_config('trellis.chain', $5, true)
		WHERE set_config('idle_in_transaction_session_timeout', '%d', true) <> '' ON CONFLICT DO NOTHING`, table, stalledAfter.Milliseconds())
}

func (postgres) classify(err error) errorClass {
	answer, ok := errors.AsType[*pgconn.PgError](err)
	switch {
	case !ok || answer.SeverityUnlocalized != "ERROR":
		return unanswered
	case answer.Code == "40001" || answer.Code == "40P01":
		return collided
	case answer.Code == "25006":
		return readOnly
	}
	return refused
}
