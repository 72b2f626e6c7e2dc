package request

import (
	"fmt"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/trellis-workflow/trellis/variables"
)

const idempotencyKey = "Idempotency-Key"

// fieldsOf takes a value for an object, and null for an empty one.
func fieldsOf(value any) (map[string]any, error) {
	fields, ok := value.(map[string]any)
	if !ok && value != nil {
		return nil, fmt.Errorf("want values by name, such as {name: value}, got %s", variables.Kind(value))
	}
	return fields, nil
}

// repeats yields a value once, or each item of a list, and skips nulls.
func repeats(value any) iter.Seq[any] {
	return func(yield func(any) bool) {
		list, isList := value.([]any)
		if !isList {
			list = []any{value}
		}
		for _, item := range list {
			if item != nil && !yield(item) {
				return
			}
		}
	}
}

// encodePairs writes an object as a query or a form.
func encodePairs(value any) (string, error) {
	fields, err := fieldsOf(value)
	if len(fields) == 0 {
		return "", err
	}
	pairs := make(url.Values, len(fields))
	for name, field := range fields {
		for item := range repeats(field) {
			pairs.Add(name, variables.Text(item))
		}
	}
	return pairs.Encode(), nil
}

// renderHeaders gives the headers by their canonical names, each as text or a list of it.
func (r *request) renderHeaders(value any) (map[string]any, error) {
	fields, err := fieldsOf(value)
	if err != nil {
		return nil, err
	}
	headers := map[string]any{"User-Agent": "Trellis"}
	if len(fields) == 0 {
		return headers, nil
	}
	given := make(map[string]any, len(fields))
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if !httpguts.ValidHeaderFieldName(name) {
			return nil, fmt.Errorf("%.60q is not a valid header name", name)
		}
		canonical := http.CanonicalHeaderKey(name)
		if isHopHeader(canonical) || canonical == "Host" && !r.writesHost {
			continue
		}
		for item := range repeats(fields[name]) {
			text := strings.TrimSpace(variables.Text(item))
			if !httpguts.ValidHeaderFieldValue(text) {
				return nil, fmt.Errorf("the value of %s holds a line break or another control character", canonical)
			}
			switch earlier := given[canonical].(type) {
			case nil:
				given[canonical] = text
			case string:
				given[canonical] = []any{earlier, text}
			case []any:
				given[canonical] = append(earlier, text)
			}
		}
	}
	for _, single := range []string{"Content-Type", "Host", "User-Agent"} {
		if _, repeated := given[single].([]any); repeated {
			return nil, fmt.Errorf("%s may be given only once", single)
		}
	}
	maps.Copy(headers, given)
	return headers, nil
}

// isHopHeader reports whether a header describes the connection rather than the
// call. Such headers come along when others are pasted or passed on, and are
// the transport's to write: it decompresses a reply only if it asked for that.
func isHopHeader(canonical string) bool {
	switch canonical {
	case "Accept-Encoding", "Connection", "Content-Length", "Expect", "Keep-Alive",
		"Proxy-Connection", "Te", "Trailer", "Transfer-Encoding", "Upgrade":
		return true
	}
	return false
}

func contentTypeOf(headers map[string]any) string {
	contentType, _ := headers["Content-Type"].(string)
	return contentType
}

// mediaType gives a Content-Type without its parameters, in lower case.
func mediaType(contentType string) string {
	media, _, _ := strings.Cut(contentType, ";")
	return strings.ToLower(strings.TrimSpace(media))
}

func isJSON(media string) bool {
	return strings.HasSuffix(media, "/json") || strings.HasSuffix(media, "+json") || strings.HasPrefix(media, "application/x-amz-json-")
}

func isXML(media string) bool {
	return strings.HasSuffix(media, "/xml") || strings.HasSuffix(media, "+xml")
}
