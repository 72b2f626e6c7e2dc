// Package control holds the built-in instructions that steer an execution
// without opening branches.
package control

import "github.com/trellis-workflow/trellis/instructions"

// All gives every node type in the package.
func All() []instructions.Instruction {
	return []instructions.Instruction{
		Ask(),
		Delay(),
		End(),
		Output(),
		Signal(),
		Subflow(),
		Tell(),
	}
}
