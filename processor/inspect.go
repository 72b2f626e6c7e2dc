package processor

import (
	"slices"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/nodes"
)

// Surroundings is what a node can see, for an editor to offer.
type Surroundings struct {
	// Earlier lists the nodes that may have run before it, in the order of the file.
	Earlier []Offer
	// Enclosing lists the nodes that it is inside, outermost first.
	Enclosing []Offer

	step *step
	sync bool
}

// Offer is a node, and the variables that it offers.
type Offer struct {
	Node      *nodes.Node
	Variables []instructions.Variable
}

// Surroundings describes the place of a node, which the program must have. A
// program with problems will do.
func (p *Program) Surroundings(key string) Surroundings {
	here := p.steps[key]
	around := Surroundings{step: here, sync: p.Workflow.Sync}
	for _, node := range p.Workflow.All() {
		s := p.steps[node.Key]
		if s == here {
			break
		}
		result := s.description.Result
		if describer, ok := s.action.(instructions.ResultDescriber); ok {
			result = describer.DescribeResult()
		}
		if here.within(s) {
			around.Enclosing = append(around.Enclosing, Offer{node, s.description.Scope})
		} else {
			around.Earlier = append(around.Earlier, Offer{node, result})
		}
	}
	// What ran in a sibling branch is there only if that branch came first, as a try's body does.
	around.Earlier = slices.DeleteFunc(around.Earlier, func(offer Offer) bool {
		s := p.steps[offer.Node.Key]
		return !here.follows(s) && !slices.ContainsFunc(around.Enclosing, func(e Offer) bool {
			opener := p.steps[e.Node.Key]
			return s.within(opener) && len(opener.description.Scope) > 0
		})
	})
	return around
}

// Unavailable gives the reason why a type cannot stand there, or "" if it can.
func (s Surroundings) Unavailable(d *instructions.Description) string {
	if reason := d.Unavailable(s.sync); reason != "" {
		return reason
	}
	if around := s.step.inlineOpener(); around != nil && !fitsInline(d) {
		return "a " + d.Type + " node cannot run inside a " + around.Type
	}
	return ""
}

// inlineOpener gives the node in whose inline branch s is, if any.
func (s *step) inlineOpener() *nodes.Node {
	for ; s.opener != nil; s = s.opener {
		for _, branch := range s.opener.description.Branches {
			if branch.Inline && branch.Name == s.branch {
				return s.opener.node
			}
		}
	}
	return nil
}

func fitsInline(d *instructions.Description) bool {
	return !d.Waits && !d.Tells && d.Awaits == "" && (!d.Outside || d.Transactional)
}
