package nocobase

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/trellis-workflow/trellis/nodes"
)

var notInKey = regexp.MustCompile(`[^\w-]+`)

// longestStem leaves room in a key for a suffix.
const longestStem = nodes.MaxKeyLength - 28

func allowedKey(key string) bool {
	return key != "" && len(key) <= nodes.MaxKeyLength && !notInKey.MatchString(key)
}

// stem makes text fit to be the start of a key. It may come out empty.
func stem(text string) string {
	return fmt.Sprintf("%.*s", longestStem, strings.Trim(notInKey.ReplaceAllString(text, "-"), "-"))
}

// workflowKey is NocoBase's key, or else is made of the title. Where that loses
// letters, a hash keeps two workflows from getting the same one.
func workflowKey(settings object) string {
	key := settings.text("key")
	if allowedKey(key) {
		return key
	}
	name := cmp.Or(key, settings.text("title"))
	key = cmp.Or(strings.ToLower(stem(name)), "workflow")
	if len(name) > longestStem || strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII }) {
		key += fmt.Sprintf("-%.4x", sha256.Sum256([]byte(name)))
	}
	return key
}

// assignKeys keeps every node's key that Trellis allows, and replaces the others.
func (c *converter) assignKeys() {
	for _, n := range c.rows {
		if n.key = n.row.text("key"); allowedKey(n.key) {
			c.origins[n.key] = n
		}
	}
	for _, n := range c.rows {
		if original := n.key; !allowedKey(original) {
			if n.key = c.newKey(n, cmp.Or(stem(original), stem(n.kind), "node")); original != "" {
				c.warnAt(n, fmt.Sprintf("its key was %.128q, which Trellis does not allow", original))
			}
		}
	}
}

// newKey gives an unused key to a node that is emitted for n.
func (c *converter) newKey(n *node, wanted string) string {
	key := wanted
	for c.origins[key] != nil {
		c.suffixes[wanted]++
		key = wanted + "-" + strconv.Itoa(c.suffixes[wanted]+1)
	}
	c.origins[key] = n
	return key
}
