// Package signature signs and verifies webhooks as the Standard Webhooks
// specification says: an HMAC-SHA256 of a message's id, its time and its body.
package signature

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const secretPrefix = "whsec_"

// Tolerance is how far a signature's time is usually allowed to be from now.
const Tolerance = 5 * time.Minute

// Key gives the bytes that a secret stands for.
func Key(secret string) ([]byte, error) {
	key, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.TrimPrefix(secret, secretPrefix), "="))
	if err != nil || len(key) == 0 {
		return nil, errors.New("the secret is not whsec_ and then base64")
	}
	return key, nil
}

// Secret undoes [Key].
func Secret(key []byte) string { return secretPrefix + base64.StdEncoding.EncodeToString(key) }

// Sign sets the headers that vouch for a body.
func Sign(header http.Header, key []byte, id string, now time.Time, body []byte) {
	header.Set("Webhook-Id", id)
	header.Set("Webhook-Timestamp", strconv.FormatInt(now.Unix(), 10))
	header.Set("Webhook-Signature", "v1,"+Standard(header).sign(key, body))
}

// Claim is what a request's headers say of its HMAC-SHA256.
type Claim struct {
	// Prefix is what is signed ahead of the body.
	Prefix string
	// Timestamp is in seconds since 1970.
	Timestamp string
	// Signatures has several entries while a sender changes its secret.
	Signatures []string
	Encode     func([]byte) string
}

// Standard reads the claim in the headers of a Standard Webhook.
func Standard(header http.Header) Claim {
	timestamp := Header(header, "Timestamp")
	return Claim{
		Prefix: Header(header, "Id") + "." + timestamp + ".", Timestamp: timestamp,
		Signatures: Labelled(Header(header, "Signature"), " ", "v1,"), Encode: base64.StdEncoding.EncodeToString,
	}
}

// Header reads Webhook-<name>. Svix sends the same under its own name.
func Header(header http.Header, name string) string {
	return cmp.Or(header.Get("Webhook-"+name), header.Get("Svix-"+name))
}

// Labelled gives the items of a list that have a label, without it.
func Labelled(list, separator, label string) (values []string) {
	for item := range strings.SplitSeq(list, separator) {
		if value, labelled := strings.CutPrefix(strings.TrimSpace(item), label); labelled {
			values = append(values, value)
		}
	}
	return values
}

// Recent reports whether the claim's time is within the tolerance of now.
func (c Claim) Recent(now time.Time, tolerance time.Duration) bool {
	seconds, err := strconv.ParseInt(c.Timestamp, 10, 64)
	return err == nil && now.Sub(time.Unix(seconds, 0)).Abs() <= tolerance
}

// Holds reports whether one of the signatures is that of the body, as it was received.
func (c Claim) Holds(key, body []byte) bool {
	wanted := []byte(c.sign(key, body))
	for _, signature := range c.Signatures {
		if hmac.Equal([]byte(signature), wanted) {
			return true
		}
	}
	return false
}

func (c Claim) sign(key, body []byte) string {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(c.Prefix))
	mac.Write(body)
	return c.Encode(mac.Sum(nil))
}
