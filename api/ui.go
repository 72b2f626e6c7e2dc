package api

import (
	"net/http"

	"github.com/trellis-workflow/trellis/web"
)

// mountUI serves the admin UI. Its files hold no data, so they need no sign-in.
func (s *server) mountUI() {
	page := http.HandlerFunc(web.Page)
	handlers := map[string]http.Handler{"/": page, "/sign-in": page, "/assets/*": web.Assets()}
	for _, section := range []string{"/workflows", "/executions", "/inbox", "/settings"} {
		handlers[section], handlers[section+"/*"] = page, page
	}
	for pattern, handler := range handlers {
		s.router.Method(http.MethodGet, pattern, handler)
		s.router.Method(http.MethodHead, pattern, handler)
	}
}
