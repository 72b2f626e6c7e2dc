// Package nocobase turns a NocoBase workflow into a Trellis workflow that gives
// the same results. docs/nocobase.md lists what differs.
//
// NocoBase's habits, such as loose equality, are written out in the expressions
// that are emitted. To map another node type or trigger, add a file for it and a
// line in mappings.go.
package nocobase

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
	"github.com/trellis-workflow/trellis/nodes"
)

// MaxFileSize is the size of the largest export, in bytes.
const MaxFileSize = nodes.MaxFileSize

// Result is an imported workflow.
type Result struct {
	Workflow *nodes.Workflow
	Warnings []Warning
	// Disabled is set if it has triggers, and they were switched off.
	Disabled bool
}

// Warning says how the workflow will behave differently than in NocoBase.
type Warning struct {
	// Node is a node's key, or empty for the workflow as a whole.
	Node    string
	Message string
}

// Validator checks a workflow file, as an engine does. Its error is a nodes.Problems.
type Validator interface {
	Validate(file []byte) (*nodes.Workflow, error)
}

// Import reads a workflow as NocoBase's workflows:get?appends=nodes returns it.
// What it gives has passed the validator. If the workflow cannot be carried over,
// the error is a nodes.Problems that names each node and the reason.
func Import(export []byte, validator Validator) (*Result, error) {
	return Submit(export, func(file []byte, _ bool) error {
		_, err := validator.Validate(file)
		return err
	})
}

// A Receiver takes a workflow file, or refuses it with a nodes.Problems, after which
// it may be offered a mended one. disabled is as in [Result].
type Receiver func(file []byte, disabled bool) error

// Submit is Import for a caller that checks the file as it saves it, which spares
// compiling it twice.
func Submit(export []byte, receive Receiver) (*Result, error) {
	source, err := readWorkflow(export)
	if err != nil {
		return nil, err
	}
	// The first run learns what every node can give, which the second needs for
	// nodes that are read before they are reached.
	survey := newConverter(source, nil)
	survey.workflow()
	if len(survey.problems) > 0 {
		return nil, survey.problems
	}
	c := newConverter(source, &survey.findings)
	workflow := c.workflow()
	disabled := len(workflow.Triggers) > 0 && source.settings.get("enabled") == false
	err = c.validate(workflow, func(file []byte) error { return receive(file, disabled) })
	if err != nil {
		return nil, err
	}
	if len(c.problems) > 0 {
		return nil, c.problems
	}
	return &Result{workflow, c.warnings, disabled}, nil
}

// validate refuses the nodes that the engine does not accept. Where that shows a
// fault which NocoBase would have met at run time, the node fails there instead.
func (c *converter) validate(workflow *nodes.Workflow, check func(file []byte) error) error {
	for mended := true; mended && len(c.problems) == 0; {
		file, err := workflow.JSON()
		if err != nil {
			c.refuseAt(nil, err.Error())
			break
		}
		err = check(file)
		problems, ok := errors.AsType[nodes.Problems](err)
		if !ok {
			return err
		}
		mended = c.attribute(workflow, problems)
	}
	return nil
}

// attribute acts on each problem, and reports whether it changed the workflow.
func (c *converter) attribute(workflow *nodes.Workflow, problems nodes.Problems) (mended bool) {
	byPath := map[string]*nodes.Node{}
	for path, node := range workflow.All() {
		byPath[string(path)] = node
	}
	for _, problem := range problems {
		node := nodeAt(byPath, string(problem.Path))
		reason := nodes.Problem{Message: problem.Message, Suggestion: problem.Suggestion}.String()
		switch {
		case node == nil && mended && problem.Path == "": // The list was cut short.
		case node == nil:
			c.refuseAt(nil, reason)
		case c.failsIfInvalid[node.Key]:
			if node.Type != calculationType {
				c.warnAt(c.origins[node.Key], "it fails when it is reached: "+reason)
				*node, mended = nodes.Node{Key: node.Key, Title: node.Title, Type: calculationType, Config: failure(reason)}, true
			}
		default:
			c.refuseAt(c.origins[node.Key], reason)
		}
	}
	return mended
}

// nodeAt finds the innermost node that a path lies in.
func nodeAt(byPath map[string]*nodes.Node, path string) *nodes.Node {
	for byPath[path] == nil && path != "" {
		path = path[:max(0, strings.LastIndexByte(path, '.'))]
	}
	return byPath[path]
}

// failure is the config of a calculation that fails.
func failure(reason string) jsontext.Value {
	code, _ := terms.Fail(fmt.Sprintf("%.300s", reason)).Code() // It is short.
	return object{{"expression", code}}.json()
}
