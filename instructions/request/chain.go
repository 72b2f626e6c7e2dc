package request

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// mayStartWorkflow reports whether a request goes to Trellis itself. Only then is
// it told which workflows led to it, so that a cycle through a hook is noticed.
func (r *request) mayStartWorkflow(req *http.Request) bool {
	own, err := url.Parse(r.ownURL)
	if err != nil || own.Host == "" || req.Method != http.MethodPost {
		return false
	}
	host := req.URL.Hostname()
	address, _ := netip.ParseAddr(host)
	return strings.EqualFold(host, own.Hostname()) || strings.EqualFold(host, "localhost") || address.IsLoopback()
}
