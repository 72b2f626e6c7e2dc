package client

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
)

// Draft is a workflow as it is being edited.
type Draft struct {
	Key         string         `json:"key"`
	Title       string         `json:"title"`
	Revision    string         `json:"revision" doc:"Every change must name the revision that it was made from."`
	Unpublished bool           `json:"unpublished" doc:"False while it is only a view of the current version."`
	Base        int            `json:"base" doc:"The version that it began from, or 0."`
	Current     int            `json:"current,omitzero" doc:"The workflow's current version. Not in a list."`
	UpdatedAt   *time.Time     `json:"updatedAt"`
	Definition  jsontext.Value `json:"definition,omitzero" doc:"Not in a list."`
	Problems    []NodeProblem  `json:"problems" doc:"What keeps it from being published. Lines are those of the file that was put, and otherwise of its YAML."`
	Node        string         `json:"node,omitzero" doc:"After an edit, the key of the node that it concerned."`
	Broken      []NodeProblem  `json:"broken,omitempty" doc:"After an edit, the problems that it gave to other nodes."`
}

// NodeProblem is a problem, and the node that has it.
type NodeProblem struct {
	FieldError
	Node string `json:"node,omitzero"`
}

// EditRequest is one change to the graph of a draft.
type EditRequest struct {
	Revision string          `json:"revision"`
	Op       string          `json:"op" enum:"insert,update,move,duplicate,delete,addBranch,removeBranch"`
	Key      string          `json:"key,omitzero" doc:"The node to change. Not for insert."`
	Node     jsontext.Value  `json:"node,omitzero" doc:"For insert and update: the node, as in a workflow file. Update keeps its branches."`
	At       *nodes.Position `json:"at,omitzero" doc:"For insert and move. By default the start of the workflow."`
	Branch   string          `json:"branch,omitzero" doc:"The branch to add or remove, or that takes a deleted node's place."`
}

// PublishRequest asks for a draft to become the current version.
type PublishRequest struct {
	Revision  string `json:"revision"`
	Overwrite bool   `json:"overwrite,omitzero" doc:"Publish even if another version was published after the draft began."`
}

// RollbackRequest asks for an earlier version to be published again.
type RollbackRequest struct {
	Version int `json:"version"`
}

// DuplicateRequest asks for a copy of a workflow, as a draft.
type DuplicateRequest struct {
	Key string `json:"key"`
}

// Version is one published version of a workflow.
type Version struct {
	Version   int       `json:"version"`
	CreatedAt time.Time `json:"createdAt"`
}

// Diff is what differs between two states of a workflow.
type Diff struct {
	Changes []nodes.Change `json:"changes"`
}

// File is a workflow as the YAML file that `trellis apply` takes.
type File struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	Text  string `json:"text"`
}

// Place is what an editor can offer at one place in a draft.
type Place struct {
	Types     []Availability `json:"types"`
	Variables []VariableTree `json:"variables"`
}

// Availability says whether a node type can stand somewhere.
type Availability struct {
	Type      string `json:"type"`
	Available bool   `json:"available"`
	Reason    string `json:"reason,omitzero"`
}

// TrialRequest says how to try a draft out.
type TrialRequest struct {
	Input   any                    `json:"input,omitzero"`
	Context map[string]any         `json:"context,omitzero"`
	Mocks   map[string]Mock        `json:"mocks,omitzero" doc:"By node key, what to use instead of running the node."`
	Answers map[string]TrialAnswer `json:"answers,omitzero" doc:"By node key, what a node is told whenever it waits. It and its branches really run."`
	Node    string                 `json:"node,omitzero" doc:"Run this node alone."`
	Results map[string]any         `json:"jobsMapByNodeKey,omitzero" doc:"What that node sees of earlier ones."`
	Scopes  map[string]any         `json:"scopes,omitzero" doc:"What it sees of enclosing ones."`
}

// Mock stands in for a node in a trial.
type Mock struct {
	Status jobs.Status `json:"status,omitzero"`
	Result any         `json:"result,omitzero"`
	Error  string      `json:"error,omitzero"`
}

// TrialAnswer answers a waiting node in a trial.
type TrialAnswer struct {
	Action  string         `json:"action,omitzero" doc:"For a task: the action that each assignee takes."`
	Values  map[string]any `json:"values,omitzero" doc:"For a task: what they fill in."`
	Comment string         `json:"comment,omitzero"`
	Body    any            `json:"body,omitzero" doc:"For a callback or a signal."`
	Expire  bool           `json:"expire,omitzero" doc:"Give no answer, and let the node's deadline or timeout pass."`
}

