package terms

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// The limits of an expression in one of NocoBase's languages.
const (
	MaxSource = 16 << 10
	MaxDepth  = 200
)

// ErrTooDeep is the refusal of an expression that passes MaxDepth.
var ErrTooDeep = fmt.Errorf("the expression is nested more than %d deep", MaxDepth)

// Variables is what an expression's placeholders read, and who hears what is
// learned on the way.
type Variables interface {
	// Read gives the value at a path such as $context.data.price.
	Read(path string) Term
	// NoteBroken says why a part of the expression fails if it is reached.
	NoteBroken(reason string)
	// NoteDifference says how the translation behaves differently.
	NoteDifference(how string)
}

// A Language translates an expression. The error is a [Broken] if NocoBase could
// not have computed it either; any other says why it cannot be carried over.
type Language func(source string, variables Variables) (Term, error)

// Broken is what NocoBase would fail on.
type Broken string

func (b Broken) Error() string { return string(b) }

// Placeholder matches a placeholder in an expression, and captures its path.
var Placeholder = regexp.MustCompile(`\{\{\s*([\w$.-]+)\s*\}\}`)

// Substitute turns each placeholder into an identifier, even inside quotes, and
// gives the path of each identifier. They are the names that NocoBase gives,
// since a quoted one shows in the result.
func Substitute(source string) (_ string, paths map[string]string, _ error) {
	if len(source) > MaxSource {
		return "", nil, fmt.Errorf("the expression is longer than %d KiB", MaxSource>>10)
	}
	paths, names := map[string]string{}, map[string]string{}
	return Placeholder.ReplaceAllStringFunc(strings.TrimSpace(source), func(placeholder string) string {
		path := strings.TrimSpace(placeholder[2 : len(placeholder)-2])
		if names[path] == "" {
			names[path] = "$$" + strconv.Itoa(len(names))
			paths[names[path]] = path
		}
		return names[path]
	}), paths, nil
}

// Words reads a list of names with white space between them.
func Words(list string) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		words[word] = true
	}
	return words
}
