package sources

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"
	driver "github.com/go-sql-driver/mysql"

	"github.com/trellis-workflow/trellis/variables"
)

type mysql struct{}

func (mysql) open(address Address, _ []string) (reader, writer *sql.DB, err error) {
	u, config := address.url, driver.NewConfig()
	config.User, config.Passwd, config.DBName = u.User.Username(), address.Password(), u.Path[1:]
	config.Net, config.Addr = "tcp", net.JoinHostPort(cmp.Or(u.Hostname(), "127.0.0.1"), cmp.Or(u.Port(), "3306"))
	config.Timeout, config.TLSConfig, config.Logger, config.ClientFoundRows = connectTimeout, "preferred", &driver.NopLogger{}, true
	config.Params = map[string]string{
		"time_zone": "'+00:00'", "autocommit": "1", "wait_timeout": strconv.Itoa(int(stalledAfter.Seconds())),
		// Otherwise a value that does not fit is cut to size.
		"sql_mode": "CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES')",
	}
	for name, values := range u.Query() {
		if err := setMySQLOption(config, name, values[0]); err != nil {
			return nil, nil, err
		}
	}
	connector, err := driver.NewConnector(config)
	if err != nil {
		return nil, nil, fmt.Errorf("the options are not valid: %w", err)
	}
	db := limitPool(sql.OpenDB(connector), connections)
	return db, db, nil
}

var mysqlTLS = map[string]string{
	"disabled": "false", "disable": "false", "prefer": "preferred", "required": "skip-verify", "require": "skip-verify",
	"verify_ca": "true", "verify-ca": "true", "verify_identity": "true", "verify-full": "true",
}

func setMySQLOption(config *driver.Config, name, value string) error {
	switch strings.ToLower(name) {
	case "tls", "ssl", "ssl-mode", "sslmode":
		config.TLSConfig = cmp.Or(mysqlTLS[strings.ToLower(value)], strings.ToLower(value))
	case "socket":
		config.Net, config.Addr, config.TLSConfig = "unix", value, "false"
	case "user":
		config.User = value
	case "password", "charset", "parsetime", "loc":
		// Text always travels as UTF-8, and times as UTC.
	default:
		return fmt.Errorf("unknown option %.40q; a MySQL address takes tls and socket", name)
	}
	return nil
}

func (mysql) survey(ctx context.Context, db *sql.DB) (f facts, err error) {
	err = db.QueryRowContext(ctx, `SELECT VERSION() LIKE '%MariaDB%',
		EXISTS (SELECT 1 FROM information_schema.USER_PRIVILEGES WHERE PRIVILEGE_TYPE = 'FILE'
			AND REPLACE(GRANTEE, '''', '') = CURRENT_USER())`).Scan(&f.returning, &f.privileged)
	return f, err
}

func (m mysql) describe(ctx context.Context, q querier, name string) (*Table, error) {
	table := Table{sql: m.quote(name)}
	var column Column
	var typeName, declared, engine string
	var transactional, mariaDB bool
	err := each(ctx, q, `SELECT c.COLUMN_NAME, c.DATA_TYPE, c.COLUMN_TYPE, c.COLUMN_KEY = 'PRI', c.IS_NULLABLE = 'YES', c.EXTRA LIKE '%auto_increment%',
			t.TABLE_TYPE = 'VIEW', COALESCE(t.ENGINE, ''), COALESCE(e.TRANSACTIONS, 'YES') = 'YES', VERSION() LIKE '%MariaDB%'
		FROM information_schema.COLUMNS c CROSS JOIN information_schema.TABLES t LEFT JOIN information_schema.ENGINES e ON e.ENGINE = t.ENGINE
		WHERE c.TABLE_SCHEMA = DATABASE() AND c.TABLE_NAME = ? AND t.TABLE_SCHEMA = DATABASE() AND t.TABLE_NAME = ? ORDER BY c.ORDINAL_POSITION`,
		[]any{name, name}, []any{&column.Name, &typeName, &declared, &column.Key, &column.nullable, &column.counted, &table.view, &engine, &transactional, &mariaDB}, func() {
			if column.columnType = m.typeOf(typeName); declared == "tinyint(1)" || declared == "bit(1)" {
				column.sort = sortBoolean
			}
			table.Columns = append(table.Columns, column)
		})
	if err != nil || table.Columns == nil {
		return nil, err
	}
	if !transactional {
		table.unsafe = "it is a " + engine + " table, which has no transactions; convert it with ALTER TABLE ... ENGINE=InnoDB"
	}
	if !mariaDB {
		return &table, nil
	}
	// MariaDB's JSON is text with a check.
	var check string
	return &table, each(ctx, q, "SELECT CHECK_CLAUSE FROM information_schema.CHECK_CONSTRAINTS WHERE CONSTRAINT_SCHEMA = DATABASE() AND TABLE_NAME = ?",
		[]any{name}, []any{&check}, func() {
			for i, column := range table.Columns {
				if check == "json_valid("+m.quote(column.Name)+")" {
					table.Columns[i].sort = sortJSON
				}
			}
		})
}

