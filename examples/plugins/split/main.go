// Split is a plugin whose node opens branches: it runs one of them, chosen by
// weight, as for an A/B test.
package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"

	"github.com/trellis-workflow/trellis/plugins/sdk"
)

type split struct {
	Weights map[string]uint16 `json:"weights,omitzero" title:"Weights" doc:"Each branch's share, by name. One that is not listed has the weight 1."`
	By      string            `json:"by,omitzero" title:"By" doc:"Jobs with the same text here, such as a customer's id, take the same branch."`
}

// Prepare runs when the workflow is saved, for what the schema cannot say.
func (s *split) Prepare(site sdk.Site) error {
	names := map[string]bool{}
	for _, branch := range site.Node.Branches {
		names[branch.Name] = true
	}
	if len(names) < 2 {
		return sdk.Problems{{Path: "branches", Message: "a split needs at least two branches"}}
	}
	for name := range s.Weights {
		if !names[name] {
			return sdk.Invalid("weights", "there is no branch named %s", name)
		}
	}
	return nil
}

func (s split) Run(_ context.Context, call *sdk.Call) (sdk.Outcome, error) {
	var total uint64
	for _, branch := range call.Node.Branches {
		total += s.weight(branch.Name)
	}
	if total == 0 {
		return sdk.Fail("every branch has the weight 0"), nil
	}
	// A hash rather than a random number, so that a step which is repeated chooses the same.
	hash := sha256.Sum256([]byte(call.Node.Key + "/" + cmp.Or(s.By, call.IdempotencyKey())))
	lot, branches := binary.BigEndian.Uint64(hash[:])%total, call.Node.Branches
	for ; lot >= s.weight(branches[0].Name); branches = branches[1:] {
		lot -= s.weight(branches[0].Name)
	}
	return sdk.Delegate(sdk.Branch{Name: branches[0].Name, Scope: map[string]any{"variant": branches[0].Name}}), nil
}

func (s split) weight(branch string) uint64 {
	if weight, listed := s.Weights[branch]; listed {
		return uint64(weight)
	}
	return 1
}

// Resume is called when the branch has ended, and decides what follows.
func (split) Resume(_ context.Context, call *sdk.Call) (sdk.Outcome, error) {
	if failure := call.Event.Failure; failure != nil {
		return sdk.PassOn(failure), nil
	}
	return sdk.Resolve(map[string]any{"variant": call.Event.Branch.Name, "result": call.Event.Value}), nil
}

func instruction() sdk.Instruction {
	variant := sdk.Variable{Value: "variant", Label: "The branch that was chosen"}
	return sdk.Define(sdk.Description{
		Type:        "split",
		Title:       "A/B split",
		Summary:     "Runs one of its branches, chosen by weight.",
		Group:       "control",
		AnyBranches: true,
		Scope:       []sdk.Variable{variant},
		Result:      []sdk.Variable{variant, {Value: "result", Label: "Its last node's result"}},
	}, split{})
}

func main() { sdk.Serve(instruction()) }
