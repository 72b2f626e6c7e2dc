package triggers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

// Registry is a set of trigger types. It does not change once made.
type Registry struct {
	types map[string]registered
}

type registered struct {
	Trigger
	schema func() (*variables.Schema, error)
}

// NewRegistry makes a registry of the given types, each of which must have a
// name of its own.
func NewRegistry(list ...Trigger) (*Registry, error) {
	registry := &Registry{types: make(map[string]registered, len(list))}
	for _, trigger := range list {
		description := trigger.Describe()
		if description.Type == "" {
			return nil, errors.New("a trigger's description has no type")
		}
		if _, taken := registry.types[description.Type]; taken {
			return nil, fmt.Errorf("two triggers claim the type %s", description.Type)
		}
		registry.types[description.Type] = registered{trigger, sync.OnceValues(func() (*variables.Schema, error) {
			var schema instructions.Schema
			err := schema.UnmarshalJSON(description.ConfigSchema)
			return schema.Schema, err
		})}
	}
	return registry, nil
}

func (r *Registry) names() []string { return slices.Sorted(maps.Keys(r.types)) }

// All lists the types, sorted by name.
func (r *Registry) All() (all []Trigger) {
	for _, name := range r.names() {
		all = append(all, r.types[name].Trigger)
	}
	return all
}

// Check reports all that is wrong with a workflow's triggers.
func (r *Registry) Check(workflow *nodes.Workflow) (all nodes.Problems) {
	seenTypes, seen := map[string]bool{}, map[string]bool{}
	for i, trigger := range workflow.Triggers {
		if trigger.Type == "" {
			continue // the check of the file's shape has said so
		}
		config, problems := r.Prepare(trigger)
		if checker, ok := config.(Checker); ok {
			problems = instructions.ProblemsOf(checker.Check(workflow))
		}
		switch known, ok := r.types[trigger.Type]; {
		case seen[trigger.Fingerprint()]:
			problems = append(problems, nodes.Problem{Message: "the workflow has this same trigger already", Suggestion: "remove one"})
		case ok && seenTypes[trigger.Type] && known.Describe().Single:
			problems = append(problems, nodes.Problem{Message: "a workflow can have only one " + trigger.Type + " trigger", Suggestion: "remove one"})
		}
		seenTypes[trigger.Type], seen[trigger.Fingerprint()] = true, true
		all = append(all, problems.Under(nodes.Path("triggers").Index(i))...)
	}
	return all
}

// Verify asks the verifiers among a workflow's triggers, which have passed Check.
func (r *Registry) Verify(ctx context.Context, workflow *nodes.Workflow) (all nodes.Problems) {
	for i, trigger := range workflow.Triggers {
		if verifier, ok := r.types[trigger.Type].Trigger.(Verifier); ok {
			config, _ := r.Prepare(trigger)
			all = append(all, instructions.ProblemsOf(verifier.Verify(ctx, config)).Under(nodes.Path("triggers").Index(i))...)
		}
	}
	return all
}

// Prepare gives a trigger's Subscription.Config, or problems whose paths are
// relative to the trigger.
func (r *Registry) Prepare(trigger nodes.Trigger) (any, nodes.Problems) {
	known, ok := r.types[trigger.Type]
	if !ok {
		suggestion := cmp.Or(nodes.Suggest(trigger.Type, r.names()), "there are "+strings.Join(r.names(), ", "))
		return nil, nodes.Problems{{Path: "type", Message: fmt.Sprintf("unknown trigger %.100s", trigger.Type), Suggestion: suggestion}}
	}
	schema, err := known.schema()
	if err != nil {
		return nil, nodes.Problems{{Message: fmt.Sprintf("the config schema of %s is not valid: %v", trigger.Type, err)}}
	}
	config, problems := instructions.CompileConfig(schema, trigger.Config)
	if config != nil {
		problems = append(problems, checkVariables(config)...)
	}
	if len(problems) > 0 {
		return nil, problems
	}
	prepared, err := known.Prepare(config.Constants)
	if err != nil {
		return nil, instructions.ProblemsOf(err)
	}
	return prepared, nil
}

func checkVariables(config *instructions.Config) (problems nodes.Problems) {
	for _, name := range config.Dynamic() {
		problems = append(problems, nodes.Problem{
			Path: instructions.ConfigPath.Field(name), Message: "this setting of a trigger cannot hold a placeholder", Suggestion: "write the value itself",
		})
	}
	for _, use := range config.Uses {
		if use.Root != variables.Input && use.Root != variables.Context && use.Root != variables.Env {
			problems = append(problems, nodes.Problem{
				Path: use.Path, Message: fmt.Sprintf("there is no %s yet when a trigger fires", use.Root), Suggestion: "use input, context or env",
			})
		}
	}
	return problems
}
