package workers

import (
	"fmt"
	"maps"
	"slices"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/nodes"
)

// userTag is set through an update's own field, so it needs no declaring.
const userTag = "user"

// checkDeclared holds a command to the state, tags and notifications that the node declares.
func (c *config) checkDeclared(command *Command) (problems nodes.Problems) {
	undeclared := func(path nodes.Path, name string, declared any) {
		problems = append(problems, nodes.Problem{Path: path, Message: fmt.Sprintf("%.100q is not declared; the node declares %q", name, declared)})
	}
	if command.State != nil && c.State.Schema != nil {
		problems = c.State.Check(command.State).Under("state")
	}
	for _, name := range command.Tags {
		if len(c.Tags) > 0 && name != userTag && !slices.Contains(c.Tags, instructions.Literal(name)) {
			undeclared("tags", name, c.Tags)
		}
	}
	for i, step := range command.Steps {
		if step.Notify == nil || len(c.Notifications) == 0 {
			continue
		}
		path := nodes.Path("steps").Index(i).Field("notify")
		if schema, declared := c.Notifications[step.Notify.Name]; declared {
			problems = append(problems, schema.Check(step.Notify.Value).Under(path.Field("value"))...)
		} else {
			undeclared(path.Field("name"), step.Notify.Name, slices.Sorted(maps.Keys(c.Notifications)))
		}
	}
	return problems
}
