package instructions

import (
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/trellis-workflow/trellis/variables"
)

// File is a file as workflows pass it on: {filename, content} for text or
// {filename, base64} for bytes, with an optional contentType.
type File struct {
	Name, ContentType string
	Content           []byte
	// IsText says that Content is UTF-8.
	IsText bool
}

// FileOf reads a file from a JSON value. Its name and type are fit for a header.
func FileOf(value any) (file File, err error) {
	object, ok := value.(map[string]any)
	if !ok {
		return file, fmt.Errorf("want a file, as {filename, content} or {filename, base64}, got %s", variables.Kind(value))
	}
	for key := range object {
		if !slices.Contains([]string{"filename", "contentType", "content", "base64"}, key) {
			return file, fmt.Errorf("unknown field %.60q; a file has filename, content or base64, and contentType", key)
		}
	}
	if object["filename"] == nil || object["filename"] == "" {
		return file, errors.New("the filename is missing")
	}
	file.Name = variables.Text(object["filename"])
	file.ContentType, _ = object["contentType"].(string)
	if strings.ContainsFunc(file.Name+file.ContentType, unicode.IsControl) {
		return file, errors.New("the filename or contentType holds a line break or another control character")
	}
	content, encoded := object["content"], object["base64"]
	switch text, isText := encoded.(string); {
	case (content == nil) == (encoded == nil):
		err = errors.New("it needs either content (text) or base64")
	case content != nil:
		file.Content, file.IsText = []byte(variables.Text(content)), true
	case !isText:
		err = fmt.Errorf("want base64 text, got %s", variables.Kind(encoded))
	default:
		file.Content, err = base64.StdEncoding.DecodeString(text)
	}
	return file, err
}
