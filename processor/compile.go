package processor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

// Compile checks a workflow against the registry and reports every problem.
//
// It gives a program even so. One with problems must not be run, but it can
// restore and cancel an execution, say one whose node type has gone missing.
func Compile(workflow *nodes.Workflow, registry *instructions.Registry) (*Program, nodes.Problems) {
	c := compiler{registry: registry, program: &Program{Workflow: workflow, steps: map[string]*step{}}}
	for _, node := range workflow.All() {
		c.program.steps[node.Key] = nil
		c.keys = append(c.keys, node.Key)
	}
	c.program.input = c.schema(workflow.Input, "input")
	c.program.output = c.schema(workflow.Output, "output")
	if limit := workflow.Concurrency; limit.Keyed() {
		c.limitKey(limit.Key)
	}
	c.program.main = c.chain(workflow.Nodes, "nodes", nil, nil)
	return c.program, c.problems
}

// maxSuggestions bounds the searches for a likely name, each of which reads all names.
const maxSuggestions = 100

type compiler struct {
	registry *instructions.Registry
	program  *Program
	keys     []string
	problems nodes.Problems
}

func (c *compiler) report(path nodes.Path, suggestion, format string, args ...any) {
	c.problems = append(c.problems, nodes.Problem{Path: path, Message: fmt.Sprintf(format, args...), Suggestion: suggestion})
}

func (c *compiler) suggest(word string, known []string) string {
	if len(c.problems) > maxSuggestions {
		return ""
	}
	return nodes.Suggest(word, known)
}

func (c *compiler) schema(raw jsontext.Value, path nodes.Path) *variables.Schema {
	if len(raw) == 0 {
		return nil
	}
	var schema instructions.Schema
	c.problems = append(c.problems, instructions.ProblemsOf(schema.UnmarshalJSON(raw)).Under(path)...)
	return schema.Schema
}

func (c *compiler) limitKey(source string) {
	const path = "concurrency.key"
	key, err := variables.CompileTemplate(source)
	if err != nil {
		c.problems = append(c.problems, instructions.ProblemsOf(err).Under(path)...)
		return
	}
	if _, constant := key.Constant(); constant {
		c.report(path, "write a placeholder, such as <<input.customer>>", "the key is the same for every execution")
	}
	for _, reference := range key.References() {
		if reference.Root == variables.Jobs || reference.Root == variables.Scopes {
			c.report(path, "use input, context or env", "the key is read before any node runs")
		}
	}
	c.program.limitKey = key
}

func (c *compiler) chain(list []nodes.Node, path nodes.Path, opener *step, enclosing []instructions.Enclosure) []*step {
	chain := make([]*step, len(list))
	for i := range list {
		node, at := &list[i], path.Index(i)
		s := &step{node: node, description: &instructions.Description{}, opener: opener, index: i}
		if opener != nil {
			s.branch = enclosing[len(enclosing)-1].Branch
		}
		c.prepare(s, at, instructions.Site{Workflow: c.program.Workflow, Node: node, Enclosing: enclosing})
		if len(node.Branches) > 0 {
			s.branches = make(map[string][]*step, len(node.Branches))
		}
		for j, branch := range node.Branches {
			inside := append(slices.Clip(enclosing), instructions.Enclosure{Node: node, Branch: branch.Name})
			s.branches[branch.Name] = c.chain(branch.Nodes, at.Field("branches").Index(j).Field("nodes"), s, inside)
		}
		chain[i], c.program.steps[node.Key] = s, s
	}
	return chain
}

func (c *compiler) prepare(s *step, path nodes.Path, site instructions.Site) {
	node := s.node
	if node.Type == "" {
		return // the check of the file's shape has said so
	}
	instruction, known := c.registry.Lookup(node.Type)
	if !known {
		c.report(path.Field("type"), c.suggest(node.Type, c.registry.Types()), "unknown type %s", node.Type)
		return
	}
	s.description = &instruction.Description
	if reason := s.description.Unavailable(site.Workflow.Sync); reason != "" {
		c.report(path.Field("type"), "change the workflow's sync setting, or remove the node", "%s", reason)
	}
	if node.AtMostOnce && !s.description.Outside {
		c.report(path.Field("atMostOnce"), "remove it", "a %s node does no outside work, so it is never repeated", node.Type)
	}
	c.checkBranches(s, path)
	c.checkInline(s, path)

	config, problems := instruction.CompileConfig(node.Config)
	if config != nil {
		c.checkUses(config.Uses, path, site)
	}
	if len(problems) == 0 {
		var err error
		s.config = config
		s.action, err = instruction.Prepare(site, config.Constants)
		problems = instructions.ProblemsOf(err)
	}
	c.problems = append(c.problems, problems.Under(path)...)
}

