package instructions

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-workflow/trellis/jobs"
)

// Description is all that is known about a node type. Validation, the editor's
// forms and the node reference come from it.
type Description struct {
	// Type is the name that workflows use.
	Type    string `json:"type"`
	Title   string `json:"title"`
	Summary string `json:"summary,omitzero"`
	// Group sorts the type in the editor; see the Group constants.
	Group string `json:"group"`
	// ConfigSchema is the JSON Schema of the node's config, with the form hints
	// KindKeyword and WidgetKeyword. Define derives it from the config struct.
	ConfigSchema jsontext.Value `json:"configSchema"`
	// Result lists the variables under jobsMapByNodeKey.<key>.
	Result []Variable `json:"result,omitempty"`
	// Scope lists the variables under scopes.<key>, inside the node's branches. If it
	// lists any, a workflow that names another is refused.
	Scope []Variable `json:"scope,omitempty"`
	// Branches lists the branches that it may open.
	Branches []BranchDescription `json:"branches,omitempty"`
	// AnyBranches lets the workflow's author name the branches.
	AnyBranches bool `json:"anyBranches,omitzero"`
	// Pure promises that Run and Resume are quick and touch nothing outside. They
	// then run inside the pass, and may run again until it commits. Otherwise
	// each runs as outside work, after the pending job is stored.
	Pure bool `json:"pure,omitzero"`
	// Outside is true of a type that does outside work. Define derives it.
	Outside bool `json:"outside,omitzero"`
	// Waits is true of a type that waits for a timer or an answer, which bars it
	// from sync workflows.
	Waits bool `json:"waits,omitzero"`
	// Callback gives each job a URL that answers it, from the moment it begins.
	// It implies Waits.
	Callback bool `json:"callback,omitzero"`
	// Awaits is set on a type whose jobs the engine answers, rather than a URL: it
	// says on whose behalf.
	Awaits jobs.WaitReason `json:"awaits,omitzero"`
	// Tells is true of a type that notifies the starter or people, which bars it from
	// inline branches. One that waits need not say so.
	Tells bool `json:"tells,omitzero"`
	// Transactional lets a type do its outside work inside an inline branch.
	Transactional bool `json:"transactional,omitzero"`
	// SyncOnly bars the type from workflows that are not sync.
	SyncOnly bool `json:"syncOnly,omitzero"`
}

// The groups of the built-in types. A plugin may name its own.
const (
	GroupControl     = "control"
	GroupCalculation = "calculation"
	GroupOutside     = "outside"
	GroupData        = "data"
	GroupPeople      = "people"
	GroupExtended    = "extended"
)

// BranchDescription describes one branch that a node may have.
type BranchDescription struct {
	Name     string `json:"name"`
	Summary  string `json:"summary,omitzero"`
	Required bool   `json:"required,omitzero"`
	// Inline marks a branch that runs within the node's own outside work, through
	// Call.RunInline. Nodes in it may not wait, retry, or do outside work unless
	// they are Transactional.
	Inline bool `json:"inline,omitzero"`
}

// Variable is one entry in a tree of variables; the values on the way down to
// it, joined by dots, make its path.
type Variable struct {
	Value    string     `json:"value"`
	Label    string     `json:"label"`
	Children []Variable `json:"children,omitempty"`
}

// Unavailable gives the reason why the type cannot be used in a workflow that
// is, or is not, sync. It gives "" where it can.
func (d *Description) Unavailable(sync bool) string {
	switch {
	case sync && (d.Waits || d.Callback):
		return "a " + d.Type + " node waits, and a sync workflow cannot"
	case !sync && d.SyncOnly:
		return "a " + d.Type + " node answers the caller, which only a sync workflow can"
	}
	return ""
}

// TakesAnswers reports whether the type's jobs can be answered.
func (d *Description) TakesAnswers() bool { return d.Callback || d.Awaits != "" }
