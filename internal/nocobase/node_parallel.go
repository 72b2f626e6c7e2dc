package nocobase

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/trellis-workflow/trellis/nodes"
)

func convertParallel(c *converter, n *node) []nodes.Node {
	var branches []nodes.Branch
	for i, b := range n.branches {
		branches = append(branches, c.branch("branch-"+strconv.Itoa(i+1), b.nodes)...)
	}
	mode := joinMode(n)
	if mode == "all" {
		for _, b := range n.branches {
			for _, inner := range b.nodes {
				c.certain[inner] = true
			}
		}
	}
	switch {
	case len(n.branches) < 2 || mode == "allSettled":
	case c.sync && slices.ContainsFunc(n.branches[:len(n.branches)-1], c.branchWaits):
		c.warn("a request, a mail or a script no longer holds up the later branches, which start beside it")
	case c.mayAbandon(n) && c.mayWaitAfter(n):
		c.warn("a branch that is still waiting when the outcome is decided is withdrawn; in NocoBase it carried on while the execution lasted")
	}
	return []nodes.Node{emit(n, "parallel", object{{"mode", mode}}, branches...)}
}

func joinMode(n *node) string { return cmp.Or(n.config.text("mode"), "all") }

// mayAbandon reports whether the execution can go on while a branch is waiting.
func (c *converter) mayAbandon(n *node) bool {
	switch joinMode(n) {
	case "race": // The others start only if the first waits.
		return c.branchWaits(n.branches[0])
	case "all": // It must fail, and be forgiven.
		forgiven := false
		for opener := n.opener; opener != nil; opener = opener.opener {
			forgiven = forgiven || opener.kind == "loop" && opener.config.is("exit") || opener.kind == "parallel" && joinMode(opener) != "all"
		}
		return forgiven && slices.ContainsFunc(n.branches, c.branchWaits)
	}
	return slices.ContainsFunc(n.branches[:len(n.branches)-1], c.branchWaits)
}

// mayWaitAfter reports whether the execution can last beyond the pass in which n ends.
func (c *converter) mayWaitAfter(n *node) bool {
	for ; n != nil; n = n.opener {
		if slices.ContainsFunc(n.after, c.waits) {
			return true
		}
		if n.opener == nil {
			break
		}
		beside := func(b branch) bool { return !slices.Contains(b.nodes, n) && c.branchWaits(b) }
		if n.opener.kind == "loop" || n.opener.kind == "parallel" && slices.ContainsFunc(n.opener.branches, beside) {
			return true
		}
	}
	return false
}

func (c *converter) waits(n *node) bool {
	return c.types[n.kind].waits || slices.ContainsFunc(n.branches, c.branchWaits)
}

func (c *converter) branchWaits(b branch) bool { return slices.ContainsFunc(b.nodes, c.waits) }
