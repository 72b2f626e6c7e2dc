package sources

import (
	"context"
	"database/sql"
	sqldriver "database/sql/driver"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/trellis-workflow/trellis/variables"
)

type sqlite struct{}

// open leaves the file's journal mode as its owner chose it.
func (sqlite) open(address Address, engineFiles []string) (reader, writer *sql.DB, err error) {
	pool := func(options string, size int) (*sql.DB, error) {
		name := *address.url
		name.RawQuery += "&_pragma=busy_timeout(30000)&_pragma=foreign_keys(1)&" + options
		connector, err := driver.NewConnector(name.String())
		if err != nil {
			return nil, err
		}
		return limitPool(sql.OpenDB(confined{connector, address.file(), engineFiles, address.url.Query().Get("mode") == "rwc"}), size), nil
	}
	if reader, err = pool("_pragma=query_only(1)", 4); err != nil {
		return nil, nil, err
	}
	if writer, err = pool("_txlock=immediate&_pragma=synchronous(FULL)", 1); err != nil {
		return nil, nil, errors.Join(err, reader.Close())
	}
	return reader, writer, nil
}

// confined makes connections that reach one file, which is not the engine's. It
// checks each time, since a link can be pointed elsewhere.
type confined struct {
	sqldriver.Connector
	path        string
	engineFiles []string
	mayCreate   bool
}