func (mysql) tablesSQL() string {
	return "SELECT TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE()"
}

var mysqlSorts = map[string]valueSort{
	"char": sortText, "varchar": sortText, "tinytext": sortText, "text": sortText, "mediumtext": sortText, "longtext": sortText,
	"enum": sortText, "set": sortText,
	"tinyint": sortInteger, "smallint": sortInteger, "mediumint": sortInteger, "int": sortInteger, "bigint": sortInteger, "year": sortInteger,
	"decimal": sortDecimal, "float": sortFloat, "double": sortFloat,
	"date": sortDate, "datetime": sortWallTime, "timestamp": sortInstant, "json": sortJSON,
	"binary": sortBytes, "varbinary": sortBytes, "tinyblob": sortBytes, "blob": sortBytes, "mediumblob": sortBytes, "longblob": sortBytes,
	"bit": sortBytes, "vector": sortBytes, "geometry": sortBytes, "point": sortBytes, "linestring": sortBytes, "polygon": sortBytes,
	"multipoint": sortBytes, "multilinestring": sortBytes, "multipolygon": sortBytes, "geometrycollection": sortBytes, "geomcollection": sortBytes,
}

func (mysql) typeOf(name string) columnType {
	return columnType{sort: mysqlSorts[strings.TrimPrefix(strings.ToLower(name), "unsigned ")]}
}

func (mysql) quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// bind casts decimals, which MySQL would otherwise compute and compare as floats.
func (mysql) bind(_ int, value any) (string, any) {
	switch value.(type) {
	case float64, variables.Number:
		const mostDigits, mostPlaces = 65, 30
		text := variables.Text(value)
		number, _, err := apd.NewFromString(text)
		if err != nil {
			return "?", text
		}
		places := max(-int64(number.Exponent), 0)
		if places > mostPlaces || number.NumDigits()+int64(number.Exponent)+places > mostDigits {
			return "?", text
		}
		return fmt.Sprintf("CAST(? AS DECIMAL(%d, %d))", mostDigits, places), number.Text('f')
	}
	return "?", value
}

func (mysql) in(b *builder, negated bool, values []any) string {
	if len(values) == 0 {
		return not(negated) + "IN (SELECT NULL FROM DUAL WHERE FALSE)"
	}
	return not(negated) + "IN " + b.list(values...)
}

func (mysql) like(column, pattern string, _ bool) string {
	return column + " LIKE " + pattern + " ESCAPE X'5C'"
}

func (mysql) holdsAll(whole, part string) string { return "JSON_CONTAINS(" + whole + ", " + part + ")" }
func (mysql) asJSON(column string) string        { return column }
func (mysql) moment(operand string) string       { return operand }
func (mysql) timeLayout() string                 { return "2006-01-02 15:04:05.999999" }

func (mysql) tableSQL(definition string) string {
	return strings.NewReplacer("{serial}", "BIGINT AUTO_INCREMENT", "{name}", "VARCHAR(200)", "{text}", "LONGTEXT", "{bytes}", "LONGBLOB",
		"{options}", "ENGINE=InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin").Replace(definition)
}

func (mysql) claimSQL(table string) string {
	return "INSERT IGNORE INTO " + table + " (id, owner, execution, keep_until, chain) VALUES (?, ?, ?, ?, @trellis_chain := ?)"
}

func (mysql) classify(err error) errorClass {
	const deadlock, recordChanged, readOnlyTransaction, shuttingDown, commitFailed, killed = 1213, 1020, 1792, 1053, 1180, 1927
	answer, ok := errors.AsType[*driver.MySQLError](err)
	if !ok {
		return unanswered
	}
	switch answer.Number {
	case deadlock, recordChanged:
		return collided
	case readOnlyTransaction:
		return readOnly
	case shuttingDown, commitFailed, killed:
		return unanswered
	}
	return refused
}
