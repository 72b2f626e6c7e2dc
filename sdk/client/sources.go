package client

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// Source is a database of the user's own, which workflows reach by its name. Its address is never given back.
type Source struct {
	Name      string    `json:"name"`
	Kind      string    `json:"kind" enum:"postgres,mysql,sqlite"`
	UpdatedAt time.Time `json:"updatedAt"`
	Warning   string    `json:"warning,omitzero" doc:"What is unsafe about the account. Only the call that stores the source gives it."`
}

// SetSourceRequest is the body that stores a source.
type SetSourceRequest struct {
	URL string `json:"url" doc:"postgres://user:password@host/database, mysql://user:password@host/database or sqlite:///path/to/file."`
}

// Table is a table or a view in a source.
type Table struct {
	Name    string   `json:"name"`
	Columns []Column `json:"columns,omitempty" doc:"Left out in a list."`
}

// Column is a column of a table.
type Column struct {
	Name  string `json:"name"`
	Type  string `json:"type" enum:"text,integer,number,boolean,date,datetime,timestamp,json,bytes,other" doc:"A timestamp has a time zone, and a datetime has none."`
	Array bool   `json:"array,omitzero" doc:"It holds lists of the type."`
	Key   bool   `json:"key,omitzero" doc:"It is part of the primary key."`
}

// SetSource stores a source, once the server has connected to it.
func (c *Client) SetSource(ctx context.Context, name, address string) (Source, error) {
	return call[Source](ctx, c, http.MethodPut, sourcePath(name), nil, &SetSourceRequest{address})
}

// Source reads a source.
func (c *Client) Source(ctx context.Context, name string) (Source, error) {
	return call[Source](ctx, c, http.MethodGet, sourcePath(name), nil, nil)
}

// Sources lists all sources by name, on one page.
func (c *Client) Sources(ctx context.Context) (List[Source], error) {
	return call[List[Source]](ctx, c, http.MethodGet, "/v1/sources", nil, nil)
}

// DeleteSource removes a source. Its data stays as it is.
func (c *Client) DeleteSource(ctx context.Context, name string) error {
	_, err := call[struct{}](ctx, c, http.MethodDelete, sourcePath(name), nil, nil)
	return err
}

// Tables lists all of a source's tables by name, on one page.
func (c *Client) Tables(ctx context.Context, source string) (List[Table], error) {
	return call[List[Table]](ctx, c, http.MethodGet, sourcePath(source)+"/tables", nil, nil)
}

// Table reads a table's columns.
func (c *Client) Table(ctx context.Context, source, name string) (Table, error) {
	return call[Table](ctx, c, http.MethodGet, sourcePath(source)+"/tables/"+url.PathEscape(name), nil, nil)
}

func sourcePath(name string) string { return "/v1/sources/" + url.PathEscape(name) }
