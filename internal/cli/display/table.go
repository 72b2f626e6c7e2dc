package display

import (
	"io"
	"strings"
	"text/tabwriter"
)

// cellLimit is the most characters of a value that a list shows.
const cellLimit = 60

// table is rows of cells, which are printed in aligned columns.
type table [][]string

func (t *table) add(cells ...string) { *t = append(*t, cells) }

func (t table) write(w io.Writer) error {
	var aligned strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range t {
		for i, cell := range row {
			row[i] = Text(cell)
		}
		_, _ = io.WriteString(columns, strings.Join(row, "\t")+"\n") // a Builder cannot fail
	}
	_ = columns.Flush()

	var trimmed strings.Builder
	for line := range strings.Lines(aligned.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	_, err := io.WriteString(w, trimmed.String())
	return err
}
