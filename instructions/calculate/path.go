package calculate

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/instructions/calculate/internal/formula"
	"github.com/trellis-workflow/trellis/variables"
)

// everyItem is the segment that reads the rest of a path from each item of a list.
const everyItem = "*"

// A path reads a part of a value, by the rules of paths in expressions.
type path struct {
	segments []string
	// lead reads the segments before the first *, and rest those after it.
	lead formula.Formula
	rest *path
	// parent reads all but the last segment of a path with no *.
	parent formula.Formula
}

// parsePath reads dotted text, or a list of segments.
func parsePath(template instructions.Template) (*path, error) {
	written, constant := template.Constant()
	if !constant {
		return nil, errors.New("a path is written out, such as customer.name, and has no placeholders")
	}
	list, isList := written.([]any)
	if !isList {
		segments := strings.Split(variables.Text(written), ".")
		for _, segment := range segments {
			if segment == "" || strings.ContainsAny(segment, "[]{}") || segments[0] == "$" {
				return nil, errors.New("want names and digits joined by dots, such as lines.0.sku, or a list of them")
			}
		}
		return newPath(segments)
	}
	segments := make([]string, len(list))
	for i, segment := range list {
		switch segment.(type) {
		case string, int:
			segments[i] = variables.Text(segment)
		default:
			return nil, fmt.Errorf("a segment is a name or an index, not %s", variables.Kind(segment))
		}
	}
	return newPath(segments)
}

func newPath(segments []string) (p *path, err error) {
	p = &path{segments: segments}
	if star := slices.Index(segments, everyItem); star >= 0 {
		if p.rest, err = newPath(segments[star+1:]); err != nil {
			return nil, err
		}
		segments = segments[:star]
	}
	if p.lead, err = reader(segments); err != nil {
		return nil, err
	}
	p.parent, err = reader(segments[:max(0, len(segments)-1)])
	return p, err
}

// hideBrackets keeps a name from being taken for a placeholder.
var hideBrackets = strings.NewReplacer("<", `\x3c`, "{", `\x7b`)

func reader(segments []string) (formula.Formula, error) {
	var source strings.Builder
	source.WriteString("input")
	for _, segment := range segments {
		source.WriteString("[" + hideBrackets.Replace(strconv.Quote(segment)) + "]")
	}
	return formula.Compile(source.String())
}

// read gives the value at the path, and whether there is one, null included.
func (p *path) read(source any) (value any, found bool, err error) {
	if value, err = p.lead.Of(source); err != nil {
		return nil, false, err
	}
	if p.rest != nil {
		return p.rest.readEach(value)
	}
	if value != nil || len(p.segments) == 0 {
		return value, true, nil
	}
	parent, err := p.parent.Of(source)
	last := p.segments[len(p.segments)-1]
	switch parent := parent.(type) {
	case map[string]any:
		_, found = parent[last]
	case []any:
		index, notIndex := strconv.Atoi(last)
		found = notIndex == nil && index >= 0 && index < len(parent)
	}
	return nil, found, err
}

func (p *path) readEach(source any) (_ any, found bool, err error) {
	list, isList := source.([]any)
	if !isList {
		return nil, false, nil
	}
	values := make([]any, len(list))
	for i, item := range list {
		if values[i], _, err = p.read(item); err != nil {
			return nil, false, err
		}
	}
	return values, true, nil
}

// A selection makes an object of named parts of a value.
type selection struct {
	names []string
	paths []*path
}

func (s *selection) add(name string, p *path) error {
	switch {
	case name == "":
		return errors.New("the name is empty")
	case slices.Contains(s.names, name):
		return fmt.Errorf("the name %s is used twice", name)
	}
	s.names, s.paths = append(s.names, name), append(s.paths, p)
	return nil
}

func (s *selection) from(source any, omitMissing bool) (map[string]any, error) {
	object := make(map[string]any, len(s.names))
	for i, name := range s.names {
		value, found, err := s.paths[i].read(source)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if found || !omitMissing {
			object[name] = value
		}
	}
	return object, nil
}

func (s *selection) describe() []instructions.Variable {
	var described []instructions.Variable
	for i, name := range s.names {
		described = append(described, instructions.Variable{Value: name, Label: strings.Join(s.paths[i].segments, ".")})
	}
	return described
}
