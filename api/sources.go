package api

import (
	"net/http"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func (s *server) sourceRoutes() []route {
	return []route{{
		id: "listSources", summary: "List data sources by name, without their addresses",
		method: http.MethodGet, path: "/v1/sources", role: access.Editor, handle: s.listSources,
		query: paged(), replies: ok(client.List[client.Source]{}),
	}, {
		id: "getSource", summary: "Read a data source, without its address",
		method: http.MethodGet, path: "/v1/sources/{name}", role: access.Editor, handle: s.getSource,
		replies: ok(client.Source{}),
	}, {
		id: "setSource", summary: "Connect to a database, and store its address as a data source",
		method: http.MethodPut, path: "/v1/sources/{name}", handle: s.setSource,
		body: &payload{like: client.SetSourceRequest{}, required: true}, replies: ok(client.Source{}),
	}, {
		id: "deleteSource", summary: "Remove a data source",
		method: http.MethodDelete, path: "/v1/sources/{name}", handle: s.deleteSource,
		replies: []reply{{http.StatusNoContent, "It is removed.", nil}},
	}, {
		id: "listTables", summary: "List a data source's tables and views by name",
		method: http.MethodGet, path: "/v1/sources/{name}/tables", role: access.Editor, handle: s.listTables,
		query: paged(), replies: ok(client.List[client.Table]{}),
	}, {
		id: "getTable", summary: "Read a table's columns",
		method: http.MethodGet, path: "/v1/sources/{name}/tables/{table}", role: access.Editor, handle: s.getTable,
		replies: ok(client.Table{}),
	}}
}

func (s *server) listSources(c *call) error {
	rows, err := s.engine.Sources(c.r.Context())
	if err != nil {
		return err
	}
	return sendByName(c, rows, func(source engine.Source) string { return source.Name }, sourceOf)
}

func (s *server) getSource(c *call) error {
	source, err := s.engine.Source(c.r.Context(), c.param("name"))
	if err != nil {
		return err
	}
	return c.sendJSON(http.StatusOK, sourceOf(source))
}

func (s *server) setSource(c *call) error {
	const mend = `send {"url": "postgres://user:password@host/database"}`
	body, err := c.readFields(mend, "url")
	if err != nil {
		return err
	}
	if _, given := body.values["url"]; !given {
		body.fail("url", "is required", mend)
	}
	url := field[string](&body, "url", "text")
	if err := body.err(); err != nil {
		return err
	}
	source, err := s.engine.SetSource(c.r.Context(), c.param("name"), url)
	if err != nil {
		return err
	}
	return c.sendJSON(http.StatusOK, sourceOf(source))
}

func (s *server) deleteSource(c *call) error {
	return c.sendNothing(s.engine.DeleteSource(c.r.Context(), c.param("name")))
}

func (s *server) listTables(c *call) error {
	names, err := s.engine.Tables(c.r.Context(), c.param("name"))
	if err != nil {
		return err
	}
	return sendByName(c, names, func(name string) string { return name }, func(name string) client.Table { return client.Table{Name: name} })
}

func (s *server) getTable(c *call) error {
	table, err := s.engine.Table(c.r.Context(), c.param("name"), c.param("table"))
	if err != nil {
		return err
	}
	shown := client.Table{Name: table.Name}
	for _, column := range table.Columns {
		name, array := column.Type()
		shown.Columns = append(shown.Columns, client.Column{Name: column.Name, Type: name, Array: array, Key: column.Key})
	}
	return c.sendJSON(http.StatusOK, shown)
}

func sourceOf(source engine.Source) client.Source { return client.Source(source) }
