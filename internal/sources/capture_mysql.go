package sources

import (
	"context"
	"database/sql"
	sqldriver "database/sql/driver"
	"errors"
	"fmt"
	"strings"
)

func (mysql) exclusively(ctx context.Context, db *sql.DB, lock string, run func(querier) error) error {
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	// Ending the connection is what lets go of its locks and its settings.
	defer func() { _ = conn.Raw(func(any) error { return sqldriver.ErrBadConn }) }()
	var held sql.NullBool
	if err := conn.QueryRowContext(ctx, "SELECT GET_LOCK(?, ?)", lock, stalledAfter.Seconds()).Scan(&held); err != nil {
		return err
	}
	if !held.Bool {
		return errors.New("another server is changing the triggers")
	}
	if _, err := conn.ExecContext(ctx, fmt.Sprintf("SET lock_wait_timeout = %.0f", lockPatience.Seconds())); err != nil {
		return err
	}
	return run(conn)
}

func (mysql) triggersSQL() string {
	return "SELECT TRIGGER_NAME, CONCAT('`', REPLACE(EVENT_OBJECT_TABLE, '`', '``'), '`') FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = DATABASE()"
}

// triggerSQL has a statement for each column, and passes over those that fail, so
// that the table can still be written after a column has been dropped or renamed.
// A row that is too long for the server becomes null.
func (m mysql) triggerSQL(o outbox, table *Table, watch, event string) string {
	const unknownColumn, tooLong = 1054, 1301
	var body strings.Builder
	rows := [2]string{"NULL", "NULL"}
	for i, row := range rowsOf(event) {
		if row == "" {
			continue
		}
		for _, column := range table.Columns {
			fmt.Fprintf(&body, "SET piece = CONCAT(_utf8mb4 X'%x', COALESCE(JSON_QUOTE(%s), 'null')); SET %s_text = CONCAT(%[3]s_text, piece);\n",
				","+memberName(column), m.tagged(column, row+"."+m.quote(column.Name)), row)
		}
		fmt.Fprintf(&body, "SET %s_text = CONCAT('{', SUBSTRING(%[1]s_text, 2), '}');\n", row)
		rows[i] = row + "_text"
	}
	return fmt.Sprintf(`AFTER %s ON %s FOR EACH ROW BEGIN
DECLARE piece, NEW_text, OLD_text LONGTEXT CHARACTER SET utf8mb4 DEFAULT '';
BEGIN
DECLARE CONTINUE HANDLER FOR %d SET piece = '';
DECLARE EXIT HANDLER FOR %d SET NEW_text = NULL, OLD_text = NULL;
%sEND;
INSERT INTO %s (watch, token, event, chain, new_row, old_row) VALUES ('%s', UUID(), '%[1]s', @trellis_chain, %[8]s, %[9]s);
END`, event, table.sql, unknownColumn, tooLong, &body, o.sql, watch, rows[0], rows[1])
}

// tagged writes a value as decodeTagged reads it.
func (mysql) tagged(column Column, value string) string {
	tag := tagText
	switch column.sort {
	case sortBytes:
		tag, value = tagBytes, "HEX(CAST("+value+" AS BINARY))"
	case sortBoolean:
		tag = tagNumber
	case sortInstant: // which would be in the writer's time zone
		value = "TIMESTAMP '1970-01-01 00:00:00' + INTERVAL UNIX_TIMESTAMP(" + value + ") SECOND"
	case sortInteger, sortDecimal: // which ZEROFILL would pad
		value += " + 0"
	}
	return "CONCAT('" + tag + "', CONVERT(" + value + " USING utf8mb4))"
}

func (mysql) dropTriggerSQL(t trigger) string          { return "DROP TRIGGER " + t.name }
func (mysql) helperSQL(outbox) (create, drop []string) { return nil, nil }

func (mysql) gapless(tables, statements []string) []string {
	return append([]string{"LOCK TABLES " + strings.Join(tables, " WRITE, ") + " WRITE"}, statements...)
}

func (mysql) decodeCaptured(t columnType, value any) (any, error) { return t.decodeTagged(value) }
