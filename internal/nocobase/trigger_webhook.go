package nocobase

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/triggers/webhook"
	"github.com/trellis-workflow/trellis/variables"
)

func convertWebhook(c *converter, config object, workflow *nodes.Workflow) {
	var settings object
	switch basic := config.object("basicAuthentication"); {
	case config.is("basicAuthentication"):
		settings.set("auth", object{{"type", "basic"}, {"username", c.textTemplate(basic.text("username"))}, {"password", c.secret(basic.text("password"), workflow.Key)}})
	case workflow.Key == c.settings.text("key"): // As in NocoBase, the random key is the credential.
		settings.set("auth", object{{"type", "none"}})
	default:
		c.warn("its key can be guessed from its title, so senders need a token of the API")
	}
	workflow.Triggers = []nodes.Trigger{{Type: webhook.Type, Config: settings.json()}}

	reply := "the answer is {id}"
	if workflow.Sync {
		reply = "without a response node the answer is the output, or 422 if a condition or an end node fails it"
	} else if response := config.object("response"); response.is("body") || len(response.list("headers")) > 0 || response.number("statusCode") > 200 {
		reply += " and not the response that was set; for that, make it sync and add a response node"
	}
	c.warn("senders must now post to %s%s, and %s", webhook.Path, workflow.Key, reply)
}

var storedSecret = regexp.MustCompile(`^\{\{\s*\$env\.(\w+)\s*\}\}$`)

// secret keeps a password out of the file, by naming a variable for it.
func (c *converter) secret(password, owner string) string {
	name := strings.ToUpper(strings.ReplaceAll("password_"+stem(owner), "-", "_"))
	if stored := storedSecret.FindStringSubmatch(password); stored != nil {
		name = stored[1]
	} else {
		c.warn("its password is left out; store it as the secret variable %s", name)
	}
	return "<<env." + name + ">>"
}

// readWebhook has only the values that the trigger's config extracts, under their names there.
func readWebhook(c *converter, steps []string) terms.Term {
	name := strings.Join(steps, ".")
	if _, known := c.extracted[name]; !known {
		c.extracted[name] = c.extract(steps)
	}
	return c.extracted[name]
}

func (c *converter) extract(steps []string) terms.Term {
	parts := []string{"headers", "query", "body"}
	if len(steps) == 0 {
		return recordOf(parts, func(part string) terms.Term { return readWebhook(c, []string{part}) })
	}
	if !slices.Contains(parts, steps[0]) {
		return terms.Undefined
	}
	var names []string
	for _, field := range c.entries(c.settings.object("config").object("request"), steps[0]) {
		name := cmp.Or(field.text("_var"), field.text("key"))
		if names = append(names, name); len(steps) > 1 && name == steps[1] {
			return c.readRequest(steps[0], field.text("key"), steps[2:])
		}
	}
	if len(steps) > 1 {
		return terms.Undefined
	}
	return recordOf(names, func(name string) terms.Term { return readWebhook(c, []string{steps[0], name}) })
}

func (c *converter) readRequest(part, key string, steps []string) terms.Term {
	switch part {
	case "body":
		return path(variables.Input, terms.Anything, slices.Concat(splitPath(key), steps)...)
	case "query":
		return path(variables.Context, terms.Record, slices.Concat([]string{part}, splitPath(key), steps)...)
	}
	if key = strings.ToLower(key); webhook.IsCredential(key) {
		c.warnAt(nil, fmt.Sprintf("the header %.80s is masked, since it holds a credential; check it with the trigger's auth", key))
	}
	return follow(terms.Name(terms.Record, string(variables.Context)), terms.String.With(terms.Missing), []string{part, key}, steps)
}
