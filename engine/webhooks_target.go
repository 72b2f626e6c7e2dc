package engine

import (
	"bytes"
	"crypto/sha256"
	"net/url"
	"strings"

	"github.com/trellis-workflow/trellis/internal/secrets"
	"github.com/trellis-workflow/trellis/store"
)

// webhookTarget is what a starter's Webhook holds.
type webhookTarget struct {
	url string
	key []byte
}

const webhookPurpose = "webhook"

// seal puts a keyed digest of the host and port first, so that the store can tell
// receivers apart without learning them.
func (t webhookTarget) seal(key *secrets.Key) []byte {
	var host string
	if parsed, err := url.Parse(t.url); err == nil {
		host = strings.ToLower(parsed.Host)
	}
	receiver := sha256.Sum256(key.Seal("webhook receiver", []byte(host)))
	return append(receiver[:store.ReceiverSize], key.Seal(webhookPurpose, append([]byte(t.url+"\n"), t.key...))...)
}

func openWebhookTarget(key *secrets.Key, sealed []byte) (webhookTarget, error) {
	plain, err := key.Open(webhookPurpose, sealed[store.ReceiverSize:])
	address, signing, _ := bytes.Cut(plain, []byte("\n"))
	return webhookTarget{string(address), signing}, err
}
