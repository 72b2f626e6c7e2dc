package api

import (
	"net/http"

	"github.com/trellis-workflow/trellis/engine"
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
	var workflow engine.Workflow
	imported, err := nocobase.Submit(export, func(file []byte, disabled bool) (err error) {
		publish := s.engine.Publish
		if disabled {
			publish = s.engine.PublishDisabled
		}
		workflow, _, err = publish(c.r.Context(), file)
		return err
	})
	if err != nil {
		return err
	}
	c.note("workflow", workflow.Key)
	reply := client.Imported{Key: workflow.Key, Version: workflow.Version, Enabled: workflow.Enabled}
	for _, warning := range imported.Warnings {
		reply.Warnings = append(reply.Warnings, client.ImportWarning(warning))
	}
	return c.sendJSON(http.StatusOK, &reply)
}
