package api

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/sdk/client"
)

// keepAlive is the longest that a stream stays silent, so that proxies leave it open.
const keepAlive = 15 * time.Second

func (s *server) noticeRoutes() []route {
	query := paged(parameter{"wait", "If there is nothing new, how long to wait for something, such as 30s. At most 10m.", ""})
	const orEvents = "; with Accept: text/event-stream, as server-sent events"
	return []route{{
		id: "readConversation", summary: "Read what executions have told a conversation" + orEvents,
		method: http.MethodGet, path: "/v1/conversations/{conversation}/notices", role: access.Viewer, checksScope: true,
		query: query, replies: ok(client.NoticePage{}),
		handle: func(c *call) error {
			return s.readNotices(c, engine.NoticeQuery{Conversation: c.param("conversation"), Workflows: c.caller.Token.Workflows})
		},
	}, {
		id: "readNotices", summary: "Read what an execution has told its starter" + orEvents,
		method: http.MethodGet, path: "/v1/executions/{id}/notices", role: access.Viewer,
		query: query, replies: ok(client.NoticePage{}),
		handle: func(c *call) error { return s.readNotices(c, engine.NoticeQuery{Execution: c.param("id")}) },
	}}
}

// noticePage is a client.NoticePage whose items are written as they were stored.
type noticePage struct {
	Items []jsontext.Value `json:"items"`
	Next  client.Cursor    `json:"next"`
	Ended bool             `json:"ended,omitzero"`
}

func noticePageOf(page engine.NoticePage, after engine.NoticePlace) *noticePage {
	shown := &noticePage{Items: make([]jsontext.Value, len(page.Notices)), Ended: page.Ended}
	for i, notice := range page.Notices {
		shown.Items[i], after = notice.Body, notice.Place
	}
	shown.Next = noticeCursor(after)
	return shown
}

const noticePlaceFormat = "%d.%d"

func noticeCursor(place engine.NoticePlace) client.Cursor {
	return cursorAt(fmt.Sprintf(noticePlaceFormat, place.Tick, place.Ordinal))
}

// noticePage reads what paged declares, for a stream.
func (q *query) noticePage() (limit int, after engine.NoticePlace) {
	limit, place := q.page(defaultLimit)
	if _, err := fmt.Sscanf(place+"\n", noticePlaceFormat+"\n", &after.Tick, &after.Ordinal); err != nil && place != "" {
		q.refuseCursor()
	}
	return limit, after
}

func (s *server) readNotices(c *call, query engine.NoticeQuery) error {
	// A browser reconnects to the same URL, so the header is the later of the two.
	if last := c.r.Header.Get("Last-Event-ID"); last != "" {
		c.query.values = c.r.URL.Query()
		c.query.values.Set("cursor", last)
	}
	query.Limit, query.After = c.query.noticePage()
	query.Wait = c.query.wait()
	if err := c.query.err(); err != nil {
		return err
	}
	if strings.Contains(c.r.Header.Get("Accept"), mediaEvents) {
		return s.streamNotices(c, query)
	}
	page, err := s.engine.Notices(c.r.Context(), query)
	if err != nil {
		return err
	}
	return c.sendJSON(http.StatusOK, noticePageOf(page, query.After))
}

func (s *server) streamNotices(c *call, query engine.NoticeQuery) error {
	ctx, cancel := context.WithTimeout(c.r.Context(), streamLife)
	defer cancel()
	query.Wait = 0
	page, err := s.engine.Notices(ctx, query)
	if err != nil {
		return err
	}
	if page.Ended && len(page.Notices) == 0 {
		c.w.WriteHeader(http.StatusNoContent) // which tells a browser not to reconnect
		return nil
	}
	c.send(http.StatusOK, []string{mediaEvents}, []byte("retry: 500\n\n"))
	control := http.NewResponseController(c.w)
	_ = control.SetWriteDeadline(time.Now().Add(streamLife + keepAlive)) // against a reader that has stopped reading
	defer func() { _ = control.SetWriteDeadline(time.Time{}) }()
	for err == nil && ctx.Err() == nil && c.r.Method != http.MethodHead {
		for _, notice := range page.Notices {
			fmt.Fprintf(c.w, "id: %s\ndata: %s\n\n", noticeCursor(notice.Place), notice.Body)
			query.After = notice.Place
		}
		if len(page.Notices) == 0 {
			fmt.Fprint(c.w, ":\n\n")
		}
		if control.Flush() != nil || page.Ended {
			break
		}
		query.Wait = keepAlive
		page, err = s.engine.Notices(ctx, query)
	}
	return nil // after any error the reader reconnects, and is told then
}
