package instructions

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

// Define makes a node type from a config struct.
//
// The struct's exported fields are the node's config, named by their json tags.
// A field is required unless it is tagged omitzero or omitempty, or has a
// default. The tags title, doc, enum (comma-separated), minimum, maximum and
// widget go into the schema.
//
// Every node starts as a copy of the prototype, so its exported fields are the
// defaults and its unexported ones carry what the type depends on.
//
// Define panics if the struct has no JSON Schema, which is a mistake in the
// program rather than in any workflow.
func Define[C Runner](description Description, prototype C) Instruction {
	schema, err := SchemaOf(prototype)
	if err != nil || reflect.TypeFor[C]().Kind() != reflect.Struct {
		panic(fmt.Sprintf("instructions: the config of %s must be a struct that JSON can hold: %v", description.Type, err))
	}
	_, works := any(prototype).(Worker)
	description.ConfigSchema = schema
	description.Title = cmp.Or(description.Title, description.Type)
	description.Group = cmp.Or(description.Group, GroupExtended)
	description.Outside = works || !description.Pure
	description.Waits = description.Waits || description.Callback
	return &defined[C]{description, prototype, configFields(reflect.TypeFor[C]())}
}

type defined[C Runner] struct {
	description Description
	prototype   C
	fields      map[string]reflect.StructField
}

func (d *defined[C]) Describe() Description { return d.description }

func (d *defined[C]) Prepare(site Site, values map[string]any) (Action, error) {
	config := d.prototype
	if err := d.fill(&config, values); err != nil {
		return nil, err
	}
	if preparer, ok := any(&config).(Preparer); ok {
		if err := preparer.Prepare(site); err != nil {
			return nil, err
		}
	}
	return &action[C]{defined: d, config: config, runner: config}, nil
}

func (d *defined[C]) fill(config *C, values map[string]any) error {
	return fill(config, d.fields, values)
}

// Fill sets a config struct's fields from values that have passed its schema.
func Fill[C any](config *C, values map[string]any) error {
	return fill(config, configFields(reflect.TypeFor[C]()), values)
}

func fill(config any, fields map[string]reflect.StructField, values map[string]any) error {
	var problems nodes.Problems
	for _, name := range slices.Sorted(maps.Keys(values)) {
		field, value := reflect.ValueOf(config).Elem().FieldByIndex(fields[name].Index), values[name]
		// A default's map or slice is shared with other nodes, so never decode into it.
		field.SetZero()
		if value != nil && reflect.TypeOf(value).AssignableTo(field.Type()) {
			field.Set(reflect.ValueOf(value))
		} else if err := variables.Convert(value, field.Addr().Interface()); err != nil {
			problems = append(problems, ProblemsOf(err).Under(ConfigPath.Field(name))...)
		}
	}
	return problems.Err()
}

type action[C Runner] struct {
	defined *defined[C]
	config  C
	runner  Runner // config, boxed once
}

func (a *action[C]) Step(ctx context.Context, call *Call) (Outcome, error) {
	runner := a.runner
	if len(call.Bound) > 0 {
		config := a.config
		if err := a.defined.fill(&config, call.Bound); err != nil {
			return Outcome{}, err
		}
		runner = config
	}
	switch call.Event.Kind {
	case Started:
		return runner.Run(ctx, call)
	case WorkDue:
		if worker, ok := runner.(Worker); ok {
			return worker.Work(ctx, call)
		}
		return Outcome{}, fmt.Errorf("%s asked for outside work but has no Work method", a.defined.description.Type)
	default:
		if resumer, ok := runner.(Resumer); ok {
			return resumer.Resume(ctx, call)
		}
		return resumeByDefault(call.Event), nil
	}
}

// resumeByDefault serves types without Resume: the job takes whatever it waited for.
func resumeByDefault(event Event) Outcome {
	if event.Failure != nil {
		return PassOn(event.Failure)
	}
	return Resolve(event.Value)
}

func (a *action[C]) DescribeResult() []Variable {
	if describer, ok := a.runner.(ResultDescriber); ok {
		return describer.DescribeResult()
	}
	return a.defined.description.Result
}
