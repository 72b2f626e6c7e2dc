package variables

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
)

// URL is a compiled http or https address with placeholders. A leading one is
// the base address; any other is escaped for its place.
type URL struct {
	parts      []part
	references []Reference
	fixed      *url.URL // when there are no placeholders
}

var errScheme = errors.New("the URL must start with http:// or https://")

// CompileURL compiles an address. Its error is a nodes.Problems.
func CompileURL(source string) (*URL, error) {
	parts, problems := split(strings.TrimSpace(source))
	if len(problems) > 0 {
		return nil, problems
	}
	if len(parts) == 0 || parts[0].expression == nil && !hasScheme(parts[0].literal) {
		return nil, problemsOf(errScheme)
	}
	u := &URL{parts: parts}
	if len(parts) == 1 && parts[0].expression == nil {
		var err error
		if u.fixed, _, err = u.Eval(nil); err != nil {
			return nil, problemsOf(err)
		}
	}
	var read references
	for _, part := range parts {
		if part.expression != nil {
			read.add(part.expression.references...)
		}
	}
	u.references = read.list
	return u, nil
}

// Eval gives the address, which the caller may change. It is authored if its
// scheme, host and port come only from literal text and plain env paths.
func (u *URL) Eval(scope Scope) (address *url.URL, authored bool, err error) {
	if u.fixed != nil {
		return new(*u.fixed), true, nil
	}
	m := newMachine(scope)
	defer m.release()

	b := urlBuilder{authored: true}
	for i, part := range u.parts {
		if part.expression == nil {
			err = b.literal(part.literal, i == 1)
		} else {
			err = b.placeholder(m, u.parts, i)
		}
		if err == nil && len(b.text) > maxURL {
			err = fmt.Errorf("the URL is longer than %d KiB", maxURL>>10)
		}
		if err != nil {
			return nil, false, err
		}
	}
	if err := b.checkSegments(); err != nil {
		return nil, false, err
	}
	if address, err = parseURL(b.text); err != nil {
		return nil, false, err
	}
	return address, b.authored, nil
}

// References lists what the URL reads. The caller must not change it.
func (u *URL) References() []Reference { return u.references }

func hasScheme(text string) bool {
	scheme, _, ok := strings.Cut(text, "://")
	return ok && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}

// parseURL does not repeat the address in its errors, since it may hold a secret.
func parseURL(text string) (*url.URL, error) {
	if !hasScheme(text) {
		return nil, errScheme
	}
	address, err := url.Parse(text)
	if err != nil {
		return nil, errors.New("the URL's host, port or user name is not valid")
	}
	if address.Hostname() == "" {
		return nil, errors.New("the URL has no host")
	}
	if port := address.Port(); port != "" || strings.HasSuffix(address.Host, ":") {
		if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
			return nil, errors.New("the URL's port must be from 1 to 65535")
		}
	}
	return address, nil
}