func (c confined) Connect(ctx context.Context) (sqldriver.Conn, error) {
	// Before it is opened: closing a file drops all of this process's locks on it.
	if err := c.checkPath(); err != nil {
		return nil, err
	}
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(refuseEngineSQLite(ctx, conn), conn.(driver.AuthorizerRegisterer).RegisterAuthorizer(authorize)); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

func (c confined) checkPath() error {
	if _, err := os.Stat(filepath.Dir(c.path)); err != nil {
		return errors.New("the file's folder does not exist, or cannot be read")
	}
	if _, err := os.Readlink(c.path); err == nil && !sameFile(c.path, c.path) {
		return errors.New("the file is a link that leads nowhere")
	}
	for _, own := range c.engineFiles {
		// By its name too, for a file that the engine has yet to make.
		if sameFile(c.path, own) || sameFile(filepath.Dir(c.path), filepath.Dir(own)) && strings.EqualFold(filepath.Base(c.path), filepath.Base(own)) {
			return errEngineDatabase
		}
	}
	// A mistyped path must not become an empty database.
	if _, err := os.Stat(c.path); err != nil && !c.mayCreate {
		return errors.New("the file does not exist; to make it, end the address with ?mode=rwc")
	}
	return nil
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// refuseEngineSQLite finds a copy of the engine's file, or another server's.
func refuseEngineSQLite(ctx context.Context, conn sqldriver.Conn) error {
	rows, err := conn.(sqldriver.QueryerContext).QueryContext(ctx, "SELECT 1 FROM pragma_table_info('installation') WHERE name = 'data_key'", nil)
	if err != nil {
		return err
	}
	defer rows.Close()
	switch err := rows.Next(make([]sqldriver.Value, 1)); {
	case err == nil:
		return errEngineDatabase
	case !errors.Is(err, io.EOF):
		return err
	}
	return nil
}

var describingPragmas = []string{"table_info", "table_xinfo", "table_list", "index_list", "index_info", "foreign_key_list", "data_version", "page_size"}

// authorize keeps a connection to its own file, however a statement is written.
// VACUUM INTO attaches its target, so it is stopped too.
func authorize(action driver.AuthorizerActionCode, name, _, _, _ string) driver.AuthorizerReturnCode {
	if action == driver.AuthAttach || action == driver.AuthPragma && !slices.Contains(describingPragmas, strings.ToLower(name)) {
		return driver.AuthorizerDeny
	}
	return driver.AuthorizerOK
}

func (sqlite) survey(ctx context.Context, db *sql.DB) (facts, error) {
	return facts{returning: true}, db.PingContext(ctx)
}

func (s sqlite) describe(ctx context.Context, q querier, name string) (*Table, error) {
	var table Table
	var column Column
	var spelt, declared string
	err := each(ctx, q, `SELECT t.name, c.name, c.type, c.pk > 0, c.pk = 0 AND NOT c."notnull", t.type = 'view' FROM sqlite_master t, pragma_table_xinfo(t.name) c
		WHERE t.name = ? COLLATE NOCASE AND t.type IN ('table', 'view') AND c.hidden <> 1 ORDER BY c.cid`,
		[]any{name}, []any{&spelt, &column.Name, &declared, &column.Key, &column.nullable, &table.view}, func() {
			column.columnType = s.typeOf(declared)
			table.Columns = append(table.Columns, column)
		})
	if err != nil || table.Columns == nil {
		return nil, err
	}
	table.sql = s.quote(spelt)
	return &table, nil
}

func (sqlite) tablesSQL() string {
	return "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
}

// sqliteSorts is searched in order for a part of a declared type, as SQLite does for its affinity.
var sqliteSorts = []struct {
	part string
	sort valueSort
}{
	{"BOOL", sortBoolean}, {"JSON", sortJSON}, {"DATETIME", sortInstant}, {"TIMESTAMP", sortInstant}, {"DATE", sortDate},
	{"POINT", sortAny}, {"INTERVAL", sortAny}, {"INT", sortShort}, {"CHAR", sortText}, {"CLOB", sortText}, {"TEXT", sortText}, {"BLOB", sortBytes},
	{"REAL", sortShort}, {"FLOA", sortShort}, {"DOUBLE", sortShort}, {"DEC", sortShort}, {"NUM", sortShort},
}

func (sqlite) typeOf(name string) columnType {
	name = strings.ToUpper(name)
	for _, known := range sqliteSorts {
		if strings.Contains(name, known.part) {
			return columnType{sort: known.sort}
		}
	}
	return columnType{sort: sortAny}
}

// quote avoids double quotes, in which SQLite takes an unknown name for text.
func (sqlite) quote(name string) string { return mysql{}.quote(name) }

func (sqlite) bind(n int, value any) (string, any) {
	if long, ok := value.(variables.Number); ok {
		value = string(long)
	}
	return "?" + strconv.Itoa(n), value
}

func (sqlite) in(b *builder, negated bool, values []any) string {
	return not(negated) + "IN " + b.list(values...)
}

func (sqlite) like(column, pattern string, _ bool) string {
	return column + " LIKE " + pattern + ` ESCAPE '\'`
}

func (sqlite) holdsAll(whole, part string) string {
	return fmt.Sprintf("NOT EXISTS (SELECT 1 FROM json_each(%s) part WHERE part.value NOT IN (SELECT whole.value FROM json_each(%s) whole WHERE whole.value IS NOT NULL))", part, whole)
}

func (sqlite) asJSON(column string) string { return column }

// moment reads dates in all the forms in which applications store them.
func (sqlite) moment(operand string) string { return "julianday(" + operand + ", 'auto')" }

func (sqlite) timeLayout() string { return "2006-01-02 15:04:05.999999999" }

func (sqlite) tableSQL(definition string) string {
	return strings.NewReplacer("{serial} PRIMARY KEY", "INTEGER PRIMARY KEY AUTOINCREMENT", "{name}", "TEXT", "{text}", "TEXT", "{bytes}", "BLOB", "{options}", "").Replace(definition)
}

func (sqlite) claimSQL(table string) string {
	return "INSERT INTO " + table + " (id, owner, execution, keep_until, chain) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"
}

func (sqlite) classify(err error) errorClass {
	answer, ok := errors.AsType[*driver.Error](err)
	switch {
	case !ok || answer.Code()&0xff == codes.SQLITE_IOERR:
		return unanswered
	case answer.Code() == codes.SQLITE_READONLY:
		return readOnly
	}
	return refused
}
