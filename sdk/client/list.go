package client

import (
	"net/url"
	"strconv"

	"github.com/go-json-experiment/json"
)

// MaxLimit is the most items on a page.
const MaxLimit = 1000

// List is one page of a list.
type List[T any] struct {
	Items []T    `json:"items"`
	Next  Cursor `json:"next" nullable:"true" doc:"The cursor of the next page, or null on the last."`
}

// Cursor is a place in a list. The empty one stands for its beginning in a
// [Page], and for its end in a [List].
type Cursor string

// MarshalJSON writes the empty cursor as null.
func (c Cursor) MarshalJSON() ([]byte, error) {
	if c == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(c))
}

// Page chooses a page of a list. The zero Page is the first, at the default size.
type Page struct {
	Limit  int
	Cursor Cursor
}

func (p Page) query() url.Values {
	query := url.Values{}
	if p.Limit != 0 {
		query.Set("limit", strconv.Itoa(p.Limit))
	}
	if p.Cursor != "" {
		query.Set("cursor", string(p.Cursor))
	}
	return query
}
