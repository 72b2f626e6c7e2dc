// Package branches holds the built-in instructions that open branches, and the
// rules by which each joins them.
package branches

import (
	"maps"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/variables"
)

// All gives every node type in the package.
func All() []instructions.Instruction {
	return []instructions.Instruction{
		Callback(),
		Condition(),
		Loop(),
		MultiConditions(),
		Parallel(),
		Try(),
	}
}

// failureValue is a failure as workflows see it.
func failureValue(failure *jobs.Failure) map[string]any {
	return map[string]any{"status": string(failure.Status), "node": failure.Node, "message": failure.Message}
}

// preview is a scope as it will be inside a branch that has not started.
type preview struct {
	variables.Scope
	key   string
	value any
}

func (p preview) Member(root variables.Root, key string) (any, bool) {
	if root == variables.Scopes && key == p.key {
		return p.value, true
	}
	return p.Scope.Member(root, key)
}

func (p preview) Root(root variables.Root) any {
	if root != variables.Scopes {
		return p.Scope.Root(root)
	}
	all := map[string]any{p.key: p.value}
	outer, _ := p.Scope.Root(root).(map[string]any)
	maps.Copy(all, outer)
	return all
}
