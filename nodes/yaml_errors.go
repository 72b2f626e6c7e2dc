package nodes

import (
	"bytes"
	"errors"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

var unquotedBraces = Problem{
	Message:    "YAML reads an unquoted {{ as the start of an object",
	Suggestion: `put the whole value in quotes, or write the placeholder as <<input.name>>`,
}

const quoteBang = "put text that starts with ! in quotes"

// startsWithBraces matches a line in which a value starts with {{.
var startsWithBraces = regexp.MustCompile(`(^|[-:,\[]\s)\s*\{\{`)

// yamlMends holds the likely mend for each of the YAML library's messages, which
// tell what it expected rather than what the author should do.
var yamlMends = []struct{ message, mend string }{
	{"mapping values are not allowed", "put text that holds `: ` in quotes, or line this field up with its neighbours"},
	{"sequence entries are not allowed", "start a list on a line of its own, or put text that starts with `- ` in quotes"},
	{"unknown anchor", "define the anchor above its first use, or put text that starts with * in quotes"},
	{"alphabetic or numeric", "put text that starts with * or & in quotes"},
	{"cannot start any token", "put text that starts with @, ` or % in quotes"},
	{"expected ',' or", "close the bracket, and inside [ ] or { } put text that holds brackets or commas in quotes"},
	{"unexpected end of stream", "close the quote"},
	{"invalid Unicode", `write the character itself, or one escape such as \U0001F600`},
	{"escape", `double each backslash, or use 'single quotes'`},
	{"hexadecimal", `double each backslash, or use 'single quotes'`},
	{"tag", quoteBang},
	{"could not find expected ':'", "write a field as `name: value`, with a space after the colon"},
	{"did not find expected", "check the indentation, and put the whole value in quotes if it starts with a quote, [, {, > or |"},
	{"incompatible YAML document", "remove the %YAML line"},
	{"control characters", `remove it, or write it as an escape in double quotes, such as "\u0007"`},
}

// explainYAML turns a syntax error into a problem with its cause and mend.
func explainYAML(err error, text []byte) *Problem {
	failure, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return &Problem{Message: "not valid YAML: " + err.Error()}
	}
	mark := failure.Mark
	// What was never closed is noticed far from where it was opened.
	if failure.ContextMark.Line > 0 && (strings.Contains(failure.Message, "end of stream") || strings.Contains(failure.Message, "expected ':'")) {
		mark = failure.ContextMark
	}
	pos := position{int32(mark.Line), int32(mark.Column)}
	if mark.Line == 0 {
		pos = newCursor(text).moveTo(min(mark.Index, len(text)))
	}
	line := lineOf(text, int(pos.line))
	indentation := line[:len(line)-len(bytes.TrimLeft(line, " \t"))]
	switch {
	case strings.Contains(failure.Message, errTooDeep.Error()):
		return tooDeep.at(pos)
	case bytes.ContainsRune(indentation, '\t'):
		return Problem{Message: "this line is indented with a tab, which YAML does not allow", Suggestion: "indent with spaces"}.at(pos)
	case startsWithBraces.Match(line):
		return unquotedBraces.at(pos)
	case bytes.HasPrefix(line, []byte("```")):
		return Problem{Message: "this line is a Markdown code fence", Suggestion: "remove it, and its pair"}.at(pos)
	}
	if at := bytes.Index(text, []byte(":\u00a0")); at >= 0 {
		if found := newCursor(text).moveTo(at); found.line <= pos.line {
			return Problem{Message: "a no-break space follows this colon", Suggestion: "type an ordinary space"}.at(found)
		}
	}
	problem := Problem{Message: "not valid YAML: " + failure.Message}
	for _, known := range yamlMends {
		if strings.Contains(failure.Message, known.message) {
			problem.Suggestion = known.mend
			break
		}
	}
	return problem.at(pos)
}

func lineOf(text []byte, number int) []byte {
	for line := range bytes.Lines(text) {
		if number--; number == 0 {
			return line
		}
	}
	return nil
}
