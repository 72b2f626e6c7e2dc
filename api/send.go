package api

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// replyPiece is how much of a large reply a caller must take within the body timeout.
const replyPiece = 1 << 20

// Header values that all replies share, to save making them each time.
var (
	typeJSON = []string{mediaJSON}
	noStore  = []string{"no-store"}
	noSniff  = []string{"nosniff"}
)

// A message may quote any bytes, and users' values were checked on their way in.
var replyOptions = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

func (c *call) sendJSON(status int, value any) error {
	data, err := json.Marshal(value, c.encoding())
	if err != nil {
		return fmt.Errorf("encoding the reply: %w", err)
	}
	c.send(status, typeJSON, append(data, '\n'))
	return nil
}

func (c *call) send(status int, contentType []string, body []byte) {
	header := c.w.Header()
	header["Content-Type"], header["Cache-Control"], header["X-Content-Type-Options"] = contentType, noStore, noSniff
	c.w.WriteHeader(status)
	if len(body) <= smallBodySize {
		_, _ = c.w.Write(body) // fails only when the caller has gone
		return
	}
	// A caller who stops reading would hold the reply, and their share of the body budget, for ever.
	for piece := range slices.Chunk(body, replyPiece) {
		c.limitNextWrite()
		if _, err := c.w.Write(piece); err != nil {
			return
		}
	}
}

// limitNextWrite gives the caller the body timeout to take what is written next.
func (c *call) limitNextWrite() {
	_ = http.NewResponseController(c.w).SetWriteDeadline(time.Now().Add(c.bodyTimeout)) // a writer with no connection has none to set
}

// sendNothing replies with no body, unless there is an error.
func (c *call) sendNothing(err error) error {
	if err == nil {
		c.w.WriteHeader(http.StatusNoContent)
	}
	return err
}

func createdOrOK(created bool) int {
	if created {
		return http.StatusCreated
	}
	return http.StatusOK
}
