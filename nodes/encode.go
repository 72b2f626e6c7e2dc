package nodes

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"go.yaml.in/yaml/v4"
)

var (
	errTooLarge   = errors.New("as JSON, " + tooLarge.String())
	errTooCrowded = errors.New("as JSON, " + tooCrowded.String())
)

// JSON gives the stored form of the workflow: compact, always the same for the
// same workflow, and read back unchanged by [Parse].
func (w *Workflow) JSON() ([]byte, error) {
	data, err := json.Marshal(w, json.Deterministic(true))
	if err != nil {
		return nil, fmt.Errorf("encode the workflow: %w", err)
	}
	switch {
	case len(data) > MaxFileSize:
		return nil, errTooLarge
	case crowded(data, jsonMarks):
		return nil, errTooCrowded
	}
	return data, nil
}

// Fingerprint is a hash that is equal for files that mean the same, whatever
// their format, comments and order of fields. The order of a form's fields counts.
// So do numbers as they were written, since that is how they are passed on: 1.0
// differs from 1.
func (w *Workflow) Fingerprint() (string, error) {
	data, err := w.JSON()
	if err != nil {
		return "", err
	}
	sorted, err := canonical(data)
	if err != nil {
		return "", fmt.Errorf("sort the workflow's fields: %w", err)
	}
	sum := sha256.Sum256(sorted)
	return hex.EncodeToString(sum[:]), nil
}

// YAML gives the workflow as a file for people, which [Parse] reads back
// unchanged. One that YAML would take past [MaxFileSize] or [MaxMarks] is given as JSON.
func (w *Workflow) YAML() ([]byte, error) {
	data, err := w.JSON()
	if err != nil {
		return nil, err
	}
	root, problem := readJSON(data)
	if problem != nil {
		return nil, Problems{*problem}
	}
	var out boundedBuffer
	dumper, err := yaml.NewDumper(&out, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1))
	if err == nil {
		err = dumper.Dump(yamlNode(&root))
	}
	if err == nil {
		err = dumper.Close()
	}
	switch {
	case out.overflowed, crowded(out.buffer.Bytes(), yamlMarks):
		return data, nil
	case err != nil:
		return nil, fmt.Errorf("write the workflow as YAML: %w", err)
	}
	return out.buffer.Bytes(), nil
}

func yamlNode(v *value) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: v.text}
	switch v.kind {
	case kindNull:
		node.Value = "null"
	case kindText:
		return yamlText(v.text)
	case kindList:
		node.Kind = yaml.SequenceNode
	case kindObject:
		node.Kind = yaml.MappingNode
	}
	for i := range v.items {
		if v.kind == kindObject {
			node.Content = append(node.Content, yamlText(v.items[i].name))
		}
		node.Content = append(node.Content, yamlNode(&v.items[i]))
	}
	return node
}

// yamlText leaves the style to the library, except where we would read its choice
// as something else, or where the text has characters that are better seen.
func yamlText(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	hidden := func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsPrint(r) }
	if plainScalar(text).kind != kindText || text == "<<" || unicode.IsSpace(rune(text[0])) || strings.ContainsFunc(text, hidden) {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

// boundedBuffer refuses to grow past MaxFileSize.
type boundedBuffer struct {
	buffer     bytes.Buffer
	overflowed bool
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.buffer.Len()+len(p) > MaxFileSize {
		b.overflowed = true
		return 0, errTooLarge
	}
	return b.buffer.Write(p)
}
