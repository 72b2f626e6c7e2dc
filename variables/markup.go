package variables

import (
	"encoding/xml"
	"fmt"
	"html"
	"slices"
	"strings"
	"unicode"
)

// Markup is a language in which inserted values are escaped for their place.
// html/template would do for HTML, but it drops the comments that mail relies on,
// and writes values in more forms than secrets are masked in.
type Markup string

// The kinds of Markup.
const (
	HTML Markup = "HTML"
	XML  Markup = "XML"
)

// MarkupOf gives the language of a media type in lower case, or "" if it is neither.
func MarkupOf(media string) Markup {
	switch {
	case media == "text/html" || media == "application/xhtml+xml":
		return HTML
	case strings.HasSuffix(media, "/xml") || strings.HasSuffix(media, "+xml"):
		return XML
	}
	return ""
}

// Interpolates reports whether the template is text with values put into it,
// rather than a structure, a constant, or a placeholder that stands for it all.
func (t *Template) Interpolates() bool {
	parts, _ := t.root.(textPiece)
	written := 0
	for _, part := range parts {
		if part.expression != nil || strings.TrimSpace(part.literal) != "" {
			written++
		}
	}
	return written > 1
}

// EvalMarkup is Eval, but escapes what goes into the text, even from a placeholder
// that stands alone. One that is a call of raw or htmlTable is left as it is.
func (t *Template) EvalMarkup(scope Scope, language Markup) (any, error) {
	parts := t.parts()
	if parts == nil {
		return t.Eval(scope)
	}
	m := newMachine(scope)
	defer m.release()
	var text strings.Builder
	at := markupScanner{language: language}
	for _, part := range parts {
		addition := part.literal
		if part.expression == nil {
			at.read(addition)
		} else {
			value, err := m.insertion(part.expression)
			if err == nil {
				addition, err = at.insert(part.expression, value)
			}
			if err != nil {
				return nil, err
			}
		}
		if text.Len()+len(addition) > MaxSize {
			return nil, errTooLarge
		}
		text.WriteString(addition)
	}
	return text.String(), nil
}

// CheckMarkup finds the first placeholder that stands where no value could be escaped.
func (t *Template) CheckMarkup(language Markup) error {
	at := markupScanner{language: language}
	for _, part := range t.parts() {
		if part.expression == nil {
			at.read(part.literal)
		} else if _, err := at.insert(part.expression, ""); err != nil {
			return err
		}
	}
	return nil
}

func (t *Template) parts() []part {
	if whole, ok := t.root.(wholePiece); ok {
		return []part{{expression: whole.expression}}
	}
	parts, _ := t.root.(textPiece)
	return parts
}

var (
	linkAttributes = []string{"action", "background", "cite", "formaction", "href", "poster", "src", "xlink:href"}
	linkSchemes    = []string{"http", "https", "mailto", "tel", "cid"}
)

// insert gives a value as it is written where the scanner stands.
func (s *markupScanner) insert(e *Expression, value string) (string, error) {
	refuse := func(reason string) (string, error) { return "", fmt.Errorf("%s %s", excerpt(e.source), reason) }
	first := s.valueEmpty
	s.valueEmpty = first && value == ""
	switch within := s.within(); {
	case e.isMarkup:
		return value, nil
	case s.state == inTag:
		return refuse("stands in a tag, where it could add attributes; put it in an attribute's value, between quotes")
	case s.language == XML:
		if strings.ContainsFunc(value, isBarredFromXML) {
			return refuse("holds a control character, which XML cannot")
		}
		if s.state != inCDATA {
			return escapeXML(value), nil
		} else if strings.ContainsAny(value, "]>") {
			return "]]>" + escapeXML(value) + "<![CDATA[", nil
		}
		return value, nil
	case within == "script" || within == "srcdoc" || strings.HasPrefix(within, "on"):
		return refuse("stands in a script, where it would be run")
	case within == "style" && strings.ContainsFunc(value, breaksStyle):
		return refuse("stands in a style, where it may hold only letters, digits, spaces and # % . , -")
	case slices.Contains(linkAttributes, within):
		if !first {
			return escapeComponent(value), nil
		}
		if scheme, _, found := strings.Cut(value, ":"); value != "" && (!found || !slices.Contains(linkSchemes, strings.ToLower(scheme))) {
			return refuse("begins a link, so it must start with http:, https:, mailto:, tel: or cid:")
		}
	}
	return html.EscapeString(value), nil
}

func escapeXML(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a Builder does not fail
	return escaped.String()
}

func isBarredFromXML(r rune) bool {
	return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF
}

func breaksStyle(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" #%.,-", r)
}
