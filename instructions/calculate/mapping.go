package calculate

import (
	"context"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

// JSONVariableMapping is the node type that gives names to parts of a value.
func JSONVariableMapping() instructions.Instruction {
	return instructions.Define(instructions.Description{
		Type:  "json-variable-mapping",
		Title: "JSON variable mapping",
		Summary: "Gives names to parts of an object or a list, such as a service's reply. " +
			"Its result is an object with those names.",
		Group: instructions.GroupCalculation,
		Pure:  true,
	}, mapping{})
}

type mapping struct {
	Source      instructions.Template `json:"source" title:"Source" doc:"An object or a list; anything else fails the job. For example: <<jobsMapByNodeKey.fetch.body>>"`
	Variables   []mappedVariable      `json:"variables" title:"Variables" doc:"For example: [{name: city, path: customer.address.city}]"`
	OmitMissing bool                  `json:"omitMissing,omitzero" title:"Leave out what is missing" doc:"Leave a name out of the result if the source has nothing at its path, instead of giving null."`

	selection selection
}

type mappedVariable struct {
	Name instructions.Literal  `json:"name" title:"Name" doc:"The value is read as jobsMapByNodeKey.<key>.<name>."`
	Path instructions.Template `json:"path" title:"Path" doc:"Dotted text, or a list of segments where a name holds a dot. Digits index a list (lines.0.sku), a name is collected from each item into one flat list (lines.tags), and * gives one value for each item (lines.*.tags)."`
}

func (m *mapping) Prepare(instructions.Site) error {
	var problems nodes.Problems
	for i, variable := range m.Variables {
		at := instructions.ConfigPath.Field("variables").Index(i)
		p, err := parsePath(variable.Path)
		if err != nil {
			problems = append(problems, instructions.ProblemsOf(err).Under(at.Field("path"))...)
			continue
		}
		problems = append(problems, instructions.ProblemsOf(m.selection.add(string(variable.Name), p)).Under(at.Field("name"))...)
	}
	return problems.Err()
}

func (m mapping) DescribeResult() []instructions.Variable { return m.selection.describe() }

func (m mapping) Run(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	source, err := fill(call.Scope, "source", m.Source, asAny)
	if err != nil {
		return instructions.Outcome{}, err
	}
	switch source.(type) {
	case map[string]any, []any:
		result, err := m.selection.from(source, m.OmitMissing)
		return instructions.Resolve(result), err
	}
	return instructions.Fail("the source must be an object or a list, but is %s", variables.Kind(source)), nil
}
