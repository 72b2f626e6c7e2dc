// Package calculate holds the built-in instructions that compute a value.
package calculate

import "github.com/trellis-workflow/trellis/instructions"

// All gives every node type in the package.
func All() []instructions.Instruction {
	return []instructions.Instruction{
		Calculation(),
		DateCalculation(),
		DynamicCalculation(),
		JSONQuery(),
		JSONVariableMapping(),
		Variable(),
	}
}
