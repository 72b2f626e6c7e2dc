package display

import (
	"io"

	"github.com/trellis-workflow/trellis/sdk/client"
)

// Sources writes a table of data sources.
func Sources(w io.Writer, sources []client.Source) error {
	t := table{{"NAME", "KIND", "SET"}}
	for _, source := range sources {
		t.add(source.Name, source.Kind, moment(source.UpdatedAt))
	}
	return t.write(w)
}

// Tables writes the names of a source's tables.
func Tables(w io.Writer, tables []client.Table) error {
	t := table{{"NAME"}}
	for _, listed := range tables {
		t.add(listed.Name)
	}
	return t.write(w)
}

// Columns writes a table's columns.
func Columns(w io.Writer, described client.Table) error {
	t := table{{"NAME", "TYPE", "KEY"}}
	for _, column := range described.Columns {
		key := ""
		if column.Key {
			key = "yes"
		}
		if column.Array {
			column.Type += "[]"
		}
		t.add(column.Name, column.Type, key)
	}
	return t.write(w)
}
