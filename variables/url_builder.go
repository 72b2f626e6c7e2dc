package variables

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode"
)

// maxURL is the length, in bytes, of the longest address.
const maxURL = 256 << 10

// A place is one of the parts of an address, in the order they come.
type place int

const (
	inAuthority place = iota // the scheme, user, host and port
	inPath
	inQuery // or the fragment, which is escaped alike
)

// A urlBuilder writes an address from left to right.
type urlBuilder struct {
	text     string
	place    place
	authored bool
	inserted []insertedAt // the placeholders in the path
}

type insertedAt struct {
	offset     int
	expression *Expression
}

// literal adds text whose delimiters count.
func (b *urlBuilder) literal(text string, afterBase bool) error {
	if afterBase {
		switch {
		case b.place == inQuery && text[0] == '/':
			return errors.New("the base address has a query or fragment, so no path can follow it")
		case b.place == inQuery && text[0] == '?':
			text = "&" + text[1:]
		case b.place == inPath && text[0] == '/':
			b.text = strings.TrimSuffix(b.text, "/")
		}
	}
	if b.place == inAuthority {
		all := b.text + text
		start := 0
		if i := strings.Index(all, "://"); i >= 0 {
			start = i + len("://")
		}
		end := strings.IndexAny(all[start:], "/?#")
		if end < 0 {
			b.text = all
			return nil
		}
		b.text, text, b.place = all[:start+end], all[start+end:], inPath
	}
	if strings.ContainsAny(text, "?#") {
		b.place = inQuery
	}
	b.text += escapeStray(text)
	return nil
}

func (b *urlBuilder) placeholder(m *machine, parts []part, i int) error {
	e := parts[i].expression
	text, err := m.insertion(e)
	if err != nil {
		return err
	}
	fromEnv := e.path != nil && e.path.root == Env
	switch {
	case i == 0:
		b.authored = fromEnv
		return b.literal(strings.TrimSpace(text), false)
	case b.place == inPath:
		b.inserted = append(b.inserted, insertedAt{len(b.text), e})
		b.text += url.PathEscape(text)
	case b.place == inQuery || beforeAtSign(parts[i+1:]):
		b.text += escapeComponent(text)
	case !fromEnv && b.endsWithHost(i == 1 && parts[0].expression != nil) && endsAuthority(parts[i+1:]):
		return fmt.Errorf("%s would become part of the URL's host; put a / before it", excerpt(e.source))
	case text == "" || strings.ContainsFunc(text, func(r rune) bool { return !isHostRune(r) }):
		return fmt.Errorf("%s is in the URL's host, but is not a host name or port", excerpt(e.source))
	default:
		b.authored = b.authored && fromEnv
		b.text += text
	}
	return nil
}

// endsWithHost reports whether the text so far could be a whole host.
func (b *urlBuilder) endsWithHost(isBase bool) bool {
	host := b.text[strings.LastIndexAny(b.text, "/@")+1:]
	return host != "" && !strings.ContainsAny(host[len(host)-1:], ".:-") && (isBase || strings.ContainsAny(host, ".:"))
}

func endsAuthority(rest []part) bool {
	return len(rest) == 0 || !strings.HasPrefix(rest[0].literal, ".") && !strings.HasPrefix(rest[0].literal, "-")
}

// beforeAtSign reports whether the rest of the authority shows that a place in
// it belongs to the user name or password.
func beforeAtSign(rest []part) bool {
	for _, part := range rest {
		if i := strings.IndexAny(part.literal, "@/?#"); i >= 0 {
			return part.literal[i] == '@'
		}
	}
	return false
}

func isHostRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-._:[]", r)
}

// checkSegments refuses a placeholder that would make the path lead elsewhere.
func (b *urlBuilder) checkSegments() error {
	for _, at := range b.inserted {
		segment := b.text[strings.LastIndexByte(b.text[:at.offset], '/')+1:]
		if end := strings.IndexAny(segment, "/?#"); end >= 0 {
			segment = segment[:end]
		}
		switch plain, _ := url.PathUnescape(segment); plain { // escapeStray has left no bad escape
		case "":
			return fmt.Errorf("%s is empty, which would leave an empty segment in the URL's path", excerpt(at.expression.source))
		case ".", "..":
			return fmt.Errorf("%s would make the segment %q in the URL's path", excerpt(at.expression.source), plain)
		}
	}
	return nil
}

// escapeComponent writes a space as %20, which means a space in every place.
func escapeComponent(text string) string {
	return strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
}

// escapeStray escapes the bytes that cannot stand in an address. If one were
// left, net/url would encode the path anew and turn an inserted %2F into a slash.
func escapeStray(text string) string {
	var out []byte
	done := 0
	for i := range len(text) {
		c := text[i]
		if c <= ' ' || c > '~' || strings.IndexByte("\"<>\\^`{|}", c) >= 0 || c == '%' && !startsWithHexPair(text[i+1:]) {
			out = fmt.Appendf(append(out, text[done:i]...), "%%%02X", c)
			done = i + 1
		}
	}
	if out == nil {
		return text
	}
	return string(out) + text[done:]
}

func startsWithHexPair(text string) bool {
	return len(text) >= 2 && strings.Trim(text[:2], "0123456789abcdefABCDEF") == ""
}
