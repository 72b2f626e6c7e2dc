package nodes

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

var (
	jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)
	// bareDot is a number such as .5 or 5., which YAML allows and JSON does not.
	bareDot = regexp.MustCompile(`^(-?)(?:\.(\d+)|(0|[1-9]\d*)\.)([eE][-+]?\d+)?$`)
	// oddNumber is one that may be a postcode, a phone number or an id, or that
	// YAML's versions read differently: 010, +15550100, 0x1F, 1_000.
	oddNumber = regexp.MustCompile(`^[-+]?(0x[\da-fA-F]+|0o[0-7]+|0b[01]+|(\d[\d_]*(\.[\d_]*)?|\.\d+)([eE][-+]?\d+)?)$`)
	notFinite = regexp.MustCompile(`^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$`)
	// cutPlaceholder is a comment that reads as the rest of a text, as in Order #<<input.id>>,
	// and cutValue one that reads as the whole of a value, as in channel: #general.
	cutPlaceholder = regexp.MustCompile(`^#([^\s#].*)?(<<|\{\{)`)
	cutValue       = regexp.MustCompile(`^#([\pL\d][\pL\d_-]*\s*$|([^\s#].*)?(<<|\{\{))`)
)

// plainScalar reads unquoted text by YAML 1.2's core schema, in which dates, yes,
// no, on and off are text. Numbers stay as digits, so none is rounded.
func plainScalar(text string) value {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return value{kind: kindNull, text: text}
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return value{kind: kindBool, text: text}
	}
	switch {
	case !strings.Contains("0123456789+-.", text[:1]):
		return value{kind: kindText, text: text}
	case jsonNumber.MatchString(text), bareDot.MatchString(text):
		return value{kind: kindNumber, text: text}
	case oddNumber.MatchString(text):
		return ambiguous(text, " could be a number or text", "write a number in plain decimal digits with no leading zero or +")
	case notFinite.MatchString(text):
		return ambiguous(text, " is not a number that JSON can hold", "write a finite number")
	}
	return value{kind: kindText, text: text}
}

func ambiguous(text, cause, mend string) value {
	return value{kind: kindAmbiguous, text: text, flaw: &Problem{
		Message:    mention(text) + cause,
		Suggestion: mend + `, or quote it to mean text: "` + mention(text) + `"`,
	}}
}

func cutByComment(comment string) value {
	return broken("YAML drops "+mention(comment)+" as a comment", "put the whole value in quotes or, if it is a comment, a space after its #")
}

// numberAsJSON spells a number of kindNumber as JSON does.
func numberAsJSON(text string) string {
	if !strings.Contains(text, ".") {
		return text
	}
	if part := bareDot.FindStringSubmatch(text); part != nil {
		if part[2] != "" {
			return part[1] + "0." + part[2] + part[4]
		}
		return part[1] + part[3] + ".0" + part[4]
	}
	return text
}

// applyTag honours the tags of JSON's own types. Any other is far more likely to
// be an expression that starts with a negation, which must not be dropped.
func applyTag(node *yaml.Node, v value) value {
	if node.Kind == yaml.ScalarNode {
		if node.Tag == "!!str" {
			return value{kind: kindText, text: node.Value}
		}
		v = plainScalar(node.Value)
	}
	switch {
	case node.Tag == "!!map" && v.kind == kindObject,
		node.Tag == "!!seq" && v.kind == kindList,
		node.Tag == "!!null" && v.kind == kindNull,
		node.Tag == "!!bool" && v.kind == kindBool,
		(node.Tag == "!!int" || node.Tag == "!!float") && v.kind == kindNumber:
		return v
	}
	return broken("YAML reads "+mention(node.Tag)+" as a tag, which cannot be used here", quoteBang)
}
