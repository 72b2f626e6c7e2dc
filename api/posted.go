package api

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/trellis-workflow/trellis/variables"
)

const (
	mediaJSON      = "application/json"
	mediaYAML      = "application/yaml"
	mediaForm      = "application/x-www-form-urlencoded"
	mediaMultipart = "multipart/form-data"
	mediaText      = "text/plain"
	mediaHTML      = "text/html"
)

// maxFormFields is the limit that url.ParseQuery has, for multipart forms too.
const maxFormFields = 10_000

// parsePosted gives the value of a body from a sender that we do not control:
// JSON, a form's fields, text, or nil if it is empty.
func parsePosted(contentType string, data []byte) (any, error) {
	return parseBody(contentType, data, false)
}

// parseUpload is parsePosted that also takes files: in a form, or as the whole body.
func parseUpload(contentType string, data []byte) (any, error) {
	return parseBody(contentType, data, true)
}

func parseBody(contentType string, data []byte, files bool) (any, error) {
	content := bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\uFEFF")))
	structured := len(content) > 0 && (content[0] == '{' || content[0] == '[')
	switch media := mediaType(contentType); {
	case media == mediaForm && len(content) == 0:
		return map[string]any{}, nil
	case len(content) == 0:
		return nil, nil
	// curl -d labels JSON as a form, and a real form would have escaped the bracket.
	case media == mediaJSON, strings.HasSuffix(media, "+json"), media == mediaForm && structured:
		return decodeJSON(data)
	case files && media != mediaMultipart && !utf8.Valid(data):
		return fileOf("body", contentType, data), nil
	case media == mediaForm && bytes.ContainsRune(content, '='):
		return parseForm(string(content))
	case media == mediaMultipart:
		return parseMultipart(contentType, data, files)
	case !utf8.Valid(data):
		return nil, refuse(http.StatusBadRequest, "the body is not UTF-8 text; send other bytes as base64")
	case structured:
		if value, err := variables.Decode(data); err == nil {
			return value, nil
		}
	}
	return string(data), nil
}

func mediaType(contentType string) string {
	media, _, _ := strings.Cut(contentType, ";")
	return strings.ToLower(strings.TrimSpace(media))
}

func parseForm(encoded string) (map[string]any, error) {
	values, err := url.ParseQuery(encoded)
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "the fields are not URL-encoded, or there are over 10000; write % as %25 and ; as %3B")
	}
	return formFields(values)
}

func parseMultipart(contentType string, data []byte, files bool) (map[string]any, error) {
	broken := refuse(http.StatusBadRequest, "the multipart body is cut off, or does not use the boundary in its Content-Type")
	_, params, err := mime.ParseMediaType(contentType)
	// The reader reports some cuts as the end.
	if err != nil || !bytes.Contains(data, []byte("--"+params["boundary"]+"--")) {
		return nil, broken
	}
	parts, values := multipart.NewReader(bytes.NewReader(data), params["boundary"]), url.Values{}
	uploads := map[string][]any{}
	for range maxFormFields + 1 {
		part, err := parts.NextPart()
		switch {
		case errors.Is(err, io.EOF):
			return withUploads(values, uploads)
		case err != nil:
			return nil, broken
		case part.FileName() != "" && !files:
			return nil, refuse(http.StatusUnsupportedMediaType, "the form holds a file; send its address, or its content as a field")
		}
		text, err := io.ReadAll(part)
		if err != nil {
			return nil, broken
		}
		if name := part.FormName(); part.FileName() != "" || files && !utf8.Valid(text) {
			name = strings.ToValidUTF8(name, "\uFFFD")
			uploads[name] = append(uploads[name], fileOf(cmp.Or(part.FileName(), name), part.Header.Get("Content-Type"), text))
		} else {
			values.Add(name, string(text))
		}
	}
	return nil, refuse(http.StatusBadRequest, "the form has over 10000 fields; send it as JSON")
}

// fileOf gives a file in the form in which a request node takes one.
func fileOf(name, contentType string, content []byte) map[string]any {
	return map[string]any{
		"filename":    strings.ToValidUTF8(name, "\uFFFD"),
		"contentType": strings.ToValidUTF8(cmp.Or(contentType, "application/octet-stream"), "\uFFFD"),
		"base64":      base64.StdEncoding.EncodeToString(content),
	}
}

// withUploads is formFields for a form that may hold files too.
func withUploads(values url.Values, uploads map[string][]any) (map[string]any, error) {
	object, err := formFields(values)
	if err != nil {
		return nil, err
	}
	for name, list := range uploads {
		for _, text := range values[name] {
			list = append(list, text)
		}
		if object[name] = list; len(list) == 1 {
			object[name] = list[0]
		}
	}
	return object, nil
}

// formFields gives each field as text, or as a list if it is repeated.
func formFields(values url.Values) (map[string]any, error) {
	object := make(map[string]any, len(values))
	for name, texts := range values {
		list := make([]any, len(texts))
		for i, text := range texts {
			if !utf8.ValidString(name) || !utf8.ValidString(text) {
				return nil, refuse(http.StatusBadRequest, "a field is not UTF-8 text; send the form in that encoding")
			}
			list[i] = text
		}
		if object[name] = list; len(list) == 1 {
			object[name] = list[0]
		}
	}
	return object, nil
}
