package schedule

import (
	"fmt"
	"strings"
	"time"

	"github.com/trellis-workflow/trellis/internal/sources"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

// byColumn reports whether the schedule's times are those of a table's rows.
func (c *Config) byColumn() bool {
	return c.Source != "" || c.Table != "" || c.Column != "" || c.Offset != "" || c.Filter != nil
}

func (c *Config) prepareColumn(refuse func(field, message string), check func(field string, err error)) {
	if c.Source == "" || c.Table == "" || c.Column == "" {
		refuse("", "a schedule by a date column needs source, table and column")
	}
	if c.Cron != "" || c.Every != 0 || c.Count != 0 {
		refuse("column", "a schedule by a date column runs once for each row, so it takes no cron, every or count")
	}
	if c.Offset != "" {
		length, before := strings.CutPrefix(c.Offset, "-")
		offset, err := nodes.ParseDuration(strings.TrimPrefix(length, "+"))
		if c.offset = offset; before {
			c.offset = -offset
		}
		check("offset", err)
	}
	if c.Filter != nil {
		_, err := sources.ParseFilter(c.Filter, c.Filter)
		check("filter", err)
	}
}

// checkTable says why a table's rows cannot be read for the schedule.
func (c *Config) checkTable(table *sources.Table) error {
	query, err := rowReader{config: c, zone: time.UTC}.page(c.start, c.start, nil, 1)
	if err == nil {
		err = table.Selectable(query.Filter)
	}
	if err == nil {
		_, err = c.rowReader(table)
	}
	return err
}

// rowReader reads the rows whose time is in a stretch.
type rowReader struct {
	config *Config
	key    []string
	// zone is that of a column whose values have none.
	zone *time.Location
}

func (c *Config) rowReader(table *sources.Table) (rowReader, error) {
	r := rowReader{config: c, key: table.Key(), zone: time.UTC}
	if r.key == nil {
		return r, fmt.Errorf("table %s has no primary key to tell its rows apart", c.Table)
	}
	if name, _ := table.Column(c.Column).Type(); name == sources.TypeDate || name == sources.TypeDateTime {
		r.zone = c.zone
	}
	return r, nil
}

// page asks for the rows that follow one, among all those that may be due from one time until another.
func (r rowReader) page(from, until time.Time, after map[string]any, size int) (sources.Query, error) {
	c := r.config
	first, _ := r.wallClock(from.Add(-c.offset))
	_, last := r.wallClock(until.Add(-c.offset))
	conditions := []any{map[string]any{c.Column: map[string]any{"$dateBetween": []any{first, last}}}}
	if c.Filter != nil {
		conditions = append(conditions, c.Filter)
	}
	if after != nil {
		var beyond []any
		for i, name := range r.key {
			alternative := map[string]any{name: map[string]any{"$gt": after[name]}}
			for _, equal := range r.key[:i] {
				alternative[equal] = after[equal]
			}
			beyond = append(beyond, alternative)
		}
		conditions = append(conditions, map[string]any{"$or": beyond})
	}
	whole := map[string]any{"$and": conditions}
	filter, err := sources.ParseFilter(whole, whole)
	return sources.Query{Table: c.Table, Filter: filter, Limit: size}, err
}

// wallClock gives the earliest and the latest that the zone's clocks may show for a
// time, written as if in UTC. The two differ on the days around a clock change.
func (r rowReader) wallClock(at time.Time) (earliest, latest string) {
	_, before := at.AddDate(0, 0, -1).In(r.zone).Zone()
	_, after := at.AddDate(0, 0, 1).In(r.zone).Zone()
	shown := func(offset int) string {
		return at.Add(time.Duration(offset) * time.Second).UTC().Format(time.RFC3339Nano)
	}
	return shown(min(before, after)), shown(max(before, after))
}

// due gives a row's time, and a text that is the same only for that row and time.
func (r rowReader) due(row map[string]any) (at time.Time, cause string, err error) {
	c := r.config
	if at, err = sources.TimeOf(row[c.Column], r.zone); err != nil {
		return at, "", fmt.Errorf("column %s: %w", c.Column, err)
	}
	at = at.Add(c.offset).UTC()
	parts := []any{c.Source, c.Table, c.Column, c.offset.String(), variables.Text(row[c.Column])}
	for _, name := range r.key {
		parts = append(parts, row[name])
	}
	return at, variables.Text(parts), nil
}
