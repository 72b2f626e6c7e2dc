package nodes

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Check reports what is wrong with the workflow's shape: its keys, names, retries
// and limits. Whether a type exists, and whether a config suits it, is for the
// compiler to say.
func (w *Workflow) Check() Problems {
	c := checker{keys: map[string]Path{}}
	c.key("", w.Key, "workflow")
	c.duration("", "timeout", w.Timeout)
	c.limits(w)
	c.tool(w)
	c.schema("input", w.Input)
	c.schema("output", w.Output)
	for i, trigger := range w.Triggers {
		path := Path("triggers").Index(i)
		if trigger.Type == "" {
			c.report(path, "type", "a trigger needs a type", "")
		}
		c.config(path, trigger.Config)
	}
	c.list("", w.Nodes, 0)
	if c.nodes > MaxNodes {
		return Problems{tooManyNodes}
	}
	if len(c.problems) == 0 {
		if _, err := w.JSON(); err != nil {
			c.report("", "", err.Error(), "")
		}
	}
	if len(c.problems) > MaxProblems {
		return append(c.problems[:MaxProblems-1], tooManyProblems)
	}
	return c.problems
}

type checker struct {
	keys     map[string]Path // the first node that has each
	nodes    int
	problems Problems
}

// list checks the nodes of a workflow or a branch, inside depth branches.
func (c *checker) list(owner Path, nodes []Node, depth int) {
	list := owner.Field("nodes")
	c.nodes += len(nodes)
	for i := 0; i < len(nodes) && c.nodes <= MaxNodes; i++ {
		c.node(list.Index(i), &nodes[i], depth)
	}
}

func (c *checker) node(path Path, node *Node, depth int) {
	if c.key(path, node.Key, "node") {
		if first, taken := c.keys[node.Key]; taken {
			c.report(path, "key", fmt.Sprintf("the key %s is already used by %s", node.Key, first), "give each node a key of its own, across all branches")
		} else {
			c.keys[node.Key] = path
		}
	}
	if node.Type == "" {
		c.report(path, "type", "a node needs a type", "")
	}
	c.duration(path, "timeout", node.Timeout)
	if node.Retry != nil {
		c.retry(path.Field("retry"), node.Retry)
	}
	c.config(path, node.Config)
	if depth == MaxBranchDepth && len(node.Branches) > 0 {
		c.report(path, "branches", fmt.Sprintf("branches are nested deeper than the limit of %d", MaxBranchDepth), "move some into a subflow")
		return
	}
	names := map[string]bool{}
	for i := 0; i < len(node.Branches) && len(c.problems) <= MaxProblems; i++ {
		branch, at := &node.Branches[i], path.Join(Path("branches").Index(i))
		switch name := branch.Name; {
		case name == "":
			c.report(at, "name", "a branch needs a name", "")
		case utf8.RuneCountInString(name) > MaxKeyLength || strings.ContainsFunc(name, unicode.IsControl):
			c.report(at, "name", fmt.Sprintf("a branch's name is one line of at most %d characters", MaxKeyLength), "")
		case names[name]:
			c.report(at, "name", "this node already has a branch named "+mention(name), "rename one, or join their nodes")
		}
		names[branch.Name] = true
		c.list(at, branch.Nodes, depth+1)
	}
}

// key checks the key of a workflow or a node, and reports whether it is sound.
func (c *checker) key(owner Path, key, of string) bool {
	punctuation, allowed := "_-", "use only a-z, A-Z, digits, _ and -"
	if of == "workflow" {
		punctuation, allowed = "_-.", "use only a-z, A-Z, digits, dots, _ and -"
	}
	rest := strings.TrimLeftFunc(key, func(r rune) bool {
		return r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(punctuation, r))
	})
	switch {
	case key == "":
		c.report(owner, "key", "a "+of+" needs a key", "")
	case rest != "":
		r, _ := utf8.DecodeRuneInString(rest)
		c.report(owner, "key", fmt.Sprintf("the key %s holds %q", mention(key), r), allowed)
	case len(key) > MaxKeyLength:
		c.report(owner, "key", fmt.Sprintf("the key is longer than the limit of %d characters", MaxKeyLength), "")
	case strings.Trim(key, ".") == "": // A URL's path could not hold it.
		c.report(owner, "key", "a key cannot be only dots", "")
	default:
		return true
	}
	return false
}

func (c *checker) duration(owner Path, field string, d Duration) {
	if d < 0 {
		c.report(owner, field, fmt.Sprintf("duration %s is negative", d), "")
	}
}

func (c *checker) retry(path Path, r *Retry) {
	if r.Attempts < 1 || r.Attempts > MaxAttempts {
		c.report(path, "attempts", fmt.Sprintf("a retry needs from 1 to %d attempts", MaxAttempts), "count the first attempt too")
	}
	if r.Factor != 0 && (r.Factor < 1 || math.IsNaN(r.Factor) || math.IsInf(r.Factor, 0)) {
		c.report(path, "factor", "the factor must be at least 1", "1 keeps the delay the same, and 2 doubles it each time")
	}
	c.duration(path, "maxDelay", r.MaxDelay)
	if r.Delay == nil {
		return
	}
	c.duration(path, "delay", *r.Delay)
	if r.MaxDelay > 0 && r.MaxDelay < *r.Delay {
		c.report(path, "maxDelay", fmt.Sprintf("maxDelay %s is shorter than delay %s", r.MaxDelay, r.Delay), "raise it, or leave it out")
	}
}

func (c *checker) config(owner Path, config jsontext.Value) {
	if len(config) > 0 && config.Kind() != '{' {
		c.report(owner, "config", "a config must be an object", "write each setting as `name: value`")
		return
	}
	c.depth(owner, "config", config)
}

func (c *checker) schema(field string, schema jsontext.Value) {
	if kind := schema.Kind(); len(schema) > 0 && kind != '{' && kind != 't' && kind != 'f' {
		c.report("", field, "expected a JSON Schema", "write one such as {type: object, required: [id]}")
		return
	}
	c.depth("", field, schema)
}

func (c *checker) depth(owner Path, field string, raw jsontext.Value) {
	if len(raw) <= 2*MaxValueDepth { // Too short to hold that many brackets.
		return
	}
	for decoder := jsontext.NewDecoder(bytes.NewBuffer(raw)); decoder.StackDepth() <= MaxValueDepth; {
		if _, err := decoder.ReadToken(); err != nil {
			return // The end, or invalid JSON, which encoding the workflow reports.
		}
	}
	c.report(owner, field, fmt.Sprintf("values are nested deeper than the limit of %d", MaxValueDepth), "")
}

func (c *checker) report(owner Path, field, message, suggestion string) {
	if len(c.problems) <= MaxProblems {
		c.problems = append(c.problems, Problem{Path: owner.Join(Path(field)), Message: message, Suggestion: suggestion})
	}
}
