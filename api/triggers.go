package api

import (
	"fmt"
	"net/http"

	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/sdk/client"
	"github.com/trellis-workflow/trellis/triggers"
	"github.com/trellis-workflow/trellis/variables"
)

func (s *server) triggerRoutes() []route {
	return []route{{
		id: "listTriggers", summary: "Describe the types of trigger",
		method: http.MethodGet, path: "/v1/triggers", role: access.Viewer, handle: s.listTriggers,
		query: paged(), replies: ok(client.List[client.Trigger]{}),
	}, {
		id: "enableWorkflow", summary: "Let a workflow's triggers fire",
		method: http.MethodPost, path: "/v1/workflows/{key}/enable", role: access.Editor, handle: s.setEnabled(true),
		replies: ok(client.Workflow{}),
	}, {
		id: "disableWorkflow", summary: "Stop a workflow's triggers; it can still be started and called",
		method: http.MethodPost, path: "/v1/workflows/{key}/disable", role: access.Editor, handle: s.setEnabled(false),
		replies: ok(client.Workflow{}),
	}}
}

func (s *server) listTriggers(c *call) error {
	return sendByName(c, s.engine.Triggers(),
		func(d triggers.Description) string { return d.Type },
		func(d triggers.Description) triggers.Description { return d })
}

func (s *server) setEnabled(enabled bool) func(*call) error {
	return func(c *call) error {
		workflow, err := s.engine.SetEnabled(c.r.Context(), c.param("key"), enabled)
		if err != nil {
			return err
		}
		return c.sendJSON(http.StatusOK, new(workflowOf(workflow)))
	}
}

func (s *server) triggerStates(c *call, key string) ([]client.TriggerState, error) {
	states, err := s.engine.TriggerStates(c.r.Context(), key)
	if err != nil {
		return nil, err
	}
	shown := make([]client.TriggerState, len(states))
	for i, state := range states {
		if shown[i] = (client.TriggerState{Type: state.Type, Trouble: state.Trouble}); state.State == nil {
			continue
		}
		if shown[i].State, err = variables.Encode(state.State); err != nil {
			return nil, fmt.Errorf("encoding the state of a %s trigger: %w", state.Type, err)
		}
	}
	return shown, nil
}
