package egress

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

const maxRedirects = 10

// followRedirect readies the next request of a chain, or refuses it.
func followRedirect(next *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return fmt.Errorf("more than %d redirects", maxRedirects)
	}
	first := via[0]
	next.Close = first.Close
	if !leftOrigin(next) {
		if first.Header.Get("Referer") == "" {
			next.Header.Del("Referer")
		}
		return nil
	}
	// net/http drops only the few headers that it knows to be credentials, and
	// adds a Referer with the whole query.
	kept := http.Header{}
	if next.Body != nil {
		// A body that is sent on cannot be read, or known for a repeat, without these.
		for _, name := range []string{"Content-Type", "Content-Encoding", "Idempotency-Key"} {
			if values, ok := next.Header[name]; ok {
				kept[name] = values
			}
		}
	}
	next.Header, next.Host = kept, ""
	return nil
}

// leftOrigin reports whether any redirect on the way to req changed the origin.
// Coming back does not undo that, since a stranger has then chosen the path.
func leftOrigin(req *http.Request) bool {
	for ; req.Response != nil; req = req.Response.Request {
		if !sameOrigin(req.URL, req.Response.Request.URL) {
			return true
		}
	}
	return false
}

func sameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

func port(u *url.URL) string {
	switch {
	case u.Port() != "":
		return u.Port()
	case u.Scheme == "https":
		return "443"
	}
	return "80"
}
