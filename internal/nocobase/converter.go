package nocobase

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
	"github.com/trellis-workflow/trellis/nodes"
)

// findings is what one run over the graph learns.
type findings struct {
	// results has the shape of each converted node's result.
	results map[*node]terms.Shape
	// read and assigned hold the nodes whose results others read or replace.
	read, assigned map[*node]bool
}

// A converter makes one run over a graph.
type converter struct {
	*graph
	findings
	// earlier is what the run before found, or nil.
	earlier *findings
	types   map[string]nodeType
	trigger triggerType
	sync    bool

	// current is the node being converted, or nil for the workflow's own settings.
	current *node
	// certain holds the nodes that have resolved whenever the current one runs.
	certain map[*node]bool
	// loops holds the loops whose scope the current node sees.
	loops map[*node]loopScope
	// extracted holds the paths into a webhook's request that have been translated.
	extracted map[string]terms.Term
	// onRead, if set, hears of each node whose result is read.
	onRead func(*node)

	// origins gives the node that each emitted key stands for.
	origins  map[string]*node
	suffixes map[string]int
	// failsIfInvalid holds the keys of nodes that NocoBase checks only when it runs them.
	failsIfInvalid map[string]bool

	// written counts the bytes of the expressions so far.
	written int

	warnings []Warning
	warned   map[Warning]bool
	problems nodes.Problems
	refused  map[*node]bool
}

func newConverter(source *graph, earlier *findings) *converter {
	return &converter{
		graph: source, earlier: earlier, types: nodeTypes(),
		findings: findings{map[*node]terms.Shape{}, map[*node]bool{}, map[*node]bool{}},
		certain:  map[*node]bool{}, loops: map[*node]loopScope{}, extracted: map[string]terms.Term{},
		origins: map[string]*node{}, suffixes: map[string]int{}, failsIfInvalid: map[string]bool{},
		warned: map[Warning]bool{}, refused: map[*node]bool{},
	}
}

func (c *converter) workflow() *nodes.Workflow {
	c.assignKeys()
	c.sync = c.staysSync()
	options := c.settings.object("options")
	workflow := &nodes.Workflow{
		Key:         workflowKey(c.settings),
		Title:       c.settings.text("title"),
		Description: c.settings.text("description"),
		Sync:        c.sync,
		Timeout:     milliseconds(options.number("timeout")),
	}
	if len(options.list("deleteExecutionOnStatus")) > 0 {
		c.warn("executions are kept, where NocoBase deleted them by their status")
	}
	var known bool
	if c.trigger, known = triggerTypes()[c.settings.text("type")]; known {
		c.trigger.convert(c, c.settings.object("config"), workflow)
	} else {
		c.problems = append(c.problems, nodes.Problem{
			Path:       "type",
			Message:    fmt.Sprintf("the trigger %.40q cannot be imported", c.settings.text("type")),
			Suggestion: "change it to custom-action, and start the workflow through the API",
		})
		c.trigger.read = func(*converter, []string) terms.Term { return path("context", terms.Anything) }
	}

	workflow.Nodes = c.chain(c.main)
	return workflow
}

// staysSync reports whether the workflow is sync, and can be so in Trellis.
func (c *converter) staysSync() bool {
	if trigger := c.settings.text("type"); trigger == "collection" || !c.settings.is("sync") && trigger != "request-interception" {
		return false
	}
	waiting := slices.IndexFunc(c.rows, func(n *node) bool { return c.types[n.kind].asyncOnly })
	if waiting >= 0 {
		c.warnAt(c.rows[waiting], "a sync workflow cannot wait, so this one is no longer sync")
	}
	return waiting < 0
}

func milliseconds(count float64) nodes.Duration {
	if !(count > 0) {
		return 0
	}
	return nodes.Duration(math.Round(min(count, 9e12))) * nodes.Duration(time.Millisecond)
}

