package plugins

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/trellis-workflow/trellis/instructions"
)

var typeName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_./-]*$`)

// readDescriptions checks what a plugin says of its types, and fills in the rest.
func readDescriptions(encoded [][]byte) ([]instructions.Description, error) {
	if len(encoded) == 0 {
		return nil, errors.New("it has no node types")
	}
	descriptions := make([]instructions.Description, len(encoded))
	for i, data := range encoded {
		d := &descriptions[i]
		if err := json.Unmarshal(data, d); err != nil {
			return nil, fmt.Errorf("the description of a type is not valid: %w", err)
		}
		if utf8.RuneCountInString(d.Type) > 128 || !typeName.MatchString(d.Type) {
			return nil, fmt.Errorf("%.200q cannot name a type; use up to 128 letters, digits and _ . / -", d.Type)
		}
		if slices.ContainsFunc(descriptions[:i], func(earlier instructions.Description) bool { return earlier.Type == d.Type }) {
			return nil, fmt.Errorf("it describes the type %s twice", d.Type)
		}
		if err := new(instructions.Schema).UnmarshalJSON(d.ConfigSchema); err != nil {
			return nil, fmt.Errorf("the config schema of %s is not valid: %w", d.Type, err)
		}
		if d.Transactional || slices.ContainsFunc(d.Branches, func(b instructions.BranchDescription) bool { return b.Inline }) {
			return nil, fmt.Errorf("%s is transactional or has an inline branch, and a transaction cannot reach into a plugin", d.Type)
		}
		d.Title, d.Group = cmp.Or(d.Title, d.Type), cmp.Or(d.Group, instructions.GroupExtended)
		// Whatever it promises, a call to another process may be slow or fail, so no pass waits for one.
		d.Pure, d.Outside, d.Waits = false, true, d.Waits || d.Callback
	}
	return descriptions, nil
}

// assignTypes decides which plugin serves each type, and tells OnChange. A
// plugin keeps the types that it has; free ones go to the first by name.
func (h *Host) assignTypes() {
	plugins := h.sorted()
	owners := map[string]*plugin{}
	for kind, owner := range h.owners {
		if h.plugins[owner.name] == owner && slices.Contains(owner.typeNames(), kind) {
			owners[kind] = owner
		}
	}
	var offered []instructions.Instruction
	for _, p := range plugins {
		conflict := ""
		for _, description := range p.types {
			switch owner := owners[description.Type]; {
			case slices.Contains(h.config.Reserved, description.Type):
				conflict = fmt.Sprintf("it claims the type %s, which is built in; rename the type", description.Type)
			case owner != nil && owner != p:
				conflict = fmt.Sprintf("plugins %s and %s both claim the type %s, and %[1]s serves it; remove one of them", owner.name, p.name, description.Type)
			default:
				owners[description.Type] = p
				offered = append(offered, &instruction{h, description})
			}
		}
		if conflict != "" && conflict != p.conflict {
			p.logger.Error("a plugin's type is taken", "error", conflict)
		}
		p.conflict = conflict
	}
	h.owners = owners

	registry, _ := instructions.NewRegistry(offered...) // each type has a name, and one owner
	if !reflect.DeepEqual(registry.Descriptions(), h.offered.Descriptions()) {
		h.offered = registry
		if h.config.OnChange != nil {
			h.config.OnChange(offered)
		}
	}
}
