package request

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"mime"
	"mime/multipart"
	"net/textproto"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/variables"
)

// part is one field or file of a multipart body.
type part struct {
	name    string
	content []byte
	// A plain field has neither of these.
	filename, contentType string
}

// renderMultipart checks the fields, and chooses the boundary that every attempt uses.
func renderMultipart(value any, contentType string) (payload, error) {
	if _, err := partsOf(value); err != nil {
		return payload{}, err
	}
	media, params, err := mime.ParseMediaType(contentType)
	if err != nil || !strings.HasPrefix(media, "multipart/") {
		media, params = "multipart/form-data", map[string]string{}
	}
	// Always random, even if the author gave one, so that data cannot hold it.
	params["boundary"] = rand.Text()
	return payload{value, asMultipart, mime.FormatMediaType(media, params)}, nil
}

// partsOf lists the parts by name, with files last, as object stores require.
func partsOf(value any) ([]part, error) {
	fields, err := fieldsOf(value)
	if err != nil {
		return nil, err
	}
	var plain, files []part
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if !httpguts.ValidHeaderFieldValue(name) {
			return nil, fmt.Errorf("the field name %.60q holds a control character", name)
		}
		for item := range repeats(fields[name]) {
			object, _ := item.(map[string]any)
			if _, isFile := object["filename"]; !isFile {
				plain = append(plain, part{name: name, content: []byte(variables.Text(item))})
				continue
			}
			file, err := fileOf(name, object)
			if err != nil {
				return nil, fmt.Errorf("the file in %.60q: %w", name, err)
			}
			files = append(files, file)
		}
	}
	return append(plain, files...), nil
}

func fileOf(name string, object map[string]any) (part, error) {
	file, err := instructions.FileOf(object)
	otherwise := typeBinary
	if file.IsText {
		otherwise = typeText
	}
	return part{name, file.Content, file.Name, cmp.Or(file.ContentType, otherwise)}, err
}

func encodeMultipart(body payload) ([]byte, error) {
	parts, err := partsOf(body.value)
	if err != nil {
		return nil, err
	}
	var encoded bytes.Buffer
	writer := multipart.NewWriter(&encoded)
	_, params, _ := mime.ParseMediaType(body.contentType)
	if err := writer.SetBoundary(params["boundary"]); err != nil {
		return nil, err
	}
	for _, part := range parts {
		if err := part.write(writer); err != nil {
			return nil, err
		}
	}
	err = writer.Close()
	return encoded.Bytes(), err
}

func (p part) write(writer *multipart.Writer) error {
	if p.filename == "" {
		return writer.WriteField(p.name, string(p.content))
	}
	file, err := writer.CreatePart(textproto.MIMEHeader{
		"Content-Disposition": {multipart.FileContentDisposition(p.name, p.filename)},
		"Content-Type":        {p.contentType},
	})
	if err == nil {
		_, err = file.Write(p.content)
	}
	return err
}
