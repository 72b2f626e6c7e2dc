package instructions

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/trellis-workflow/trellis/variables"
)

// Registry is a set of node types. It does not change once made.
type Registry struct {
	types map[string]*Registered
}

// Registered is a node type in a registry.
type Registered struct {
	Instruction
	Description Description
	// Compiled on first use, so that a short-lived process pays only for the types it meets.
	schema func() (*variables.Schema, error)
}

// NewRegistry makes a registry of the given types, each of which must have a
// name of its own.
func NewRegistry(list ...Instruction) (*Registry, error) {
	registry := &Registry{types: make(map[string]*Registered, len(list))}
	for _, instruction := range list {
		description := instruction.Describe()
		if description.Type == "" {
			return nil, errors.New("an instruction's description has no type")
		}
		if _, taken := registry.types[description.Type]; taken {
			return nil, fmt.Errorf("two instructions claim the type %s", description.Type)
		}
		registry.types[description.Type] = &Registered{instruction, description, sync.OnceValues(func() (*variables.Schema, error) {
			document, err := variables.Decode(description.ConfigSchema)
			if err != nil {
				return nil, err
			}
			return variables.CompileSchema(document)
		})}
	}
	return registry, nil
}

// Lookup finds a type by name.
func (r *Registry) Lookup(name string) (*Registered, bool) {
	registered, ok := r.types[name]
	return registered, ok
}

// Types lists the names of the types, sorted.
func (r *Registry) Types() []string { return slices.Sorted(maps.Keys(r.types)) }

// Descriptions describes every type, sorted by name.
func (r *Registry) Descriptions() []Description {
	descriptions := make([]Description, 0, len(r.types))
	for _, name := range r.Types() {
		descriptions = append(descriptions, r.types[name].Description)
	}
	return descriptions
}
