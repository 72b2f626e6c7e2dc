package nocobase

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
	"github.com/trellis-workflow/trellis/nodes"
)

// addressed makes a node for the users that one of n's settings lists.
func (c *converter) addressed(n *node, kind, field, setting string, config object, branches ...nodes.Branch) nodes.Node {
	var users []terms.Term
	for _, user := range n.config.list(setting) {
		if _, isQuery := user.(object); isQuery {
			c.refuse("it finds its %s by a query on NocoBase's users; name them, or a group", setting)
		}
		if value := c.value(user); !terms.Truthy(value).Same(terms.False) {
			users = append(users, value)
		}
	}
	c.warn("it names NocoBase's users by id, and fails unless each has a user here; give those the same ids, or write their email addresses")
	named := c.placeholder(terms.Call(terms.ListOf(terms.Anything), "filter", terms.Flatten(users...), terms.Truthy(terms.Name(terms.Anything, "#"))))
	if !slices.ContainsFunc(users, func(user terms.Term) bool { _, isFixed := user.Value(); return !isFixed }) {
		ids := make([]any, len(users))
		for i, user := range users {
			ids[i] = c.placeholder(terms.ToText(user))
		}
		named = ids
	}
	head := object{{field, named}}
	if n.config.is("title") {
		head.set("title", c.textTemplate(n.config.text("title")))
	}
	return emit(n, kind, append(head, config...), branches...)
}

const layoutIsLost = "its page layout is left out; set data to what people are to see"

func convertCopy(c *converter, n *node) []nodes.Node {
	if len(n.config.list("users")) == 0 {
		return c.calculation(n, terms.Nil)
	}
	c.warn(layoutIsLost)
	return []nodes.Node{c.addressed(n, "cc", "to", "users", nil)}
}

var readsSubmission = regexp.MustCompile(`\{\{\s*(\$user|\$nForm|\$nDate|current(User|Record|Time))\b`)

func convertManual(c *converter, n *node) []nodes.Node {
	if len(n.config.list("assignees")) == 0 {
		return c.calculation(n, terms.Nil)
	}
	forms := n.config.object("forms")
	if len(forms) != 1 {
		c.refuse("a task has one form, and it has %d", len(forms))
		return nil
	}
	form := forms.object(forms[0].name)
	if kind := cmp.Or(form.text("type"), "custom"); kind != "custom" {
		c.refuse("its form writes a record; use a custom form, and a %.40s node after it", kind)
	}
	var actions []any
	for _, action := range c.entries(form, "actions") {
		if action.number("status") == 0 { // Any task can be saved as a draft.
			continue
		}
		button := object{{"key", action.text("key")}}
		if action.number("status") < 0 {
			button.set("rejects", true)
		}
		if presets := action.object("values"); readsSubmission.Match(presets.json()) {
			c.refuse("the action %.40s sets values from the submission; read them from the node's result afterwards", action.text("key"))
		} else if len(presets) > 0 {
			button.set("values", c.filled(presets))
		}
		actions = append(actions, button)
	}
	c.warn(layoutIsLost + ", and check the form's fields in schema")
	mode := cmp.Or(map[float64]string{1: "all", -1: "any"}[n.config.number("mode")], "one")
	config := object{{"mode", mode}, {"schema", c.formSchema(form)}, {"actions", actions}}
	return []nodes.Node{c.addressed(n, "manual", "assignees", "assignees", config)}
}

var fieldTypes = map[string]string{
	"string": "string", "text": "string", "boolean": "boolean", "integer": "integer", "bigInt": "integer",
	"double": "number", "float": "number", "decimal": "number",
}

// formSchema describes the fields that a custom form declares, if it does.
func (c *converter) formSchema(form object) object {
	properties := object{}
	for _, field := range c.entries(form.object("collection"), "fields") {
		property := object{{"title", cmp.Or(field.object("uiSchema").text("title"), field.text("name"))}}
		if kind := fieldTypes[field.text("type")]; kind != "" {
			property.set("type", kind)
		}
		properties.set(field.text("name"), property)
	}
	return object{{"type", "object"}, {"properties", properties}}
}

// readSubmission finds NocoBase's {form: values, _: action} in Trellis's result.
func readSubmission(c *converter, n *node, steps []string) terms.Term {
	forms := n.config.object("forms")
	switch {
	case n.config.number("mode") != 0 || len(forms) != 1:
		return readOwnResult(c, n, steps)
	case len(steps) == 0:
		return recordOf([]string{forms[0].name, "_"}, func(name string) terms.Term { return readSubmission(c, n, []string{name}) })
	case steps[0] == "_":
		return c.result(n, []string{"action"})
	case steps[0] == forms[0].name:
		return c.result(n, slices.Concat([]string{"values"}, steps[1:]))
	}
	return terms.Undefined
}

func convertApproval(c *converter, n *node) []nodes.Node {
	config := object{{"mode", "all"}}
	if share := n.config.number("negotiation"); share <= 0 {
		config = object{{"mode", "any"}}
	} else if share < 1 {
		config = object{{"mode", "share"}, {"share", share}}
	}
	if n.config.is("order") {
		config.set("inOrder", true)
	}
	var branches []nodes.Branch
	if n.config.is("branchMode") {
		branches = slices.Concat(c.branch("approved", n.branch(2)), c.branch("rejected", n.branch(-1)), c.branch("returned", n.branch(1)))
		if !n.config.is("endOnReject") {
			config.set("continueOn", []any{"rejected"})
		}
	}
	c.warn(layoutIsLost + ". Approvers cannot edit the record or add approvers, and a return ends the execution")
	return []nodes.Node{c.addressed(n, "approval", "assignees", "assignees", config, branches...)}
}
