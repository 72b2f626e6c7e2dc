package variables

import (
	"encoding/csv"
	"html"
	"maps"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
)

var markupFunctions = map[string]function{
	"raw":        {1, 1, func(_ *machine, a []any) any { return a[0] }},
	"escapeHTML": {1, 1, func(m *machine, a []any) any { return m.escapeHTML(m.key(a[0])) }},
	"htmlTable":  {1, 2, htmlTable},
	"toCSV":      {1, 2, toCSV},
}

// givesMarkup reports whether an expression, as a whole, is a call whose result is not escaped again.
func givesMarkup(root ast.Node) bool {
	if call, ok := root.(*ast.CallNode); ok {
		callee, named := call.Callee.(*ast.IdentifierNode)
		return named && (callee.Value == "raw" || callee.Value == "htmlTable")
	}
	return false
}

func (m *machine) escapeHTML(text string) string {
	escaped := html.EscapeString(text)
	m.spendText(len(escaped))
	return escaped
}

// tabulate gives the headings and then each row of a list of objects. The columns
// are those of the second argument, or else all names, sorted.
func tabulate(m *machine, args []any, write func(cells []any, heading bool)) {
	rows, columns := asList(args[0]), asList(optional(args, 1, []any(nil)))
	if len(args) == 1 {
		names := map[string]any{}
		for _, row := range rows {
			m.spend(len(asObject(row)), 0)
			maps.Copy(names, asObject(row))
		}
		columns = listOf(slices.Sorted(maps.Keys(names)))
	}
	write(columns, true)
	cells := make([]any, len(columns))
	for _, row := range rows {
		m.spend(1+len(columns), len(columns)*len("<td></td>"))
		for i, column := range columns {
			cells[i] = asObject(row)[m.text(column)]
		}
		write(cells, false)
	}
}

func (m *machine) cell(v any) string {
	if v == nil {
		return ""
	}
	return toText(m, []any{v}).(string)
}

func htmlTable(m *machine, args []any) any {
	var table strings.Builder
	tabulate(m, args, func(cells []any, heading bool) {
		opener, closer := "<td>", "</td>"
		if heading {
			opener, closer = "<th>", "</th>"
		}
		table.WriteString("<tr>")
		for _, v := range cells {
			table.WriteString(opener + m.escapeHTML(m.cell(v)) + closer)
		}
		table.WriteString("</tr>")
	})
	return "<table>" + table.String() + "</table>"
}

func toCSV(m *machine, args []any) any {
	var table strings.Builder
	writer := csv.NewWriter(&table)
	var record []string
	tabulate(m, args, func(cells []any, _ bool) {
		record = record[:0]
		for _, v := range cells {
			text := m.cell(v)
			// A spreadsheet would take it for a formula.
			if isText(v) && text != "" && strings.ContainsRune("=+-@\t\r", rune(text[0])) {
				text = "'" + text
			}
			m.spendText(len(text))
			record = append(record, text)
		}
		failOn(writer.Write(record))
	})
	writer.Flush()
	return table.String()
}
