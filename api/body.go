package api

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"
)

const (
	maxBodySize = 16 << 20
	// smallBodySize is the most memory that is set aside on a caller's word alone.
	smallBodySize = 64 << 10
)

// readBody reads a body of up to limit bytes.
func (c *call) readBody(limit int64) (data []byte, err error) {
	if encoding := c.r.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		return nil, refuse(http.StatusUnsupportedMediaType, "the body has a Content-Encoding; send it uncompressed")
	}
	switch size := c.r.ContentLength; {
	case size == 0:
		return nil, nil
	case size > limit:
		return nil, tooLarge(limit)
	case size > 0 && size <= smallBodySize:
		data = make([]byte, size)
		_, err = io.ReadFull(c.r.Body, data)
	default:
		data, err = io.ReadAll(http.MaxBytesReader(c.w, c.r.Body, limit))
	}
	if err == nil {
		c.setReadDeadline(time.Time{}) // or it could cut a long wait short
		return data, nil
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, tooLarge(limit)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return nil, refuse(http.StatusRequestTimeout, "the body took too long to arrive; send it again")
	}
	return nil, refuse(http.StatusBadRequest, "the body was cut off; send it again")
}

func tooLarge(limit int64) error {
	return refuse(http.StatusRequestEntityTooLarge,
		fmt.Sprintf("the body is larger than the limit of %d MiB; pass large data by its address", limit>>20))
}

func (c *call) setReadDeadline(deadline time.Time) {
	_ = http.NewResponseController(c.w).SetReadDeadline(deadline) // a writer with no connection has none to set
}
