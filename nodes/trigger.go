package nodes

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/go-json-experiment/json/jsontext"
)

// Fingerprint is the same for triggers of one type and config, however the
// config's fields are ordered.
func (t Trigger) Fingerprint() string {
	config := t.Config.Clone()
	// An empty config is no JSON, and stays as it is.
	_ = config.Format(jsontext.ReorderRawObjects(true))
	digest := sha256.Sum256(append([]byte(t.Type+"\x00"), config...))
	return hex.EncodeToString(digest[:8])
}
