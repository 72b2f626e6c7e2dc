package secrets

import (
	"encoding/base64"
	"encoding/xml"
	"html"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-workflow/trellis/jobs"
)

// Placeholder stands where a secret was.
const Placeholder = "[secret]"

// MinLength is the length of the shortest secret, in bytes. A shorter one would
// be found in ordinary text, and so be given away by its masking.
const MinLength = 4

// TokenPrefix begins every credential that Trellis makes, so that it is masked
// without being listed.
const TokenPrefix = "trls_"

var tokenPattern = regexp.MustCompile(TokenPrefix + `[A-Za-z0-9_-]{20,}`)

// Masker finds secrets in text, in their encoded forms too. It does not change
// once made. The nil Masker knows only Trellis's own tokens.
type Masker struct {
	// forms holds what to look for by its first MinLength bytes, and starts has a
	// bit for the first two, so that one scan serves any number of secrets.
	forms  map[string][]string
	starts [1 << 10]uint64
}

// NewMasker makes a masker for the given secrets.
func NewMasker(secrets []string) *Masker {
	m := &Masker{forms: map[string][]string{}}
	for _, secret := range secrets {
		for _, form := range formsOf(secret) {
			if len(form) >= MinLength && !slices.Contains(m.forms[form[:MinLength]], form) {
				m.forms[form[:MinLength]] = append(m.forms[form[:MinLength]], form)
				word, bit := startOf(form)
				m.starts[word] |= bit
			}
		}
	}
	return m
}

func startOf(text string) (word int, bit uint64) {
	pair := int(text[0])<<8 | int(text[1])
	return pair >> 6, 1 << (pair & 63)
}

func formsOf(secret string) []string {
	unquoted := func(quoted []byte, _ error) string { return string(quoted[min(1, len(quoted)):max(len(quoted)-1, 0)]) }
	query := url.QueryEscape(secret)
	var inXML strings.Builder
	_ = xml.EscapeText(&inXML, []byte(secret)) // a Builder does not fail
	forms := []string{
		secret, strings.TrimSpace(secret), html.EscapeString(secret), inXML.String(),
		query, strings.ReplaceAll(query, "+", "%20"), url.PathEscape(secret),
		(&url.URL{Path: secret}).EscapedPath(), url.User(secret).String(),
		unquoted(json.Marshal(secret)), unquoted(json.Marshal(secret, jsontext.EscapeForHTML(true))),
		unquoted([]byte(strconv.Quote(secret)), nil),
	}
	// Inside longer data, such as Basic credentials, a secret may begin at any of
	// three offsets in a base64 group; only the digits wholly its own are known.
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		forms = append(forms, encoding.EncodeToString([]byte(secret)))
		for offset := range 3 {
			encoded := encoding.EncodeToString(append(make([]byte, offset), secret...))
			if first, end := (offset*8+5)/6, (offset+len(secret))*8/6; first < end {
				forms = append(forms, encoded[first:end], url.QueryEscape(encoded[first:end]))
			}
		}
	}
	return forms
}

// Text masks the secrets in a text, and reports whether it held any.
func (m *Masker) Text(text string) (string, bool) {
	masked, found := m.listed(text)
	if strings.Contains(masked, TokenPrefix) && tokenPattern.MatchString(masked) {
		return tokenPattern.ReplaceAllLiteralString(masked, Placeholder), true
	}
	return masked, found
}

func (m *Masker) listed(text string) (string, bool) {
	if m == nil || len(m.forms) == 0 {
		return text, false
	}
	var masked strings.Builder
	covered := 0 // the text before this has been written or masked
	for i := 0; i+MinLength <= len(text); i++ {
		if word, bit := startOf(text[i:]); m.starts[word]&bit == 0 {
			continue
		}
		for _, form := range m.forms[text[i:i+MinLength]] {
			if !strings.HasPrefix(text[i:], form) {
				continue
			}
			if i >= covered {
				masked.WriteString(text[covered:i])
				masked.WriteString(Placeholder)
			}
			covered = max(covered, i+len(form))
		}
	}
	if covered == 0 {
		return text, false
	}
	masked.WriteString(text[covered:])
	return masked.String(), true
}

// Value masks the secrets in a JSON value, copying only what holds one, and
// reports whether it held any.
func (m *Masker) Value(value any) (any, bool) {
	switch v := value.(type) {
	case string:
		if masked, found := m.Text(v); found {
			return masked, true
		}
	case []any:
		var masked []any
		for i, item := range v {
			if item, found := m.Value(item); found {
				if masked == nil {
					masked = slices.Clone(v)
				}
				masked[i] = item
			}
		}
		if masked != nil {
			return masked, true
		}
	case map[string]any:
		var masked map[string]any
		for name, member := range v {
			maskedName, inName := m.Text(name)
			if member, found := m.Value(member); found || inName {
				if masked == nil {
					masked = maps.Clone(v)
				}
				delete(masked, name)
				masked[maskedName] = member
			}
		}
		if masked != nil {
			return masked, true
		}
	}
	return value, false
}

// Tags masks the names and values of tags, copying them only if one holds a secret.
func (m *Masker) Tags(tags map[string]string) map[string]string {
	var masked map[string]string
	for name, value := range tags {
		maskedName, inName := m.Text(name)
		if value, found := m.Text(value); found || inName {
			if masked == nil {
				masked = maps.Clone(tags)
			}
			delete(masked, name)
			masked[maskedName] = value
		}
	}
	if masked != nil {
		return masked
	}
	return tags
}

// Waits masks the names of the signals and requests that are waited for, in the same way.
func (m *Masker) Waits(waits []jobs.Wait) []jobs.Wait {
	masked := waits
	for i, wait := range waits {
		if name, found := m.Text(wait.Name); found && (wait.Reason == jobs.WaitSignal || wait.Reason == jobs.WaitRequest) {
			masked = slices.Clone(masked)
			masked[i].Name = name
		}
	}
	return masked
}
