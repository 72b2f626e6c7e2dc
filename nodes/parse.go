package nodes

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// File is a workflow together with where each part of it was written. Keep only
// the Workflow once its problems are located: the rest is larger than the text.
type File struct {
	Workflow *Workflow

	root  value
	found Problems // by Parse; whatever else is said of these paths is an echo
}

// Parse reads a workflow file and checks its shape. A file that starts with {"
// is JSON; any other is YAML.
//
// The File is nil only when the text cannot be read at all. Otherwise it holds
// all that could be decoded, each element at the index where it was written, so
// that further checks can add to the problems. The problems are located already.
func Parse(data []byte) (*File, Problems) {
	root, problem := read(data)
	if problem != nil {
		return nil, Problems{*problem}
	}
	file := &File{Workflow: new(Workflow), root: root}
	var d decoder
	d.decode(&file.root, reflect.ValueOf(file.Workflow).Elem())
	if file.root.child("nodes") == nil {
		d.problems = append(d.problems, Problem{
			Path:       "nodes",
			Message:    "a workflow needs a list of nodes",
			Suggestion: "add `nodes:`, which may be empty",
		})
	}
	file.found = d.problems
	file.found = file.Locate(append(d.problems, file.Workflow.Check()...))
	return file, slices.Clone(file.found)
}

// ParseInto reads an object that is not a workflow, such as one node, by the
// rules of a workflow file, into a pointer to a struct with json tags.
func ParseInto(data []byte, target any) Problems {
	root, problem := read(data)
	if problem != nil {
		return Problems{*problem}
	}
	var d decoder
	d.decode(&root, reflect.ValueOf(target).Elem())
	return d.problems
}

// read turns the text of a file into a tree whose root is an object.
func read(data []byte) (value, *Problem) {
	if len(data) > MaxFileSize {
		return value{}, &tooLarge
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(text) {
		return value{}, Problem{
			Message:    "the file is not valid UTF-8",
			Suggestion: "save it with the encoding UTF-8",
		}.at(newCursor(text).moveTo(validPrefix(text)))
	}
	reader, marks := readYAML, yamlMarks
	if jsonStart.Match(text) {
		reader, marks = readJSON, jsonMarks
	}
	if crowded(text, marks) {
		return value{}, &tooCrowded
	}
	root, problem := reader(text)
	switch {
	case problem != nil || root.kind == kindObject:
		return root, problem
	case root.kind == kindBroken:
		return root, root.flaw.at(root.position)
	default:
		return root, Problem{
			Message:    "expected a workflow, found " + root.describe(),
			Suggestion: "a workflow is an object with `key` and `nodes`",
		}.at(root.position)
	}
}

// jsonStart tells JSON from YAML's flow style by the quotes of its first name, or
// by a comment in JavaScript's style. YAML could read most JSON, but would take a
// slip such as `1 // one` for text.
var jsonStart = regexp.MustCompile(`^\s*(\{\s*["/]|/[/*])`)

// validPrefix is the length of the valid UTF-8 at the start of text.
func validPrefix(text []byte) int {
	for i := 0; ; {
		r, size := utf8.DecodeRune(text[i:])
		if r == utf8.RuneError && size <= 1 {
			return i
		}
		i += size
	}
}

// Locate gives the problems in the order of the file, each with the line and
// column of its path, or of the nearest enclosing value that the file has.
//
// It drops repeats, and echoes: what is said at or below a path where one of
// Parse's own problems, also in the list, explains that the value is unusable. If
// more than [MaxProblems] remain, the last one says that the list is cut short.
func (f *File) Locate(problems Problems) Problems {
	var causes, located Problems
	for _, cause := range f.found {
		if slices.Contains(problems, cause) {
			causes = append(causes, cause)
		}
	}
	cut := false
	for _, p := range problems {
		if cut = p == tooManyProblems || len(located) > MaxProblems; cut {
			break
		}
		if isEcho(p, causes) {
			continue
		}
		if p.Line == 0 {
			p = *p.at(f.root.nearest(p.Path).position)
		}
		if !slices.Contains(located, p) {
			located = append(located, p)
		}
	}
	slices.SortStableFunc(located, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	if cut || len(located) > MaxProblems {
		located = append(located[:min(len(located), MaxProblems-1)], tooManyProblems)
	}
	return located
}

func isEcho(p Problem, causes Problems) bool {
	return !slices.Contains(causes, p) && slices.ContainsFunc(causes, func(cause Problem) bool {
		rest, below := strings.CutPrefix(string(p.Path), string(cause.Path))
		return below && (rest == "" || rest[0] == '.' || rest[0] == '[')
	})
}
