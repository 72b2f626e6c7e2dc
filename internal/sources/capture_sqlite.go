package sources

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
)

func (sqlite) exclusively(ctx context.Context, db *sql.DB, _ string, run func(querier) error) error {
	return inTransaction(ctx, db, run)
}

// ifFree takes no lock, since SQLite's only one would hold up the file's writers.
func (sqlite) ifFree(_ context.Context, s *Source, _ string, run func(reader, writer querier) error) error {
	return run(s.reader, s.writer)
}

func (sqlite) triggersSQL() string {
	return "SELECT name, '`' || replace(tbl_name, '`', '``') || '`' FROM sqlite_master WHERE type = 'trigger'"
}

// triggerSQL runs in other programs' copies of SQLite, which know nothing of a
// chain. Since there is one writer at a time, a last receipt that is still empty is that writer's.
func (s sqlite) triggerSQL(o outbox, table *Table, watch, event string) string {
	rows := [2]string{"NULL", "NULL"}
	for i, row := range rowsOf(event) {
		if row == "" {
			continue
		}
		members := make([]string, len(table.Columns))
		for i, column := range table.Columns {
			members[i] = fmt.Sprintf("'%s' || json_quote(CASE typeof(%s) WHEN 'null' THEN NULL WHEN 'text' THEN '%s' || %[2]s WHEN 'blob' THEN '%[4]s' || hex(%[2]s) ELSE '%[5]s' || quote(%[2]s) END)",
				strings.ReplaceAll(pick(i == 0, "{", ",")+memberName(column), "'", "''"), row+"."+s.quote(column.Name), tagText, tagBytes, tagNumber)
		}
		rows[i] = concatenated(members) + " || '}'"
	}
	return fmt.Sprintf(`AFTER %s ON %s BEGIN
INSERT INTO %s (watch, token, event, chain, new_row, old_row) VALUES ('%s', hex(randomblob(16)), '%[1]s',
(SELECT chain FROM %[5]s WHERE rowid = (SELECT max(rowid) FROM %[5]s) AND result IS NULL), %s, %s);
END`, event, table.sql, o.sql, watch, receiptsTable, rows[0], rows[1])
}

// concatenated joins by halves, because SQLite limits the depth of an expression.
func concatenated(parts []string) string {
	if half := len(parts) / 2; half > 0 {
		return "(" + concatenated(parts[:half]) + " || " + concatenated(parts[half:]) + ")"
	}
	return parts[0]
}

func (sqlite) dropTriggerSQL(t trigger) string { return "DROP TRIGGER " + t.name }

func (s sqlite) helperSQL(outbox) (create, drop []string) {
	return []string{"CREATE TABLE IF NOT EXISTS " + receiptsTable + " " + s.tableSQL(receiptsDefinition)}, nil
}

func (sqlite) gapless(_, statements []string) []string             { return statements }
func (sqlite) decodeCaptured(t columnType, value any) (any, error) { return t.decodeTagged(value) }