// chain converts nodes that follow each other.
func (c *converter) chain(chain []*node) []nodes.Node {
	outer, converted := c.current, []nodes.Node{}
	for _, n := range chain {
		if len(c.problems) >= nodes.MaxProblems || c.written > nodes.MaxFileSize {
			break
		}
		c.current = n
		kind, known := c.types[n.kind]
		if !known {
			kind = refused(fmt.Sprintf("a node of the type %.40q cannot be imported", n.kind))
		}
		converted = append(converted, kind.convert(c, n)...)
		if _, described := c.results[n]; !described {
			c.results[n] = terms.Anything
		}
		c.certain[n] = true
	}
	c.current = outer
	return converted
}

// branch converts a branch that may not run. It gives none for an empty one.
func (c *converter) branch(name string, chain []*node) []nodes.Branch {
	if len(chain) == 0 {
		return nil
	}
	converted := c.chain(chain)
	for _, n := range chain {
		c.forget(n)
	}
	return []nodes.Branch{{Name: name, Nodes: converted}}
}

// forget makes a node uncertain again, with all that its running made certain.
func (c *converter) forget(n *node) {
	if c.certain[n] {
		delete(c.certain, n)
		for _, b := range n.branches {
			for _, inner := range b.nodes {
				c.forget(inner)
			}
		}
	}
}

// maxEntries is the most headers, fields or the like in one setting.
const maxEntries = 1000

// entries gives a setting that lists things by name.
func (c *converter) entries(config object, name string) []object {
	if len(config.list(name)) > maxEntries {
		c.refuse("its %s has more than %d entries", name, maxEntries)
		return nil
	}
	return config.objects(name)
}

// gives records what a node's result can be.
func (c *converter) gives(n *node, shape terms.Shape) { c.results[n] = c.results[n].Or(shape.Stored()) }

// emit makes the node that keeps n's key and title.
func emit(n *node, kind string, config object, branches ...nodes.Branch) nodes.Node {
	title := n.row.text("title")
	if title == n.key {
		title = ""
	}
	return nodes.Node{Key: n.key, Type: kind, Title: title, Description: n.row.text("description"), Config: config.json(), Branches: branches}
}

// helper makes a node that NocoBase did not have, keyed by n's key and a role.
func (c *converter) helper(n *node, role, title, kind string, config object, branches ...nodes.Branch) nodes.Node {
	return nodes.Node{Key: c.newKey(n, stem(n.key)+"-"+role), Type: kind, Title: title, Config: config.json(), Branches: branches}
}

// forgiven wraps a node so that the workflow goes on if it fails.
func (c *converter) forgiven(n *node, title string, inner nodes.Node) nodes.Node {
	return c.helper(n, "try", title, "try", nil, nodes.Branch{Name: "body", Nodes: []nodes.Node{inner}}, nodes.Branch{Name: "catch", Nodes: []nodes.Node{}})
}

// ignoringFailure applies n's ignoreFail to the node that stands for it.
func (c *converter) ignoringFailure(n *node, emitted nodes.Node) []nodes.Node {
	if n.config.is("ignoreFail") {
		emitted = c.forgiven(n, "Go on if the "+emitted.Type+" node fails", emitted)
	}
	return []nodes.Node{emitted}
}

// failing stands for a node that always ends in an error.
func failing(n *node, reason string) []nodes.Node {
	failed := emit(n, calculationType, nil)
	failed.Config = failure(reason)
	return []nodes.Node{failed}
}

func (c *converter) warn(format string, args ...any) {
	c.warnAt(c.current, fmt.Sprintf(format, args...))
}

func (c *converter) warnAt(n *node, message string) {
	warning := Warning{Message: message}
	if n != nil {
		warning.Node = n.key
	}
	if !c.warned[warning] {
		c.warned[warning], c.warnings = true, append(c.warnings, warning)
	}
}

// refuse stops the import, giving the first reason for each node.
func (c *converter) refuse(format string, args ...any) {
	c.refuseAt(c.current, fmt.Sprintf(format, args...))
}

func (c *converter) refuseAt(n *node, reason string) {
	if !c.refused[n] && len(c.problems) < nodes.MaxProblems {
		c.refused[n], c.problems = true, append(c.problems, n.problem("%s", reason))
	}
}
