package nocobase

import (
	"regexp"
	"strings"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
	"github.com/trellis-workflow/trellis/nodes"
)

func convertMailer(c *converter, n *node) []nodes.Node {
	config := c.letter(n.config)
	if provider := n.config.object("provider"); provider.is("host") {
		smtp := object{{"host", c.filled(provider.get("host"))}}
		if provider.is("port") {
			smtp.set("port", c.filled(provider.get("port")))
		}
		if provider.get("secure") == true {
			smtp.set("security", "tls")
		}
		if auth := provider.object("auth"); auth.is("user") {
			smtp = append(smtp, member{"user", c.filled(auth.get("user"))}, member{"password", c.secret(auth.text("pass"), n.key)})
		}
		config.set("smtp", smtp)
	}
	return c.ignoringFailure(n, emit(n, "mailer", config))
}

// letter gives the settings of a mail that do not name its server.
func (c *converter) letter(mail object) (config object) {
	if len(mail.list("attachments")) > 0 {
		c.refuse("it attaches files from NocoBase's storage")
	}
	for _, field := range []string{"from", "to", "cc", "bcc"} {
		if list, isList := mail.get(field).([]any); len(list) > 0 || !isList && mail.is(field) {
			config.set(field, c.filled(mail.get(field)))
		}
	}
	body := "text"
	if mail.text("contentType") == "html" {
		if body = "html"; placeholder.MatchString(mail.text(body)) {
			c.warn("values in its HTML are now escaped; put raw() around one that is meant as markup")
		}
	}
	return append(config, member{"subject", c.textTemplate(mail.text("subject"))}, member{body, c.textTemplate(mail.text(body))})
}

func readMailReport(c *converter, n *node, steps []string) terms.Term {
	if len(steps) == 1 && (steps[0] == "messageId" || steps[0] == "response") {
		return c.result(n, steps)
	}
	return readOwnResult(c, n, steps)
}

var unescaped = regexp.MustCompile(`\{(` + placeholder.String() + `)\}`)

// convertNotification tells the channel's kind by its fields, since an export has only its name.
func convertNotification(c *converter, n *node) []nodes.Node {
	message := object{}
	for _, field := range n.config {
		if text, isText := field.value.(string); isText {
			text = unescaped.ReplaceAllString(text, "$1")
			if field.value = text; strings.Contains(placeholder.ReplaceAllString(text, ""), "{{") || strings.Contains(text, "{{/") {
				c.refuse("its %.40s uses Handlebars for more than inserting values", field.name)
			}
		}
		message = append(message, field)
	}
	switch {
	case message.has("receivers"):
		if links := message.object("options"); links.is("url") || links.is("mobileUrl") {
			c.warn("its link into NocoBase is left out")
		}
		return c.ignoringFailure(n, c.addressed(n, "notification", "to", "receivers", object{{"text", c.textTemplate(message.text("content"))}}))
	case message.has("to"):
		c.warn("it is sent through this server's mail settings, and not those of the channel %.80s", message.text("channelName"))
		return c.ignoringFailure(n, emit(n, "mailer", c.letter(message)))
	}
	c.refuse("its channel %.80s is neither in-app nor email", message.text("channelName"))
	return nil
}
