package api

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/trellis-workflow/trellis/engine"
)

const (
	maxBodySize = 16 << 20
	// smallBodySize is the most memory that is set aside on a caller's word alone.
	smallBodySize = 64 << 10
)

// checkBody refuses a body that its headers show cannot be read.
func (c *call) checkBody(limit int64) error {
	if encoding := c.r.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		return refuse(http.StatusUnsupportedMediaType, "the body has a Content-Encoding; send it uncompressed")
	}
	if c.r.ContentLength > limit {
		return tooLarge(limit)
	}
	return nil
}

// readBody reads a body of up to limit bytes.
func (c *call) readBody(limit int64) (data []byte, err error) {
	if err := c.checkBody(limit); err != nil {
		return nil, err
	}
	switch size := c.r.ContentLength; {
	case size == 0:
		return nil, nil
	case size > 0 && size <= smallBodySize:
		if err := c.share.take(size); err != nil {
			return nil, err
		}
		data = make([]byte, size)
		_, err = io.ReadFull(c.r.Body, data)
	case size > 0 && !c.share.fits(size):
		return nil, engine.ErrOverloaded
	default:
		data, err = io.ReadAll(meteredBody{http.MaxBytesReader(c.w, c.r.Body, limit), &c.share})
	}
	if err == nil {
		c.setReadDeadline(time.Time{}) // or it could cut a long wait short
		return data, nil
	}
	return nil, bodyProblem(err, limit)
}

// discardBody is readBody that keeps nothing.
func (c *call) discardBody(limit int64) error {
	if _, err := io.Copy(io.Discard, http.MaxBytesReader(c.w, c.r.Body, limit)); err != nil {
		return bodyProblem(err, limit)
	}
	return nil
}

func bodyProblem(err error, limit int64) error {
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return tooLarge(limit)
	}
	if errors.Is(err, engine.ErrOverloaded) {
		return err
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return refuse(http.StatusRequestTimeout, "the body took too long to arrive; send it again")
	}
	return refuse(http.StatusBadRequest, "the body was cut off; send it again")
}

func tooLarge(limit int64) error {
	return refuse(http.StatusRequestEntityTooLarge,
		fmt.Sprintf("the body is larger than the limit of %d MiB; pass large data by its address", limit>>20))
}

func (c *call) setReadDeadline(deadline time.Time) {
	_ = http.NewResponseController(c.w).SetReadDeadline(deadline) // a writer with no connection has none to set
}
