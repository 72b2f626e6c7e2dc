package nodes

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
)

// Mermaid draws the workflow as a Mermaid flowchart. A node with branches gets a
// point where they meet again.
func (w *Workflow) Mermaid() string {
	var chart flowchart
	chart.WriteString("flowchart TD\n")
	var triggers []string
	for _, trigger := range w.Triggers {
		triggers = append(triggers, trigger.Type)
	}
	chart.chain(chart.add(`(["%s"])`, label(cmp.Or(w.Title, w.Key), strings.Join(triggers, ", "))), "-->", w.Nodes)
	return chart.String()
}

type flowchart struct {
	strings.Builder
	shapes int
}

// add gives the shape's id. Keys are no ids, since Mermaid reserves words such as "end".
func (c *flowchart) add(shape, text string) string {
	c.shapes++
	id := fmt.Sprint("n", c.shapes)
	fmt.Fprintf(c, "  %s"+shape+"\n", id, text)
	return id
}

// chain draws nodes after a shape, and gives the shape and the arrow that lead on.
func (c *flowchart) chain(from, arrow string, nodes []Node) (string, string) {
	for _, node := range nodes {
		shape := `["%s"]`
		if len(node.Branches) > 0 {
			shape = `{{"%s"}}`
		}
		id := c.add(shape, label(cmp.Or(node.Title, node.Key), node.Type))
		fmt.Fprintf(c, "  %s %s %s\n", from, arrow, id)
		if from, arrow = id, "-->"; len(node.Branches) == 0 {
			continue
		}
		from = c.add(`(("%s"))`, " ")
		for _, branch := range node.Branches {
			last, onward := c.chain(id, `-->|"`+label(branch.Name, "")+`"|`, branch.Nodes)
			fmt.Fprintf(c, "  %s %s %s\n", last, onward, from)
		}
	}
	return from, arrow
}

// label writes all but letters and digits as entity codes, so that text stays text.
func label(text, note string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" ,.-?", r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	if note != "" {
		b.WriteString("<br><i>" + label(note, "") + "</i>")
	}
	return b.String()
}
