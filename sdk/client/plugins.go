package client

import (
	"context"
	"net/http"
	"time"
)

// Plugin is how a plugin stands on the server that was asked.
type Plugin struct {
	Name      string    `json:"name" doc:"The name of its file."`
	Status    string    `json:"status" enum:"starting,running,restarting,broken,conflict"`
	Since     time.Time `json:"since" doc:"When it last started or failed."`
	Types     []string  `json:"types" doc:"The node types that it claims."`
	Error     string    `json:"error,omitzero" doc:"What is wrong now."`
	Crashes   int       `json:"crashes" doc:"How often it has crashed or hung since the server started."`
	LastCrash string    `json:"lastCrash,omitzero"`
	PID       int       `json:"pid,omitzero" doc:"Its process id, while it is running."`
	Verified  bool      `json:"verified" doc:"It is running, and its file matched a checksum."`
}

// Plugins lists all of the server's plugins, by name, on one page.
func (c *Client) Plugins(ctx context.Context) (List[Plugin], error) {
	return call[List[Plugin]](ctx, c, http.MethodGet, "/v1/plugins", nil, nil)
}
