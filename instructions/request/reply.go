package request

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/variables"
)

const maxRetryAfter = 24 * time.Hour

var errNotText = errors.New("it is not text")

// readBody reads a reply's body, which the transport has decompressed.
func readBody(resp *http.Response, limit int64) ([]byte, error) {
	if resp.Request.Method == http.MethodHead {
		return nil, nil
	}
	if resp.ContentLength <= limit {
		data, err := io.ReadAll(io.LimitReader(resp.Body, limit+1))
		if err != nil {
			return nil, fmt.Errorf("reading the reply (status %d): %w", resp.StatusCode, err)
		}
		if int64(len(data)) <= limit {
			return data, nil
		}
	}
	return nil, fmt.Errorf("the reply (status %d) is larger than %s; ask for less, or raise maxResponseSize (up to %dMiB)",
		resp.StatusCode, humanize.IBytes(uint64(limit)), variables.MaxSize>>20)
}

// judge turns a reply into the job's outcome. A failed job keeps the reply too.
func (r *request) judge(req *http.Request, resp *http.Response, data []byte) instructions.Outcome {
	result := map[string]any{"status": resp.StatusCode, "headers": replyHeaders(resp.Header)}
	notJSON := r.setBody(result, data, resp.Header.Get("Content-Type"), req.Header["Accept"])
	switch {
	case resp.StatusCode/100 != 2:
		status := strings.TrimSpace(strconv.Itoa(resp.StatusCode) + " " + http.StatusText(resp.StatusCode))
		return instructions.Fail("%s answered %s", describe(resp.Request), status).WithResult(result)
	case notJSON != nil:
		return instructions.Fail("%s answered %d, but not with the JSON that was expected: %v",
			describe(resp.Request), resp.StatusCode, notJSON).WithResult(result)
	}
	return instructions.Resolve(result)
}

// setBody always puts the body into the result. It gives an error if that should be JSON and is not.
func (r *request) setBody(result map[string]any, data []byte, contentType string, accept []string) error {
	if len(data) == 0 {
		result["body"] = nil
		return nil
	}
	media, auto := mediaType(contentType), r.ResponseType == asAuto
	wantJSON := r.ResponseType == asJSON || auto && (isJSON(media) || acceptsOnlyJSON(accept))
	text, isText := decodeText(data, contentType)
	if !isText || r.ResponseType == asBase64 {
		result["body"], result["bodyEncoding"] = base64.StdEncoding.EncodeToString(data), asBase64
		if wantJSON {
			return errNotText
		}
		return nil
	}
	// Services that do not label their JSON end up with one of these two.
	unlabelled := auto && (media == "" || media == "text/plain") && opensJSON(string(text[:min(len(text), 32)]))
	var err error
	if wantJSON || unlabelled {
		if result["body"], err = variables.Decode(text); err == nil {
			return nil
		}
	}
	result["body"] = string(text)
	if wantJSON {
		return err
	}
	return nil
}

func acceptsOnlyJSON(accept []string) bool {
	for choice := range strings.SplitSeq(strings.Join(accept, ","), ",") {
		if !isJSON(mediaType(choice)) {
			return false
		}
	}
	return true
}

// decodeText gives a body as UTF-8, unless that would lose some of its bytes.
func decodeText(data []byte, contentType string) (text []byte, ok bool) {
	charset := declaredCharset(contentType)
	if charset == "" {
		return data, utf8.Valid(data)
	}
	encoding, err := htmlindex.Get(charset)
	if err != nil || encoding == unicode.UTF8 {
		return data, utf8.Valid(data)
	}
	text, _, err = transform.Bytes(unicode.BOMOverride(encoding.NewDecoder()), data)
	// A decoder writes U+FFFD for what it cannot read.
	return text, err == nil && utf8.Valid(text) && !bytes.Contains(text, []byte("\uFFFD"))
}

// declaredCharset ignores the charset that some servers add to images and archives too.
func declaredCharset(contentType string) string {
	if !strings.Contains(contentType, ";") {
		return ""
	}
	media, params, _ := mime.ParseMediaType(contentType)
	if strings.HasPrefix(media, "text/") || isJSON(media) || isXML(media) || media == typeForm ||
		media == "application/javascript" || media == "application/csv" {
		return params["charset"]
	}
	return ""
}

// replyHeaders gives headers by lower-case name. Repeats are joined, except
// cookies, which may hold commas and are always a list.
func replyHeaders(header http.Header) map[string]any {
	headers := make(map[string]any, len(header))
	for name, values := range header {
		if name != "Set-Cookie" {
			headers[strings.ToLower(name)] = headerText(strings.Join(values, ", "))
			continue
		}
		cookies := make([]any, len(values))
		for i, value := range values {
			cookies[i] = headerText(value)
		}
		headers["set-cookie"] = cookies
	}
	return headers
}

// headerText reads a value that is not UTF-8 as Latin-1, HTTP's older charset,
// in which each byte is one character.
func headerText(value string) string {
	if !utf8.ValidString(value) {
		value, _ = charmap.ISO8859_1.NewDecoder().String(value)
	}
	return value
}

// retryAfter measures a date from the reply's own, so that the clocks need not agree.
func retryAfter(header http.Header, now time.Time) time.Duration {
	value := header.Get("Retry-After")
	if value == "" {
		return 0
	}
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	if sent, err := http.ParseTime(header.Get("Date")); err == nil {
		now = sent
	}
	return min(max(until.Sub(now), 0), maxRetryAfter)
}
