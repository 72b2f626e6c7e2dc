package instructions

import (
	"fmt"
	"net/url"

	"github.com/trellis-workflow/trellis/variables"
)

// An ordinary config field may hold placeholders, and is filled in before Run.
// The types here are for fields that the instruction evaluates itself: later,
// more than once, or by other rules. Each is compiled once for each version.

// Expression is a config field that holds an expression.
type Expression struct{ compiled *variables.Expression }

// IsSet reports whether the workflow gave the field.
func (e Expression) IsSet() bool { return e.compiled != nil }

func (e Expression) String() string {
	if !e.IsSet() {
		return ""
	}
	return e.compiled.String()
}

// Eval gives the expression's value, or nil if it is not set.
func (e Expression) Eval(scope variables.Scope) (any, error) {
	if !e.IsSet() {
		return nil, nil
	}
	return e.compiled.Eval(scope)
}

// Test gives the value of an expression that must be true or false.
func (e Expression) Test(scope variables.Scope) (bool, error) {
	value, err := e.Eval(scope)
	if err != nil {
		return false, err
	}
	holds, ok := value.(bool)
	if !ok {
		return false, fmt.Errorf("%s must give true or false, but gave %s", e, variables.Kind(value))
	}
	return holds, nil
}

// UnmarshalJSON compiles the expression. YAML makes a number of `expression: 1`,
// so any scalar is taken as its text.
func (e *Expression) UnmarshalJSON(data []byte) error {
	source, err := variables.Decode(data)
	if err == nil {
		e.compiled, err = variables.CompileExpression(variables.Text(source))
	}
	return err
}

// Template is a config field that holds any value, with placeholders.
type Template struct{ compiled *variables.Template }

// IsSet reports whether the workflow gave the field.
func (t Template) IsSet() bool { return t.compiled != nil }

// Eval fills in the template, giving nil if it is not set.
func (t Template) Eval(scope variables.Scope) (any, error) {
	if !t.IsSet() {
		return nil, nil
	}
	return t.compiled.Eval(scope)
}

// EvalMarkup is Eval for HTML or XML, in which it escapes each inserted value.
func (t Template) EvalMarkup(scope variables.Scope, language variables.Markup) (any, error) {
	if !t.IsSet() {
		return nil, nil
	}
	return t.compiled.EvalMarkup(scope, language)
}

// CheckMarkup gives the error that EvalMarkup would give whatever the values.
func (t Template) CheckMarkup(language variables.Markup) error {
	if !t.IsSet() {
		return nil
	}
	return t.compiled.CheckMarkup(language)
}

// EvalBody fills in a body of the given media type. Values put into HTML or XML
// text are escaped; a placeholder that stands alone is the document itself.
func (t Template) EvalBody(scope variables.Scope, media string) (any, error) {
	if language := variables.MarkupOf(media); language != "" && t.IsSet() && t.compiled.Interpolates() {
		return t.EvalMarkup(scope, language)
	}
	return t.Eval(scope)
}

// Authored reports whether no execution's data has a say in the template.
func (t Template) Authored() bool { return !t.IsSet() || t.compiled.Authored() }

// Constant gives the template's value if it is set and has no placeholders.
func (t Template) Constant() (any, bool) {
	if !t.IsSet() {
		return nil, false
	}
	return t.compiled.Constant()
}

// UnmarshalJSON compiles the template.
func (t *Template) UnmarshalJSON(data []byte) error {
	value, err := variables.Decode(data)
	if err == nil {
		t.compiled, err = variables.CompileTemplate(value)
	}
	return err
}

// URL is a config field that holds an address, in which placeholders
// are escaped for their place.
type URL struct{ compiled *variables.URL }

// IsSet reports whether the workflow gave the field.
func (u URL) IsSet() bool { return u.compiled != nil }

// Eval fills in the address, and reports whether the workflow's author, rather
// than its data, chose the host.
func (u URL) Eval(scope variables.Scope) (address *url.URL, authored bool, err error) {
	return u.compiled.Eval(scope)
}

// UnmarshalText compiles the address.
func (u *URL) UnmarshalText(text []byte) (err error) {
	u.compiled, err = variables.CompileURL(string(text))
	return err
}

// Literal is a config field whose text is taken as written, such as source
// code: nothing in it is a placeholder.
type Literal string

// Schema is a config field that holds a JSON Schema.
type Schema struct{ *variables.Schema }

// UnmarshalJSON compiles the schema.
func (s *Schema) UnmarshalJSON(data []byte) error {
	document, err := variables.Decode(data)
	if err == nil {
		s.Schema, err = variables.CompileSchema(document)
	}
	return err
}
