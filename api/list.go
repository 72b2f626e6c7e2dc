package api

import (
	"cmp"
	"context"
	"encoding/base64"
	"math"
	"net/http"
	"slices"

	"github.com/trellis-workflow/trellis/sdk/client"
)

const defaultLimit = 100

// paged adds the parameters that every list takes.
func paged(filters ...parameter) []parameter {
	return append(filters,
		parameter{"limit", "The most items to give. A page holds at most 1000.", 0},
		parameter{"cursor", "The next of the page before.", ""},
	)
}

// page gives the page's size, and the place after which it begins.
func (q *query) page(usual int) (limit int, after string) {
	place, err := base64.RawURLEncoding.DecodeString(q.text("cursor"))
	if err != nil {
		q.refuseCursor()
		place = nil
	}
	return cmp.Or(min(q.count("limit"), client.MaxLimit), usual), string(place)
}

func (q *query) refuseCursor() {
	q.fail("cursor", "is not a cursor of this list", "pass the next of the page before, unchanged")
}

func cursorAt(place string) client.Cursor {
	return client.Cursor(base64.RawURLEncoding.EncodeToString([]byte(place)))
}

// sendPage replies with up to limit rows. A row beyond them shows that there is a next page.
func sendPage[Row, Item any](c *call, rows []Row, limit int, place func(Row) string, item func(Row) Item) error {
	var list client.List[Item]
	if len(rows) > limit {
		rows = rows[:limit]
		list.Next = cursorAt(place(rows[limit-1]))
	}
	list.Items = make([]Item, len(rows))
	for i, row := range rows {
		list.Items[i] = item(row)
	}
	return c.sendJSON(http.StatusOK, &list)
}

// sendByName replies with a list that is held in memory: all of it, unless a page is asked for.
func sendByName[Row, Item any](c *call, rows []Row, name func(Row) string, item func(Row) Item) error {
	limit, after := c.query.page(math.MaxInt)
	if err := c.query.err(); err != nil {
		return err
	}
	rows = slices.DeleteFunc(slices.Clone(rows), func(row Row) bool { return name(row) <= after })
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Compare(name(a), name(b)) })
	return sendPage(c, rows, limit, name, item)
}

// sendStored replies with a page of a list that takes no filters, and is read from after a place.
func sendStored[Row, Item any](c *call, read func(ctx context.Context, after string, limit int) ([]Row, error), place func(Row) string, item func(Row) Item) error {
	limit, after := c.query.page(defaultLimit)
	if err := c.query.err(); err != nil {
		return err
	}
	rows, err := read(c.r.Context(), after, limit+1)
	if err != nil {
		return err
	}
	return sendPage(c, rows, limit, place, item)
}
