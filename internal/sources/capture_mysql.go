package sources

import (
	"context"
	"database/sql"
	sqldriver "database/sql/driver"
	"errors"
	"fmt"
	"hash/crc32"
	"strings"
)

func (mysql) exclusively(ctx context.Context, db *sql.DB, lock string, run func(querier) error) error {
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer disconnect(conn)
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

func (mysql) ifFree(ctx context.Context, s *Source, lock string, run func(reader, writer querier) error) error {
	conn, err := s.writer.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() {
		if _, err := conn.ExecContext(ctx, "DO RELEASE_LOCK('"+lock+"')"); err != nil {
			disconnect(conn)
		}
		_ = conn.Close() // fails if it is disconnected
	}()
	var held sql.NullBool
	if err := conn.QueryRowContext(ctx, "SELECT GET_LOCK('"+lock+"', 0)").Scan(&held); err != nil || !held.Bool {
		return err
	}
	return run(conn, conn)
}

// disconnect ends a connection, which lets go of its locks and its settings.
func disconnect(conn *sql.Conn) { _ = conn.Raw(func(any) error { return sqldriver.ErrBadConn }) }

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
	capture := fmt.Sprintf(`BEGIN
DECLARE CONTINUE HANDLER FOR %d SET piece = '';
DECLARE EXIT HANDLER FOR %d SET NEW_text = NULL, OLD_text = NULL;
%sEND;
INSERT INTO %s (watch, token, event, chain, new_row, old_row) VALUES ('%s', UUID(), '%s', @trellis_chain, %s, %s);`,
		unknownColumn, tooLong, &body, o.sql, watch, event, rows[0], rows[1])
	return fmt.Sprintf(`AFTER %s ON %s FOR EACH ROW BEGIN
DECLARE piece, NEW_text, OLD_text LONGTEXT CHARACTER SET utf8mb4 DEFAULT '';
%s
END`, event, table.sql, unlessTaken("@"+o.triggerPrefix()+watch+"_"+event, capture))
}

// unlessTaken keeps a trigger and its replacement from both copying a row. MySQL cannot
// swap them in one step, so a crash may leave both. Each signs a session variable with
// the time, which is the same throughout a statement, and gives way to another's signature.
func unlessTaken(variable, capture string) string {
	return fmt.Sprintf(`IF %[1]s_at = UTC_TIMESTAMP(6) + 0 AND %[1]s_by <> %[2]d THEN SET %[1]s_at = NULL;
ELSE SET %[1]s_at = UTC_TIMESTAMP(6) + 0, %[1]s_by = %[2]d;
%[3]s
END IF;`, variable, crc32.ChecksumIEEE([]byte(capture)), capture)
}

// tagged writes a value as decodeTagged reads it.
func (mysql) tagged(column Column, value string) string {
	tag := tagText
	switch column.sort {
	case sortBytes:
		tag, value = tagBytes, "HEX(CAST("+value+" AS BINARY))"
	case sortBoolean:
		tag, value = tagNumber, value+" + 0" // which may be a bit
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
