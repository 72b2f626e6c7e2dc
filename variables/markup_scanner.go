package variables

import (
	"strings"
	"unicode"
)

type markupState int

const (
	inContent markupState = iota
	inTag
	inAttribute // between the quotes of a value
	inComment
	inCDATA
	inCode // the content of an HTML script or style element
)

// A markupScanner follows an author's literal text, to know where the next value
// lands. Values cannot move it, since they are escaped.
type markupScanner struct {
	language Markup
	state    markupState
	// closer ends a state other than inContent and inTag.
	closer string
	// element and attribute are the latest names, in lower case.
	element, attribute string
	valueEmpty         bool
}

// within names the attribute, or the element of code, that the scanner is in.
func (s *markupScanner) within() string {
	switch s.state {
	case inAttribute:
		return s.attribute
	case inCode:
		return s.element
	}
	return ""
}

func (s *markupScanner) read(text string) {
	for text != "" {
		switch s.state {
		case inContent:
			text = s.readContent(text)
		case inTag:
			text = s.readTag(text)
		default:
			text = s.readEnclosed(text)
		}
	}
}

func (s *markupScanner) readContent(text string) (rest string) {
	_, rest, found := strings.Cut(text, "<")
	switch {
	case !found:
	case strings.HasPrefix(rest, "!--[if") && s.language == HTML:
		// To some mail readers, what a conditional comment holds is markup.
	case strings.HasPrefix(rest, "!--"):
		s.state, s.closer = inComment, "-->"
	case strings.HasPrefix(rest, "![CDATA[") && s.language == XML:
		s.state, s.closer = inCDATA, "]]>"
	case rest == "" || s.language == XML || rest[0] == '/' || unicode.IsLetter(rune(rest[0])):
		s.state, s.attribute = inTag, ""
		s.element, rest = cutName(rest)
	}
	return rest
}

func (s *markupScanner) readTag(text string) (rest string) {
	switch c := text[0]; {
	case c == '>' && s.language == HTML && (s.element == "script" || s.element == "style"):
		s.state, s.closer = inCode, "</"+s.element
	case c == '>':
		s.state = inContent
	case c == '"' || c == '\'':
		s.state, s.closer, s.valueEmpty = inAttribute, text[:1], true
	case !strings.ContainsRune(nameEnders, rune(c)):
		s.attribute, rest = cutName(text)
		return rest
	}
	return text[1:]
}

func (s *markupScanner) readEnclosed(text string) (rest string) {
	for i := 0; i+len(s.closer) <= len(text); i++ {
		if strings.EqualFold(text[i:i+len(s.closer)], s.closer) {
			if s.state == inAttribute {
				s.state = inTag
			} else {
				s.state = inContent
			}
			return text[i+len(s.closer):]
		}
	}
	s.valueEmpty = s.valueEmpty && strings.TrimSpace(text) == ""
	return ""
}

const nameEnders = " \t\r\n\f/=>\"'"

func cutName(text string) (name, rest string) {
	end := strings.IndexAny(text, nameEnders)
	if end < 0 {
		end = len(text)
	}
	return strings.ToLower(text[:end]), text[end:]
}
