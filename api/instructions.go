package api

import (
	"net/http"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func (s *server) instructionRoutes() []route {
	return []route{{
		id: "listInstructions", summary: "Describe the node types",
		method: http.MethodGet, path: "/v1/instructions", role: access.Viewer, handle: s.listInstructions,
		query: paged(), replies: ok(client.List[client.Instruction]{}),
	}}
}

// listInstructions sends the descriptions as they are. The client has a type of
// the same shape, so that it need not import what runs expressions.
func (s *server) listInstructions(c *call) error {
	return sendByName(c, s.engine.Instructions(),
		func(d instructions.Description) string { return d.Type },
		func(d instructions.Description) instructions.Description { return d })
}
