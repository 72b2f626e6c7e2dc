package calculate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/variables"
)

// Bounds on the compiled expressions that are kept.
const (
	cachedExpressions = 1024
	longestCached     = 4 << 10
)

// reservedWords mean something in an expression already, so a member with such
// a name is reached only through input.
var reservedWords = []string{
	"and", "contains", "else", "endsWith", "false", "if", "in", "let", "matches", "nil", "not", "null", "or", "startsWith", "true",
	string(variables.Input), string(variables.Context), string(variables.Jobs),
	string(variables.Scopes), string(variables.System), string(variables.Env),
}

// DynamicCalculation is the node type that evaluates an expression which comes from data.
func DynamicCalculation() instructions.Instruction {
	cache, _ := lru.New[string, *variables.Expression](cachedExpressions) // Only a size below 1 is refused.
	return instructions.Define(instructions.Description{
		Type:  "dynamic-calculation",
		Title: "Dynamic calculation",
		Summary: "Evaluates an expression that comes from data, such as a pricing rule kept in a table. " +
			"The expression sees only the scope that it is given. Its result is the value.",
		Group: instructions.GroupCalculation,
		Pure:  true,
	}, dynamicCalculation{cache: cache})
}

type dynamicCalculation struct {
	Expression instructions.Template `json:"expression" title:"Expression" widget:"text" doc:"Gives the expression's text. For example <<input.rule>>, where the rule is: price * qty * 0.9"`
	Scope      instructions.Template `json:"scope,omitzero" title:"Scope" doc:"An object, such as {price: <<input.price>>, qty: 2}. The expression reads it as input, and its members also by name: input.price, or price. It cannot read env, context or other nodes' results."`

	cache *lru.Cache[string, *variables.Expression]
}

func (d dynamicCalculation) Run(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	text, err := fill(call.Scope, "expression", d.Expression, asExpressionText)
	if err != nil {
		return instructions.Outcome{}, err
	}
	scope, err := fill(call.Scope, "scope", d.Scope, asObject)
	if err != nil {
		return instructions.Outcome{}, err
	}
	expression, err := d.compile(text, scope)
	if err != nil {
		return instructions.Outcome{}, fmt.Errorf("expression: %w", err)
	}
	value, err := expression.Eval(variables.Values{variables.Input: scope, variables.System: map[string]any{"now": call.Now.UTC()}})
	return instructions.Resolve(value), err
}

func asExpressionText(value any) (string, error) {
	switch value.(type) {
	case nil, []any, map[string]any:
		return "", fmt.Errorf("want the text of an expression, got %s", variables.Kind(value))
	}
	return variables.Text(value), nil
}

func (d *dynamicCalculation) compile(text string, scope map[string]any) (*variables.Expression, error) {
	source := declarations(text, scope) + text
	if expression, ok := d.cache.Get(source); ok {
		return expression, nil
	}
	expression, err := variables.CompileExpression(source)
	if err != nil {
		// The declarations shift the position of a syntax error, so prefer one found without them.
		if _, bare := variables.CompileExpression(text); bare != nil && !strings.HasPrefix(bare.Error(), "unknown name") {
			return nil, bare
		}
		return nil, err
	}
	for _, reference := range expression.References() {
		if reference.Root != variables.Input && reference != (variables.Reference{Root: variables.System, Key: "now"}) {
			return nil, fmt.Errorf("it reads %s, but may read only its scope", reference.Root)
		}
	}
	if len(source) <= longestCached {
		d.cache.Add(source, expression)
	}
	return expression, nil
}

// declarations gives a let for each member of the scope that the text names.
func declarations(text string, scope map[string]any) string {
	var lets strings.Builder
	declared := map[string]bool{}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if _, isMember := scope[word]; !isMember || declared[word] {
			continue
		}
		declared[word] = true
		if strings.IndexFunc(word, unicode.IsDigit) != 0 && !slices.Contains(reservedWords, word) {
			lets.WriteString("let " + word + ` = input["` + word + `"]; `)
		}
	}
	return lets.String()
}
