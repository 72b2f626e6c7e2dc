package instructions

import (
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

// Config is one node's config, checked against its type's schema and compiled.
type Config struct {
	// Constants holds the fields that are the same in every execution.
	Constants map[string]any
	// Uses lists the variables that the config refers to.
	Uses []Use

	schema  *variables.Schema
	dynamic []dynamicField
}

// Use is a reference to a variable, and where in the node it is made.
type Use struct {
	Path nodes.Path
	variables.Reference
}

type dynamicField struct {
	name  string
	typed bool
	eval  evaluator
}

type evaluator func(variables.Scope) (any, error)

// CompileConfig compiles a node's config. The problems' paths are relative to the node.
func (r *Registered) CompileConfig(raw jsontext.Value) (*Config, nodes.Problems) {
	schema, err := r.schema()
	if err != nil {
		return nil, ProblemsOf(fmt.Errorf("the config schema of %s is not valid: %v", r.Description.Type, err.Error()))
	}
	return CompileConfig(schema, raw)
}

// CompileConfig compiles a config against a schema in the form that [SchemaOf] gives.
func CompileConfig(schema *variables.Schema, raw jsontext.Value) (*Config, nodes.Problems) {
	var fields map[string]any
	if len(raw) > 0 {
		value, err := variables.Decode(raw)
		if err != nil {
			return nil, ProblemsOf(err).Under(ConfigPath)
		}
		fields, _ = value.(map[string]any)
	}
	if fields == nil {
		fields = map[string]any{}
	}

	config := &Config{Constants: map[string]any{}, schema: schema}
	compiler := configCompiler{deferred: map[nodes.Path]bool{}}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		property := member(schema.Document(), "properties", name)
		if constant, eval := compiler.compile(property, fields[name], ConfigPath.Field(name)); eval == nil {
			config.Constants[name] = constant
		} else {
			config.dynamic = append(config.dynamic, dynamicField{name, member(property, "type") != nil, eval})
		}
	}
	for _, problem := range schema.Check(fields).Under(ConfigPath) {
		if !compiler.deferred[problem.Path] {
			compiler.problems = append(compiler.problems, problem)
		}
	}
	config.Uses = compiler.uses
	return config, compiler.problems
}

// Dynamic names the fields that Bind fills in.
func (c *Config) Dynamic() (names []string) {
	for _, field := range c.dynamic {
		names = append(names, field.name)
	}
	return names
}

// Bind fills in the fields that depend on variables, and checks them against
// the schema. A typed field that comes out null is left out, so that its
// default applies.
func (c *Config) Bind(scope variables.Scope) (map[string]any, error) {
	if len(c.dynamic) == 0 {
		return nil, nil
	}
	bound, anyTyped := make(map[string]any, len(c.dynamic)), false
	for _, field := range c.dynamic {
		value, err := field.eval(scope)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", ConfigPath.Field(field.name), err)
		}
		if value != nil || !field.typed {
			bound[field.name] = value
		}
		anyTyped = anyTyped || field.typed
	}
	if !anyTyped {
		return bound, nil
	}
	whole := maps.Clone(c.Constants)
	maps.Copy(whole, bound)
	return bound, c.schema.Check(whole).Under(ConfigPath).Err()
}

type configCompiler struct {
	problems nodes.Problems
	uses     []Use
	// deferred holds the paths of values that the schema can only judge once they are filled in.
	deferred map[nodes.Path]bool
}

// compile gives either the value as a constant or a function that fills it in.
func (c *configCompiler) compile(schema, value any, path nodes.Path) (any, evaluator) {
	if kind, ok := member(schema, KindKeyword).(string); ok {
		c.checkKind(kind, value, path)
		return value, nil
	}
	if hasKinds(schema) {
		switch value := value.(type) {
		case map[string]any:
			return c.compileObject(schema, value, path)
		case []any:
			return c.compileList(member(schema, "items"), value, path)
		}
		// A placeholder here would let data supply expressions or code.
		return value, nil
	}
	template, err := variables.CompileTemplate(value)
	if !c.note(template, err, path) {
		c.deferred[path] = true
		return value, nil
	}
	if constant, ok := template.Constant(); ok {
		return constant, nil
	}
	c.deferTemplates(value, path)
	return nil, template.Eval
}