func (c *compiler) checkBranches(s *step, path nodes.Path) {
	var allowed []string
	for _, described := range s.description.Branches {
		allowed = append(allowed, described.Name)
		if described.Required && !slices.ContainsFunc(s.node.Branches, func(b nodes.Branch) bool { return b.Name == described.Name }) {
			c.report(path.Field("branches"), "", "a %s node needs a branch named %s", s.node.Type, described.Name)
		}
	}
	if s.description.AnyBranches {
		return
	}
	for i, branch := range s.node.Branches {
		switch at := path.Field("branches").Index(i).Field("name"); {
		case len(allowed) == 0:
			c.report(at, "put its nodes after this one", "a %s node has no branches", s.node.Type)
		case branch.Name != "" && !slices.Contains(allowed, branch.Name):
			suggestion := cmp.Or(c.suggest(branch.Name, allowed), "it has "+strings.Join(allowed, ", "))
			c.report(at, suggestion, "a %s node has no branch named %s", s.node.Type, branch.Name)
		}
	}
}

func (c *compiler) checkInline(s *step, path nodes.Path) {
	around := s.inlineOpener()
	if around == nil {
		return
	}
	if !fitsInline(s.description) {
		c.report(path.Field("type"), "move it before or after "+around.Key, "a %s node cannot run inside a %s", s.node.Type, around.Type)
	}
	if s.node.Retry != nil {
		c.report(path.Field("retry"), "put the retry on "+around.Key, "a node inside a %s cannot be retried by itself", around.Type)
	}
}

func (c *compiler) checkUses(uses []instructions.Use, path nodes.Path, site instructions.Site) {
	// A node's own scope is in reach for what it evaluates on behalf of its branches.
	openers, types := []string{site.Node.Key}, []string{site.Node.Type}
	for _, enclosure := range site.Enclosing {
		openers, types = append(openers, enclosure.Node.Key), append(types, enclosure.Node.Type)
	}
	seen := map[instructions.Use]bool{}
	for _, use := range uses {
		if use.Key == "" || seen[use] {
			continue
		}
		seen[use] = true
		_, exists := c.program.steps[use.Key]
		switch at := path.Join(use.Path); {
		case use.Root == variables.Jobs && !exists:
			suggestion := c.suggest(use.Key, c.keys)
			if before, _, _ := strings.Cut(use.Key, "-"); c.program.steps[before] != nil {
				suggestion = "to subtract, put spaces around the minus sign"
			}
			c.report(at, suggestion, "no node has the key %s", use.Key)
		case use.Root == variables.Scopes && !slices.Contains(openers, use.Key):
			c.report(at, c.suggest(use.Key, openers[1:]), "scopes.%s: no node around this one has the key %s", use.Key, use.Key)
		case use.Root == variables.Scopes && use.Member != "":
			c.checkScopeMember(use.Reference, types[slices.Index(openers, use.Key)], at)
		case use.Root == variables.System && !slices.Contains(SystemNames(), use.Key):
			suggestion := cmp.Or(c.suggest(use.Key, SystemNames()), "there are "+strings.Join(SystemNames(), ", "))
			c.report(at, suggestion, "there is no variable system.%s", use.Key)
		}
	}
}

// checkScopeMember refuses a variable that an opener, if it lists its scope, does not give.
func (c *compiler) checkScopeMember(use variables.Reference, openerType string, at nodes.Path) {
	opener, known := c.registry.Lookup(openerType)
	if !known || len(opener.Description.Scope) == 0 {
		return
	}
	var names []string
	for _, variable := range opener.Description.Scope {
		names = append(names, variable.Value)
	}
	if !slices.Contains(names, use.Member) {
		suggestion := cmp.Or(c.suggest(use.Member, names), "it has "+strings.Join(names, ", "))
		c.report(at, suggestion, "scopes.%s has no variable %s", use.Key, use.Member)
	}
}
