// Package instructions is the contract between the processor and node types.
// Built-in types, types compiled into an embedding program and plugins all
// enter by it.
//
// A node type is a config struct with a Run method:
//
//	type Greet struct {
//		Name string `json:"name" doc:"Who to greet."`
//	}
//
//	func (g Greet) Run(context.Context, *instructions.Call) (instructions.Outcome, error) {
//		return instructions.Resolve("Hello, " + g.Name), nil
//	}
//
//	greet := instructions.Define(instructions.Description{Type: "greet"}, Greet{})
//
// [Define] derives the config schema from the struct and fills its fields,
// templates included, before each Run. A type that waits or opens branches adds
// [Resumer]; see [Outcome] for what each method may answer.
package instructions

import (
	"context"

	"github.com/trellis-workflow/trellis/nodes"
)

// Instruction is a node type. Most are made with [Define].
type Instruction interface {
	Describe() Description
	// Prepare readies one node of this type, once for each workflow version.
	// The config holds the node's fields that do not depend on variables, and
	// has passed the schema. An error that is a nodes.Problems has paths
	// relative to the node.
	Prepare(site Site, config map[string]any) (Action, error)
}

// Action is a prepared node. It is shared by all executions of its version.
type Action interface {
	// Step takes the job one step further, for the reason in call.Event.
	// An error or a panic ends the attempt with the status "error".
	Step(ctx context.Context, call *Call) (Outcome, error)
}

// Site is where a node stands.
type Site struct {
	Workflow *nodes.Workflow
	Node     *nodes.Node
	// Enclosing lists the branches around the node, outermost first.
	Enclosing []Enclosure
}

// Enclosure is a branch, and the node that opens it.
type Enclosure struct {
	Node   *nodes.Node
	Branch string
}

// Runner is the one method that a config struct must have.
type Runner interface {
	Run(ctx context.Context, call *Call) (Outcome, error)
}

// Resumer is implemented by config structs that wait or open branches. Resume
// is called when a branch ends, an answer comes or a timer is due.
type Resumer interface {
	Resume(ctx context.Context, call *Call) (Outcome, error)
}

// Worker is implemented by config structs that answer with [Work]. It runs
// with no transaction open, after the pending job is stored.
type Worker interface {
	Work(ctx context.Context, call *Call) (Outcome, error)
}

// Preparer is implemented, on the pointer, by config structs that check more
// than a schema can say or that compute something once. Fields that depend on
// variables still hold their defaults.
type Preparer interface {
	Prepare(site Site) error
}

// ResultDescriber is implemented by config structs and actions whose result's
// shape depends on their config.
type ResultDescriber interface {
	DescribeResult() []Variable
}