func (c *configCompiler) compileObject(schema any, object map[string]any, path nodes.Path) (any, evaluator) {
	constants, evaluators := make(map[string]any, len(object)), map[string]evaluator{}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		property := member(schema, "properties", name)
		if property == nil {
			property = member(schema, "additionalProperties")
		}
		var eval evaluator
		if constants[name], eval = c.compile(property, object[name], path.Field(name)); eval != nil {
			evaluators[name] = eval
		}
	}
	if len(evaluators) == 0 {
		return constants, nil
	}
	return nil, func(scope variables.Scope) (_ any, err error) {
		filled := maps.Clone(constants)
		for name, eval := range evaluators {
			if filled[name], err = eval(scope); err != nil {
				return nil, err
			}
		}
		return filled, nil
	}
}

func (c *configCompiler) compileList(schema any, list []any, path nodes.Path) (any, evaluator) {
	constants, evaluators := make([]any, len(list)), map[int]evaluator{}
	for i, item := range list {
		var eval evaluator
		if constants[i], eval = c.compile(schema, item, path.Index(i)); eval != nil {
			evaluators[i] = eval
		}
	}
	if len(evaluators) == 0 {
		return constants, nil
	}
	return nil, func(scope variables.Scope) (_ any, err error) {
		filled := slices.Clone(constants)
		for i, eval := range evaluators {
			if filled[i], err = eval(scope); err != nil {
				return nil, err
			}
		}
		return filled, nil
	}
}

// checkKind compiles a value that the instruction will evaluate itself, for its
// problems and references.
func (c *configCompiler) checkKind(kind string, value any, path nodes.Path) {
	text, isText := value.(string)
	switch {
	case kind == KindExpression && isText:
		expression, err := variables.CompileExpression(text)
		c.note(expression, err, path)
	case kind == KindURL && isText:
		address, err := variables.CompileURL(text)
		c.note(address, err, path)
	case kind == KindTemplate:
		template, err := variables.CompileTemplate(value)
		c.note(template, err, path)
	case kind == KindSchema:
		_, err := variables.CompileSchema(value)
		c.problems = append(c.problems, ProblemsOf(err).Under(path)...)
	}
}

// note records the outcome of compiling the value at path, and reports success.
func (c *configCompiler) note(compiled interface{ References() []variables.Reference }, err error, path nodes.Path) bool {
	if err != nil {
		c.problems = append(c.problems, ProblemsOf(err).Under(path)...)
		return false
	}
	for _, reference := range compiled.References() {
		c.uses = append(c.uses, Use{path, reference})
	}
	return true
}

func (c *configCompiler) deferTemplates(value any, path nodes.Path) {
	switch value := value.(type) {
	case map[string]any:
		for name, item := range value {
			c.deferTemplates(item, path.Field(name))
		}
	case []any:
		for i, item := range value {
			c.deferTemplates(item, path.Index(i))
		}
	case string:
		if template, err := variables.CompileTemplate(value); err == nil {
			_, constant := template.Constant()
			c.deferred[path] = !constant
		}
	}
}

// hasKinds reports whether KindKeyword occurs anywhere in a schema.
func hasKinds(schema any) bool {
	object, _ := schema.(map[string]any)
	for name, inner := range object {
		if name == KindKeyword || hasKinds(inner) {
			return true
		}
	}
	return false
}

func member(value any, names ...string) any {
	for _, name := range names {
		object, _ := value.(map[string]any)
		value = object[name]
	}
	return value
}
