package client

import (
	"context"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-workflow/trellis/jobs"
)

// Instruction describes a node type.
type Instruction struct {
	Type          string          `json:"type"`
	Title         string          `json:"title"`
	Summary       string          `json:"summary,omitzero"`
	Group         string          `json:"group"`
	ConfigSchema  jsontext.Value  `json:"configSchema" doc:"The JSON Schema of the node's config, with form hints."`
	Result        []VariableTree  `json:"result,omitempty" doc:"The variables under jobsMapByNodeKey.<key>."`
	Scope         []VariableTree  `json:"scope,omitempty" doc:"The variables under scopes.<key>, inside its branches."`
	Branches      []Branch        `json:"branches,omitempty"`
	AnyBranches   bool            `json:"anyBranches,omitzero" doc:"The workflow's author names the branches."`
	Pure          bool            `json:"pure,omitzero" doc:"It is quick and touches nothing outside."`
	Outside       bool            `json:"outside,omitzero" doc:"It does outside work."`
	Waits         bool            `json:"waits,omitzero" doc:"It waits for a timer or an answer, so a sync workflow cannot use it."`
	Callback      bool            `json:"callback,omitzero" doc:"Each job has a URL that answers it."`
	Awaits        jobs.WaitReason `json:"awaits,omitzero" doc:"On whose behalf the server answers its jobs."`
	Tells         bool            `json:"tells,omitzero" doc:"It notifies the starter or people, so an inline branch cannot hold it."`
	Transactional bool            `json:"transactional,omitzero" doc:"It may do its outside work in an inline branch."`
	SyncOnly      bool            `json:"syncOnly,omitzero" doc:"Only a sync workflow can use it."`
}

// Branch describes a branch that a node may have.
type Branch struct {
	Name     string `json:"name"`
	Summary  string `json:"summary,omitzero"`
	Required bool   `json:"required,omitzero"`
	Inline   bool   `json:"inline,omitzero" doc:"It runs within the node's own work, as a transaction's body does."`
}

// VariableTree is a variable that a node offers, with those inside it.
type VariableTree struct {
	Value    string         `json:"value"`
	Label    string         `json:"label"`
	Children []VariableTree `json:"children,omitempty"`
}

// Instructions describes all node types, by name, on one page.
func (c *Client) Instructions(ctx context.Context) (List[Instruction], error) {
	return call[List[Instruction]](ctx, c, http.MethodGet, "/v1/instructions", nil, nil)
}
