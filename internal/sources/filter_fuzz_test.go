package sources

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

// FuzzFilter requires that a filter is refused with a reason, or gives SQL that
// holds none of its operands.
func FuzzFilter(f *testing.F) {
	const marker = "zq"
	for name := range operators {
		for _, column := range []string{"c0", "c1", "c2", "c3", "c4", "c5", "c6", "list"} {
			f.Add(`{"`+column+`": {"`+name+`": "<<input>>"}}`, `"zq'"`)
		}
		f.Add(`{"$or": [{"c1": {"`+name+`": "<<input>>"}}, {"$not": {"c2": null}}]}`, `[1, "2025-01-31"]`)
	}
	table := &Table{Name: "t", sql: "t"}
	for sort := range len(typeNames) {
		column := Column{Name: "c" + variables.Text(sort), nullable: true}
		column.sort = valueSort(sort)
		table.Columns = append(table.Columns, column)
	}
	list := table.Columns[1]
	list.Name, list.array = "list", true
	table.Columns = append(table.Columns, list)

	f.Fuzz(func(t *testing.T, text, data string) {
		written, err := variables.Decode([]byte(text))
		input, errToo := variables.Decode([]byte(data))
		if err != nil || errToo != nil {
			return
		}
		template, err := variables.CompileTemplate(written)
		if err != nil {
			return
		}
		filled, err := template.Eval(variables.Values{variables.Input: input})
		if err != nil {
			return
		}
		filter, err := ParseFilter(written, filled)
		if err != nil {
			require.ErrorAs(t, err, &nodes.Problems{})
			return
		}
		if table.lacks(filter.columns(nil)) != nil {
			return
		}
		narrow := filter.requireNarrow() == nil
		for _, d := range []dialect{postgres{}, mysql{}, sqlite{}} {
			if where, err := filter.where(&builder{dialect: d}, table); err == nil {
				require.NotContains(t, where, marker)
				require.Equal(t, strings.Count(where, "("), strings.Count(where, ")"), where)
				require.False(t, narrow && where == "", "a change to every row was allowed")
			}
		}
	})
}
