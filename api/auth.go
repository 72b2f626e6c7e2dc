package api

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"
)

// authenticate checks the request's token. It compares hashes, so that the time
// taken tells nothing of the real token, not even its length.
func (s *server) authenticate(c *call) error {
	scheme, token, _ := strings.Cut(c.r.Header.Get("Authorization"), " ")
	detail := "a token is required; send it in the header Authorization: Bearer TOKEN"
	if strings.EqualFold(scheme, "Bearer") && token != "" {
		hash := sha256.Sum256([]byte(strings.TrimSpace(token)))
		if subtle.ConstantTimeCompare(hash[:], s.tokenHash[:]) == 1 {
			return nil
		}
		detail = "the token is not one that this server knows"
	}
	c.w.Header().Set("WWW-Authenticate", `Bearer realm="Trellis"`)
	return refuse(http.StatusUnauthorized, detail)
}
