package api

import (
	"net/http"

	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/internal/nocobase"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func (s *server) importRoutes() []route {
	return []route{{
		id: "importNocoBase", summary: "Translate, save and publish a NocoBase workflow; 422 names each node that cannot be carried over",
		method: http.MethodPost, path: "/v1/import/nocobase", role: access.Editor, handle: s.importNocoBase,
		body:    &payload{like: map[string]any{}, required: true},
		replies: ok(client.Imported{}),
	}}
}

func (s *server) importNocoBase(c *call) error {
	export, err := c.readBody(nocobase.MaxFileSize)
	if err != nil {
		return err
	}
	imported, err := nocobase.Import(export, s.engine)
	if err != nil {
		return err
	}
	file, err := imported.Workflow.JSON()
	if err != nil {
		return err
	}
	c.note("workflow", imported.Workflow.Key)
	workflow, _, err := s.engine.Publish(c.r.Context(), file)
	if err == nil && imported.Disabled {
		workflow, err = s.engine.SetEnabled(c.r.Context(), workflow.Key, false)
	}
	if err != nil {
		return err
	}
	reply := client.Imported{Key: workflow.Key, Version: workflow.Version, Enabled: workflow.Enabled}
	for _, warning := range imported.Warnings {
		reply.Warnings = append(reply.Warnings, client.ImportWarning(warning))
	}
	return c.sendJSON(http.StatusOK, &reply)
}
