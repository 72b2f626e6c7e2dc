package plugins

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/plugins/internal/wire"
	pluginv1 "github.com/trellis-workflow/trellis/plugins/protocol/v1"
)

// Check has the plugins look over their nodes in a workflow that is being saved,
// for what a schema cannot say. A plugin that does not answer in time is a problem too.
func (h *Host) Check(ctx context.Context, workflow *nodes.Workflow) nodes.Problems {
	h.mu.Lock()
	c := checker{registry: h.offered, workflow: workflow}
	h.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, h.config.Limits.Check)
	defer cancel()
	c.chain(ctx, workflow.Nodes, "nodes", nil)
	return c.problems
}

type checker struct {
	registry *instructions.Registry
	workflow *nodes.Workflow
	problems nodes.Problems
	// unanswered ends the check, lest a setting that crashes a plugin is sent again and again.
	unanswered bool
}

func (c *checker) chain(ctx context.Context, list []nodes.Node, path nodes.Path, enclosing []instructions.Enclosure) {
	for i := range list {
		node, at := &list[i], path.Index(i)
		c.problems = append(c.problems, c.node(ctx, instructions.Site{Workflow: c.workflow, Node: node, Enclosing: enclosing}).Under(at)...)
		for j, branch := range node.Branches {
			inside := append(slices.Clip(enclosing), instructions.Enclosure{Node: node, Branch: branch.Name})
			c.chain(ctx, branch.Nodes, at.Field("branches").Index(j).Field("nodes"), inside)
		}
	}
}

func (c *checker) node(ctx context.Context, site instructions.Site) nodes.Problems {
	registered, ours := c.registry.Lookup(site.Node.Type)
	if !ours || c.unanswered {
		return nil
	}
	config, problems := registered.CompileConfig(site.Node.Config)
	if len(problems) > 0 {
		return nil // the compiler reports them
	}
	a := &action{instruction: registered.Instruction.(*instruction), site: site, constants: config.Constants}
	reply, err := a.prepare(ctx)
	if c.unanswered = err != nil; c.unanswered {
		return nodes.Problems{{
			Path:       "type",
			Message:    fmt.Sprintf("this %s node could not be checked: %v", site.Node.Type, err),
			Suggestion: "see trellis plugin list, and try again",
		}}
	}
	return wire.DecodeProblems(reply.GetProblems())
}

func (a *action) prepare(ctx context.Context) (*pluginv1.PrepareReply, error) {
	node, err := a.node()
	if err != nil {
		return nil, err
	}
	host := a.instruction.host
	late := fmt.Errorf("its plugin did not answer within %s", host.config.Limits.Check)
	live, err := host.acquire(ctx, a.site.Node.Type)
	if ctx.Err() != nil && err != nil {
		return nil, late
	} else if err != nil {
		return nil, err
	}
	defer live.calls.Done()
	reply, err := live.rpc.Prepare(ctx, node)
	switch code := status.Code(err); {
	case code == codes.OK || code == codes.Unimplemented:
		return reply, nil
	case code == codes.DeadlineExceeded || ctx.Err() != nil:
		return nil, late
	}
	return nil, live.explain(err)
}

// DescribeResult asks the plugin, and makes do with the type's description if it does not answer.
func (a *action) DescribeResult() []instructions.Variable {
	host := a.instruction.host
	ctx, cancel := context.WithTimeout(host.ctx, host.config.Limits.Check)
	defer cancel()
	var result []instructions.Variable
	if reply, err := a.prepare(ctx); err != nil || json.Unmarshal(reply.GetResult(), &result) != nil {
		return a.instruction.description.Result
	}
	return result
}
