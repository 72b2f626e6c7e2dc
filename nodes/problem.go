package nodes

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Problem is one thing that is wrong with a workflow.
type Problem struct {
	Path Path `json:"path,omitzero"`
	// Line and Column count from 1, and are 0 when unknown.
	Line   int `json:"line,omitzero"`
	Column int `json:"column,omitzero"`
	// Message names the cause, and Suggestion, if there is one, the mend.
	Message    string `json:"message"`
	Suggestion string `json:"suggestion,omitzero"`
}

// String gives the problem on one line:
//
//	line 7: nodes[1].type: unknown type outptu; did you mean output?
func (p Problem) String() string {
	var text strings.Builder
	if p.Line > 0 {
		fmt.Fprintf(&text, "line %d: ", p.Line)
	}
	if p.Path != "" {
		fmt.Fprintf(&text, "%s: ", p.Path)
	}
	text.WriteString(p.Message)
	if p.Suggestion != "" {
		fmt.Fprintf(&text, "; %s", p.Suggestion)
	}
	return text.String()
}

// Problems is all that is wrong with a workflow. Return it as an error through
// [Problems.Err].
type Problems []Problem

// Error lists the problems, one on each line.
func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// Err gives the problems as an error, or nil when there are none.
func (ps Problems) Err() error {
	if len(ps) == 0 {
		return nil
	}
	return ps
}

// Under gives a copy of the problems with prefix put before each path.
func (ps Problems) Under(prefix Path) Problems {
	var moved Problems
	for _, p := range ps {
		p.Path = prefix.Join(p.Path)
		moved = append(moved, p)
	}
	return moved
}

// mention makes a user's text fit to stand in a message: short, on one line, and
// quoted if its ends would be hard to see.
func mention(text string) string {
	const longest = 60
	if utf8.RuneCountInString(text) > longest {
		text = fmt.Sprintf("%.*s…", longest, text)
	}
	if text == "" || strings.ContainsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}
