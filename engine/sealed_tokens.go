package engine

import (
	"encoding/base64"
	"strings"

	"github.com/trellis-workflow/trellis/internal/secrets"
)

// sealToken makes a credential for a URL, which only openToken can read, and only for the same purpose.
func (e *Engine) sealToken(purpose string, plain []byte) string {
	return secrets.TokenPrefix + base64.RawURLEncoding.EncodeToString(e.store.Key().Seal(purpose, plain))
}

// openToken undoes sealToken, given the token or a URL that ends with it.
func (e *Engine) openToken(purpose, token string) ([]byte, bool) {
	encoded, prefixed := strings.CutPrefix(token[strings.LastIndexByte(token, '/')+1:], secrets.TokenPrefix)
	sealed, err := base64.RawURLEncoding.Strict().DecodeString(encoded)
	if err != nil || !prefixed {
		return nil, false
	}
	plain, err := e.store.Key().Open(purpose, sealed)
	return plain, err == nil
}
