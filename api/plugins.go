package api

import (
	"net/http"

	"github.com/trellis-workflow/trellis/plugins"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func (s *server) pluginRoutes() []route {
	return []route{{
		id: "listPlugins", summary: "Show the health of this server's plugins",
		method: http.MethodGet, path: "/v1/plugins", handle: s.listPlugins,
		query: paged(), replies: ok(client.List[client.Plugin]{}),
	}}
}

func (s *server) listPlugins(c *call) error {
	return sendByName(c, s.engine.Plugins(), func(h plugins.Health) string { return h.Name }, pluginOf)
}

func pluginOf(h plugins.Health) client.Plugin {
	return client.Plugin{
		Name: h.Name, Status: string(h.Status), Since: h.Since.UTC(), Types: h.Types, Error: h.Error,
		Crashes: h.Crashes, LastCrash: h.LastCrash, PID: h.PID, Verified: h.Verified,
	}
}
