package request

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

// Prepare renders the config as it is written, with each placeholder standing
// for its value, to find on save what would fail in every execution.
func (r *request) Prepare(site instructions.Site) error {
	config, err := variables.Decode(site.Node.Config)
	if err != nil {
		return fmt.Errorf("reading the config: %w", err)
	}
	written, _ := config.(map[string]any)
	var problems nodes.Problems
	report := func(field string, err error) {
		problems = append(problems, instructions.ProblemsOf(err).Under(instructions.ConfigPath.Field(field))...)
	}

	// A field left blank is as good as absent.
	if written["method"] == nil {
		r.Method = instructions.Template{}
	}
	if written["body"] == nil {
		r.Body = instructions.Template{}
	}
	if method, constant := r.Method.Constant(); constant {
		_, err := r.renderMethod(method)
		report("method", err)
	}
	if !isPlaceholder(written["query"]) {
		_, err := encodePairs(written["query"])
		report("query", err)
	}
	contentType, known, err := r.prepareHeaders(written["headers"])
	report("headers", err)
	report("body", r.prepareBody(written["body"], contentType, known))
	report("maxResponseSize", r.prepareSizeLimit(written["maxResponseSize"]))
	return problems.Err()
}

// prepareHeaders gives the content type, and whether that is the same in every execution.
func (r *request) prepareHeaders(written any) (contentType string, known bool, _ error) {
	if isPlaceholder(written) {
		return "", false, nil
	}
	fields, err := fieldsOf(written)
	if err != nil {
		return "", false, err
	}
	known = true
	for name, value := range fields {
		r.writesHost = r.writesHost || strings.EqualFold(name, "Host")
		if varies(name) {
			known = false
			delete(fields, name)
		} else if varies(value) {
			known = known && !strings.EqualFold(name, "Content-Type")
			fields[name] = nil
		}
	}
	headers, err := r.renderHeaders(fields)
	return contentTypeOf(headers), known && err == nil, err
}

func (r *request) prepareBody(written any, contentType string, known bool) error {
	body, constant := r.Body.Constant()
	if !constant {
		if isPlaceholder(written) {
			return nil
		}
		body = written
		r.pattern, _ = written.(string)
	}
	if !known && r.BodyType == "" {
		return nil // Run checks it, once the content type is known
	}
	if language := variables.MarkupOf(r.writtenAs(contentType)); language != "" && known {
		if err := r.Body.CheckMarkup(language); err != nil {
			return err
		}
	}
	kind := r.bodyKind(contentType)
	if text, _ := body.(string); kind == "" && contentType == "" && constant && handWrittenJSON.MatchString(text) {
		// Say what is wrong with it, rather than send it as text.
		_, err := renderJSON(text, "")
		return err
	}
	if !constant && (kind == asBase64 || kind == asMultipart) {
		return nil // a placeholder cannot stand for base64
	}
	_, err := r.renderBody(body, contentType)
	return err
}

func (r *request) prepareSizeLimit(written any) error {
	if written == nil {
		return nil
	}
	size, err := humanize.ParseBytes(variables.Text(written))
	if err != nil || size == 0 || size > variables.MaxSize {
		return fmt.Errorf("want a size such as 500KB, up to %dMiB, got %.40q", variables.MaxSize>>20, variables.Text(written))
	}
	r.sizeLimit = int64(size)
	return nil
}

// varies reports whether a value, as written, has placeholders.
func varies(written any) bool {
	template, err := variables.CompileTemplate(written)
	if err != nil {
		return true
	}
	_, constant := template.Constant()
	return !constant
}

// isPlaceholder reports whether a value, as written, is one placeholder and nothing else.
func isPlaceholder(written any) bool {
	text, _ := written.(string)
	for _, marks := range [][2]string{{"<<", ">>"}, {"{{", "}}"}} {
		if inside, ok := strings.CutPrefix(strings.TrimSpace(text), marks[0]); ok {
			_, after, closed := strings.Cut(inside, marks[1])
			return closed && after == "" && varies(text)
		}
	}
	return false
}
