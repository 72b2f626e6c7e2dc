package nodes

import (
	"iter"
	"strconv"
	"strings"
	"unicode"
)

// Path names a place in a workflow file, such as
// nodes[0].branches[1].nodes[2].config.url. A name with anything but letters,
// digits, _, - and $ in it is quoted: config["a.b"]. The empty path is the whole
// file.
type Path string

// Field is the path of the named field of the object at p.
func (p Path) Field(name string) Path {
	if name == "" || strings.ContainsFunc(name, func(r rune) bool { return !isKeyRune(r) && r != '$' }) {
		return p + "[" + Path(strconv.Quote(name)) + "]"
	}
	return p.Join(Path(name))
}

// Index is the path of element i of the list at p.
func (p Path) Index(i int) Path {
	return p + "[" + Path(strconv.Itoa(i)) + "]"
}

// Join is the path of rel, taken from p.
func (p Path) Join(rel Path) Path {
	if p == "" || rel == "" || rel[0] == '[' {
		return p + rel
	}
	return p + "." + rel
}

// steps yields the names and indexes that make up p, unquoted.
func (p Path) steps() iter.Seq[string] {
	return func(yield func(string) bool) {
		rest := string(p)
		for {
			if rest = strings.TrimLeft(rest, ".[]"); rest == "" {
				return
			}
			var step string
			if quoted, err := strconv.QuotedPrefix(rest); err == nil {
				step, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it.
				rest = rest[len(quoted):]
			} else if end := strings.IndexAny(rest, ".[]"); end >= 0 {
				step, rest = rest[:end], rest[end:]
			} else {
				step, rest = rest, ""
			}
			if !yield(step) {
				return
			}
		}
	}
}

func isKeyRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-'
}
