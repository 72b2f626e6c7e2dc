package variables

import (
	"errors"
	"hash/maphash"
	"slices"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// maxRecheckSteps bounds the work of checking parts of a value over again. The
// validator keeps an error for each step, so this bounds its memory too.
const maxRecheckSteps = 2_000_000

var errRechecked = errors.New("the value takes too much work to check, because alternatives in its schema " +
	"refer to the same parts again and again; nest it less deeply, or choose among them with if and then")

// meter is a copy of a schema that counts its work, for one check at a time.
//
// Without references, each subschema meets each part of a value at most once, and
// that much is free. With them, two alternatives that both recur double the work
// at every level of the value.
type meter struct {
	schema     *jsonschema.Schema
	subschemas int
	seed       maphash.Seed

	visits map[uint64]int // by the hash of a place in the value
	steps  int
}

// metered gives a check that is safe for concurrent use, and whose work is bounded.
func metered(resource any) func(instance any) error {
	var idle sync.Pool
	return func(instance any) (err error) {
		m, ok := idle.Get().(*meter)
		if !ok {
			if m, err = newMeter(resource); err != nil {
				return err
			}
		}
		defer idle.Put(m)
		return m.check(instance)
	}
}

func newMeter(resource any) (*meter, error) {
	m := &meter{seed: maphash.MakeSeed()}
	compiler := newCompiler()
	compiler.AssertVocabs()
	compiler.RegisterVocabulary(&jsonschema.Vocabulary{
		URL: "trellis:///meter",
		Compile: func(*jsonschema.CompilerContext, map[string]any) (jsonschema.SchemaExt, error) {
			m.subschemas++
			return m, nil
		},
	})
	var err error
	m.schema, err = compileResource(compiler, resource)
	return m, err
}

// check validates an instance, or gives errRechecked.
func (m *meter) check(instance any) (err error) {
	m.visits, m.steps = map[uint64]int{}, 0
	defer func() {
		if m.visits = nil; m.steps > maxRecheckSteps {
			err, _ = recover().(error)
		}
	}()
	return m.schema.Validate(instance)
}

// Validate is called as each subschema is applied. Only a panic stops the validator.
func (m *meter) Validate(ctx *jsonschema.ValidatorContext, value any) {
	var place uint64
	for _, name := range ctx.ValueLocation() {
		place = 31*place + maphash.String(m.seed, name)
	}
	if m.visits[place]++; m.visits[place] <= m.subschemas {
		return
	}
	// Each error holds a copy of its place.
	if m.steps += (1 + len(ctx.ValueLocation())) * (1 + breadth(value)); m.steps > maxRecheckSteps {
		panic(errRechecked)
	}
}

// breadth is the work of looking through a value, without descending into it.
func breadth(value any) int {
	switch value := value.(type) {
	case string:
		return len(value) / 16
	case []any:
		return len(value)
	case map[string]any:
		return len(value)
	}
	return 0
}

// hasReferences looks for $ref, $dynamicRef and $recursiveRef.
func hasReferences(document any) bool {
	switch document := document.(type) {
	case []any:
		return slices.ContainsFunc(document, hasReferences)
	case map[string]any:
		for name, member := range document {
			if name == "$ref" || name == "$dynamicRef" || name == "$recursiveRef" || hasReferences(member) {
				return true
			}
		}
	}
	return false
}