// Trial is what came of trying a draft out. Nothing of it is stored.
type Trial struct {
	Execution Execution `json:"execution"`
	Jobs      []Job     `json:"jobs"`
}

// Draft reads a workflow's draft or, if it has none, its current version as one.
func (c *Client) Draft(ctx context.Context, key string) (Draft, error) {
	return call[Draft](ctx, c, http.MethodGet, workflowPath(key)+"/draft", nil, nil)
}

// Drafts lists the workflows that have unpublished edits.
func (c *Client) Drafts(ctx context.Context, page Page) (List[Draft], error) {
	return call[List[Draft]](ctx, c, http.MethodGet, "/v1/drafts", page.query(), nil)
}

// SaveDraft replaces a draft with a workflow file. With no revision it begins a new workflow.
func (c *Client) SaveDraft(ctx context.Context, key, revision string, file []byte) (Draft, error) {
	return call[Draft](ctx, c, http.MethodPut, workflowPath(key)+"/draft", url.Values{"revision": {revision}}, workflowFile(file))
}

// DiscardDraft throws a draft away.
func (c *Client) DiscardDraft(ctx context.Context, key, revision string) error {
	_, err := call[struct{}](ctx, c, http.MethodDelete, workflowPath(key)+"/draft", url.Values{"revision": {revision}}, nil)
	return err
}

// EditDraft changes the graph of a draft.
func (c *Client) EditDraft(ctx context.Context, key string, edit EditRequest) (Draft, error) {
	return call[Draft](ctx, c, http.MethodPost, workflowPath(key)+"/draft/edits", nil, edit)
}

// PublishDraft makes a draft the current version.
func (c *Client) PublishDraft(ctx context.Context, key string, request PublishRequest) (Workflow, error) {
	return call[Workflow](ctx, c, http.MethodPost, workflowPath(key)+"/draft/publish", nil, request)
}

// TryDraft runs a draft, or one node of it, without storing anything.
func (c *Client) TryDraft(ctx context.Context, key string, request TrialRequest) (Trial, error) {
	return call[Trial](ctx, c, http.MethodPost, workflowPath(key)+"/draft/trial", nil, request)
}

// Place describes the place of a node in a draft or, if node is empty, a position.
func (c *Client) Place(ctx context.Context, key, node string, at nodes.Position) (Place, error) {
	query := url.Values{"node": {node}, "after": {at.After}, "opener": {at.Opener}, "branch": {at.Branch}}
	return call[Place](ctx, c, http.MethodGet, workflowPath(key)+"/draft/place", query, nil)
}

// Versions lists a workflow's versions, the newest first.
func (c *Client) Versions(ctx context.Context, key string, page Page) (List[Version], error) {
	return call[List[Version]](ctx, c, http.MethodGet, workflowPath(key)+"/versions", page.query(), nil)
}

// Diff compares two states of a workflow, each a version's number, "current" or "draft".
func (c *Client) Diff(ctx context.Context, key, from, to string) (Diff, error) {
	return call[Diff](ctx, c, http.MethodGet, workflowPath(key)+"/diff", url.Values{"from": {from}, "to": {to}}, nil)
}

// Export gives a state of a workflow, named as for Diff, as a file.
func (c *Client) Export(ctx context.Context, key, version string) (File, error) {
	return call[File](ctx, c, http.MethodGet, workflowPath(key)+"/export", url.Values{"version": {version}}, nil)
}

// Rollback publishes an earlier version again, as a new one.
func (c *Client) Rollback(ctx context.Context, key string, version int) (Workflow, error) {
	return call[Workflow](ctx, c, http.MethodPost, workflowPath(key)+"/rollback", nil, RollbackRequest{version})
}

// Duplicate begins a new workflow as a draft that copies another.
func (c *Client) Duplicate(ctx context.Context, key, newKey string) (Draft, error) {
	return call[Draft](ctx, c, http.MethodPost, workflowPath(key)+"/duplicate", nil, DuplicateRequest{newKey})
}

// Examples lists the example workflows that the server comes with.
func (c *Client) Examples(ctx context.Context) (List[File], error) {
	return call[List[File]](ctx, c, http.MethodGet, "/v1/examples", nil, nil)
}
