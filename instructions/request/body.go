package request

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/trellis-workflow/trellis/variables"
)

const (
	typeJSON   = "application/json"
	typeForm   = "application/x-www-form-urlencoded"
	typeText   = "text/plain; charset=utf-8"
	typeBinary = "application/octet-stream"
)

// handWrittenJSON matches the start of text that was meant as a JSON object or
// list, valid or not, and not that of "[urgent] call back".
var handWrittenJSON = regexp.MustCompile(`^\s*(\{\s*(["']|\w+\s*:)|\[\s*(["'\[]|\{[^{]))`)

// handWrittenMarkup matches text that begins with a tag and has an end tag or an empty one.
var handWrittenMarkup = regexp.MustCompile(`(?s)^\s*<[?!\pL].*(</|/>)`)

var (
	errJSONPattern = errors.New(`a value put into JSON text could break or alter it; write the body as a structure, ` +
		`without quotes or | around it, such as body: {"comment": "<<input.comment>>"}`)
	errFormPattern = errors.New(`a value put into a form's text could break or alter it; write the body as a structure, ` +
		`such as body: {"comment": "<<input.comment>>"}`)
)

// payload is a body as it is stored: still readable, and with nothing left to chance.
type payload struct {
	// value is nil if there is no body.
	value any
	// kind tells encodeBody how value becomes bytes.
	kind        string
	contentType string
}

// bodyKind gives the body's type, or "" if that is left to its value.
func (r *request) bodyKind(contentType string) string {
	switch media := mediaType(contentType); {
	case r.BodyType != "":
		return string(r.BodyType)
	case isJSON(media):
		return asJSON
	case media == typeForm:
		return asForm
	case media == "multipart/form-data":
		return asMultipart
	}
	return ""
}

// writtenAs gives the media type that the body's text is written in. Text with tags
// around it is markup to its receiver, although no header says so.
func (r *request) writtenAs(contentType string) string {
	if contentType == "" && r.BodyType == "" && handWrittenMarkup.MatchString(r.pattern) {
		return "text/xml"
	}
	return mediaType(contentType)
}

func (r *request) fillBody(scope variables.Scope, contentType string) (payload, error) {
	value, err := r.Body.EvalBody(scope, r.writtenAs(contentType))
	if err != nil {
		return payload{}, err
	}
	return r.renderBody(value, contentType)
}

func (r *request) renderBody(value any, contentType string) (payload, error) {
	if value == nil {
		return payload{}, nil
	}
	kind := r.bodyKind(contentType)
	if err := r.checkPattern(kind, mediaType(contentType)); err != nil {
		return payload{}, err
	}
	text, isText := value.(string)
	switch {
	case kind == asMultipart:
		return renderMultipart(value, contentType)
	case kind == asBase64:
		_, err := decodeBase64(value)
		return payload{value, asBase64, cmp.Or(contentType, typeBinary)}, err
	case kind == asForm:
		var err error
		if !isText {
			text, err = encodePairs(value)
		}
		return payload{text, asText, cmp.Or(contentType, typeForm)}, err
	case kind == asText:
		return payload{variables.Text(value), asText, cmp.Or(contentType, typeText)}, nil
	case kind == asJSON:
		return renderJSON(value, contentType)
	case !isText && isXML(mediaType(contentType)):
		return payload{}, fmt.Errorf("an XML body must be text, but is %s", variables.Kind(value))
	case !isText:
		return renderJSON(value, contentType)
	case contentType == "" && r.pattern == "" && opensJSON(text) && checkJSON(text) == nil:
		return payload{text, asText, typeJSON}, nil
	}
	return payload{text, asText, cmp.Or(contentType, typeText)}, nil
}

// checkPattern refuses text with placeholders inside it where the receiver would
// read the data as syntax.
func (r *request) checkPattern(kind, media string) error {
	switch {
	case r.pattern == "":
	case kind == asForm || media == typeForm:
		return errFormPattern
	case kind == asJSON || strings.Contains(media, "json"), kind == "" && handWrittenJSON.MatchString(r.pattern):
		return errJSONPattern
	}
	return nil
}

// renderJSON sends text that is JSON already as it is, rather than wrapped as a string.
func renderJSON(value any, contentType string) (payload, error) {
	body := payload{value, asJSON, cmp.Or(contentType, typeJSON)}
	if text, isText := value.(string); isText {
		if err := checkJSON(text); err == nil {
			body.kind = asText
		} else if handWrittenJSON.MatchString(text) {
			return payload{}, fmt.Errorf("%w; write the body as a structure, or set bodyType to text to send it as it is", err)
		}
	}
	return body, nil
}

func opensJSON(text string) bool {
	text = strings.TrimLeft(text, " \t\r\n\uFEFF")
	return strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")
}

func checkJSON(text string) error {
	_, err := variables.Decode([]byte(text))
	return err
}

func decodeBase64(value any) ([]byte, error) {
	text, isText := value.(string)
	if !isText {
		return nil, fmt.Errorf("want base64 text, got %s", variables.Kind(value))
	}
	return base64.StdEncoding.DecodeString(text)
}

// encodeBody gives the bytes of a stored payload, the same each time.
func encodeBody(body payload) ([]byte, error) {
	switch body.kind {
	case asJSON:
		return variables.Encode(body.value)
	case asBase64:
		return decodeBase64(body.value)
	case asMultipart:
		return encodeMultipart(body)
	}
	return []byte(variables.Text(body.value)), nil
}
