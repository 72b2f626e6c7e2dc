package branches

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/nodes"
)

// otherwise is the branch that runs when no condition is true.
const otherwise = "otherwise"

// MultiConditions is the node type that chooses among any number of branches.
func MultiConditions() instructions.Instruction {
	return instructions.Define(instructions.Description{
		Type:  "multi-conditions",
		Title: "Multiple conditions",
		Summary: "Tests conditions in order, and runs the branch of the first that is true. " +
			"Its result is the name of the branch taken, or null.",
		Group:       instructions.GroupControl,
		Pure:        true,
		AnyBranches: true,
		Branches:    []instructions.BranchDescription{{Name: otherwise, Summary: "Runs if no condition is true."}},
	}, multiConditions{})
}

type multiConditions struct {
	Conditions        []branchCondition `json:"conditions" title:"Conditions" doc:"Tested in order, until one is true. For example: [{branch: large, expression: input.total > 100}]"`
	ContinueOnNoMatch bool              `json:"continueOnNoMatch,omitzero" title:"Go on if none is true" doc:"With no true condition and no otherwise branch, go on instead of failing."`

	hasOtherwise bool
}

type branchCondition struct {
	Branch     instructions.Literal    `json:"branch" title:"Branch" doc:"The name of the branch to run. Conditions may share one. If the node has no such branch, nothing runs and the path goes on."`
	Expression instructions.Expression `json:"expression" title:"Condition" doc:"Must give true or false."`
}

func (m *multiConditions) Prepare(site instructions.Site) error {
	var problems nodes.Problems
	names := []string{otherwise}
	for i, condition := range m.Conditions {
		if condition.Branch == "" || condition.Branch == otherwise {
			problems = append(problems, nodes.Problem{
				Path:    instructions.ConfigPath.Field("conditions").Index(i).Field("branch"),
				Message: "want a name other than otherwise, which is the branch for when no condition is true",
			})
		}
		names = append(names, string(condition.Branch))
	}
	for i, branch := range site.Node.Branches {
		m.hasOtherwise = m.hasOtherwise || branch.Name == otherwise
		if branch.Name != "" && !slices.Contains(names, branch.Name) {
			problems = append(problems, nodes.Problem{
				Path:       nodes.Path("branches").Index(i).Field("name"),
				Message:    "no condition names the branch " + branch.Name,
				Suggestion: cmp.Or(nodes.Suggest(branch.Name, names), "add a condition for it, or name it otherwise"),
			})
		}
	}
	return problems.Err()
}

func (m multiConditions) Run(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	for _, condition := range m.Conditions {
		holds, err := condition.Expression.Test(call.Scope)
		if err != nil {
			return instructions.Outcome{}, fmt.Errorf("the condition for %s: %w", condition.Branch, err)
		}
		if holds {
			return takeBranch(string(condition.Branch)), nil
		}
	}
	switch {
	case m.hasOtherwise:
		return takeBranch(otherwise), nil
	case m.ContinueOnNoMatch:
		return instructions.Resolve(nil), nil
	}
	return instructions.Fail("no condition is true, and there is no otherwise branch"), nil
}

func takeBranch(name string) instructions.Outcome {
	outcome := instructions.Resolve(name)
	outcome.Branches = []instructions.Branch{{Name: name}}
	return outcome
}
