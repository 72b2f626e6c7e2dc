package nodes

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"
)

// yamlReader turns YAML's nodes into values, applying aliases and merge keys.
type yamlReader struct {
	anchors map[*yaml.Node]anchor
	// size is the least that the values so far take as JSON. An alias shares its
	// anchor's items but adds their size, so one that expands without bound is
	// refused without being expanded.
	size    int
	problem *Problem // the first that stops the reading
}

type anchor struct {
	value value
	size  int
}

func readYAML(text []byte) (value, *Problem) {
	node, problem := loadDocument(text)
	if problem != nil {
		return value{}, problem
	}
	r := yamlReader{anchors: map[*yaml.Node]anchor{}}
	root := r.value(node)
	return root, r.problem
}

var tagDirective = regexp.MustCompile(`(^|[\n\r\x{85}\x{2028}\x{2029}])%TAG[ \t]`)

// loadDocument gives the file's one document. Empty ones, as a closing ---
// leaves, do not count.
func loadDocument(text []byte) (*yaml.Node, *Problem) {
	// No workflow can use these directives, and many take the library quadratic time.
	if bytes.Contains(text, []byte("%TAG")) {
		if match := tagDirective.FindIndex(text); match != nil {
			return nil, Problem{Message: "YAML tags cannot be used", Suggestion: "remove the %TAG line"}.at(newCursor(text).moveTo(match[1]))
		}
	}
	limit := loaderlimits.DepthFunc(func(depth int, _ *yaml.DepthContext) error {
		if depth > maxNesting {
			return errTooDeep
		}
		return nil
	})
	loader, err := yaml.NewLoader(bytes.NewReader(text), yaml.WithPlugin(loaderlimits.New(limit)))
	var root *yaml.Node
	for err == nil {
		var document yaml.Node
		if err = loader.Load(&document); err != nil || isBlank(document.Content[0]) {
			continue
		}
		if root != nil {
			return nil, Problem{
				Message:    "the file holds more than one YAML document",
				Suggestion: "remove this `---`, or give each workflow a file of its own",
			}.at(positionOf(&document))
		}
		root = document.Content[0]
	}
	switch {
	case !errors.Is(err, io.EOF):
		return nil, explainYAML(err, text)
	case root == nil:
		return nil, &Problem{Line: 1, Column: 1, Message: "the file is empty", Suggestion: "a workflow needs `key` and `nodes`"}
	}
	return root, nil
}

func (r *yamlReader) value(node *yaml.Node) value {
	if r.problem != nil {
		return value{}
	}
	before := r.size
	r.size += len(node.Value) + 1
	var v value
	switch {
	case node.Kind == yaml.AliasNode:
		v = r.alias(node)
	case node.Kind == yaml.SequenceNode:
		v = value{kind: kindList, items: make([]value, len(node.Content))}
		for i, element := range node.Content {
			v.items[i] = r.value(element)
		}
	case node.Kind == yaml.MappingNode:
		v = r.object(node)
	case node.Style&^yaml.TaggedStyle == 0:
		v = plainScalar(node.Value)
		if cutPlaceholder.MatchString(node.LineComment) {
			v = cutByComment(node.LineComment)
		}
	default:
		v = value{kind: kindText, text: node.Value}
	}
	if node.Style&yaml.TaggedStyle != 0 || node.Tag == "!" {
		v = applyTag(node, v)
	}
	v.position = positionOf(node)
	if node.Anchor != "" {
		r.anchors[node] = anchor{v, r.size - before}
	}
	return v
}

func (r *yamlReader) alias(node *yaml.Node) value {
	target, complete := r.anchors[node.Alias]
	if !complete {
		return broken(fmt.Sprintf("the alias *%s is inside its own anchor", mention(node.Value)), "a value cannot hold itself")
	}
	if r.size += target.size; r.size > MaxFileSize {
		r.problem = tooLarge.at(positionOf(node))
		r.problem.Message = "with its aliases expanded, " + r.problem.Message
	}
	return target.value
}

func (r *yamlReader) object(node *yaml.Node) value {
	fields := make([]value, 0, len(node.Content)/2)
	flow := node.Style&yaml.FlowStyle != 0
	merge := -1
	var unusable value
	for i := 0; i < len(node.Content); i += 2 {
		keyNode, valueNode := node.Content[i], node.Content[i+1]
		key, field := r.value(keyNode), r.value(valueNode)
		switch {
		case key.kind == kindBroken:
			unusable = key
		case flow && keyNode.Kind == yaml.MappingNode:
			unusable = value{kind: kindBroken, flaw: &unquotedBraces}
		case !key.isScalar():
			unusable = broken("a field's name must be text, not "+key.describe(), "put it in quotes")
		case flow && isBlank(valueNode):
			field = broken(mention(key.text)+" has no value",
				"inside { }, put a space after each colon, quotes around text with a comma, and null for nothing")
		case isBlank(valueNode) && cutValue.MatchString(keyNode.LineComment+valueNode.LineComment):
			field = cutByComment(keyNode.LineComment + valueNode.LineComment)
		case key.text == "<<" && keyNode.Style == 0:
			if merge >= 0 {
				field = broken("the merge key << is repeated", "merge several objects with <<: [*a, *b]")
			} else {
				merge = len(fields)
			}
		}
		field.name, field.position = key.text, key.position
		fields = append(fields, field)
	}
	if unusable.flaw != nil {
		return unusable
	}
	if merge >= 0 {
		fields = applyMerge(fields, merge)
	}
	return value{kind: kindObject, items: fields}
}

// applyMerge replaces the merge key at fields[at] with the fields that it brings.
// The object's own fields win, then those of the earlier source.
func applyMerge(fields []value, at int) []value {
	sources := fields[at : at+1]
	if fields[at].kind == kindList {
		sources = fields[at].items
	}
	taken := map[string]bool{}
	for i, field := range fields {
		if i != at {
			taken[field.name] = true
		}
	}
	merged := fields[:at:at]
	for _, source := range sources {
		if source.kind != kindObject {
			fields[at].kind = kindBroken
			fields[at].flaw = &Problem{Message: "the merge key << needs an object or a list of objects", Suggestion: "write <<: *anchor"}
			return fields
		}
		start := len(merged)
		for _, field := range source.items {
			if !taken[field.name] {
				merged = append(merged, field)
			}
		}
		// Marked only now, so that a name repeated within one source is still reported.
		for _, field := range merged[start:] {
			taken[field.name] = true
		}
	}
	return append(merged, fields[at+1:]...)
}

// isBlank reports whether nothing at all was written for node.
func isBlank(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Style == 0 && node.Value == ""
}

func positionOf(node *yaml.Node) position {
	return position{int32(node.Line), int32(node.Column)}
}
