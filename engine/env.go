package engine

import (
	"context"
	"regexp"

	"github.com/trellis-workflow/trellis/internal/secrets"
	"github.com/trellis-workflow/trellis/store"
	"github.com/trellis-workflow/trellis/variables"
)

// MaxVariableSize bounds a stored variable, as JSON; every server holds them all in memory.
const MaxVariableSize = 1 << 20

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,127}$`)

// Variable is a stored value that workflows read as env.<name>.
type Variable = store.Variable

// SetEnv stores a variable. A secret must be text: it is encrypted, is never
// given back, and is masked wherever it turns up from then on.
func (e *Engine) SetEnv(ctx context.Context, name string, value any, secret bool) (Variable, error) {
	if !variableName.MatchString(name) {
		return Variable{}, invalid("name", "a variable's name is up to 128 letters, digits and underscores, and does not begin with a digit")
	}
	value, err := variables.Normalize(value)
	if err != nil {
		return Variable{}, invalid("value", "%v", err)
	}
	if encoded, _ := variables.Encode(value); len(encoded) > MaxVariableSize {
		return Variable{}, invalid("value", "a variable may be at most %d MiB", MaxVariableSize>>20)
	}
	if text, _ := value.(string); secret && len(text) < secrets.MinLength {
		return Variable{}, invalid("value", "a secret must be text of at least %d characters", secrets.MinLength)
	}
	variable := Variable{Name: name, Value: value, Secret: secret, UpdatedAt: e.now()}
	if err := e.store.SetEnv(ctx, variable); err != nil {
		return Variable{}, err
	}
	e.warn(ctx, "reading the catalog", e.catalog.refresh(ctx))
	return e.shown(variable), nil
}

// DeleteEnv removes a variable.
func (e *Engine) DeleteEnv(ctx context.Context, name string) error {
	if !variableName.MatchString(name) {
		return notFound("there is no variable %.200q", name)
	}
	if err := e.store.DeleteEnv(ctx, name); err != nil {
		return err
	}
	e.warn(ctx, "reading the catalog", e.catalog.refresh(ctx))
	return nil
}

// Env lists the variables by name. Secrets come without their values.
func (e *Engine) Env(ctx context.Context) ([]Variable, error) {
	list, err := e.store.Env(ctx)
	for i := range list {
		list[i] = e.shown(list[i])
	}
	return list, err
}

func (e *Engine) shown(variable Variable) Variable {
	if variable.Secret {
		variable.Value = nil
	}
	variable.Value, _ = e.catalog.view().masker.Value(variable.Value)
	return variable
}
