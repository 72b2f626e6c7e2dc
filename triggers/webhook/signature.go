package webhook

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// claim is what a request's headers say of its HMAC-SHA256.
type claim struct {
	// prefix is what is signed ahead of the body.
	prefix    string
	timestamp string
	// signatures has several entries while a sender changes its secret.
	signatures []string
	encode     func([]byte) string
}

func (a *Auth) claimIn(header http.Header) claim {
	switch a.Type {
	case byGitHub:
		return claim{signatures: valuesOf(header.Get("X-Hub-Signature-256"), ",", "sha256="), encode: hex.EncodeToString}
	case byStripe:
		list := header.Get("Stripe-Signature")
		timestamp := cmp.Or(valuesOf(list, ",", "t=")...)
		return claim{timestamp + ".", timestamp, valuesOf(list, ",", "v1="), hex.EncodeToString}
	}
	timestamp := standardHeader(header, "Timestamp")
	return claim{
		standardHeader(header, "Id") + "." + timestamp + ".", timestamp,
		valuesOf(standardHeader(header, "Signature"), " ", "v1,"), base64.StdEncoding.EncodeToString,
	}
}

// standardHeader reads a Standard Webhooks header. Svix sends the same under its own name.
func standardHeader(header http.Header, name string) string {
	return cmp.Or(header.Get("Webhook-"+name), header.Get("Svix-"+name))
}

// valuesOf gives the items of a list that have a label, without it.
func valuesOf(list, separator, label string) (values []string) {
	for item := range strings.SplitSeq(list, separator) {
		if value, labelled := strings.CutPrefix(strings.TrimSpace(item), label); labelled {
			values = append(values, value)
		}
	}
	return values
}

// verify checks a signature over the bytes as they were received.
func (a *Auth) verify(request Request, key string, now time.Time) error {
	claim := a.claimIn(request.Header())
	// GitHub signs no time.
	if len(claim.signatures) == 0 || a.Type != byGitHub && !a.recent(claim.timestamp, now) {
		return ErrRefused
	}
	body, err := request.Body()
	if err != nil {
		return err
	}
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(claim.prefix))
	mac.Write(body)
	wanted := []byte(claim.encode(mac.Sum(nil)))
	for _, signature := range claim.signatures {
		if hmac.Equal([]byte(signature), wanted) {
			return nil
		}
	}
	return ErrRefused
}

func (a *Auth) recent(timestamp string, now time.Time) bool {
	seconds, err := strconv.ParseInt(timestamp, 10, 64)
	return err == nil && now.Sub(time.Unix(seconds, 0)).Abs() <= cmp.Or(time.Duration(a.Tolerance), defaultTolerance)
}
