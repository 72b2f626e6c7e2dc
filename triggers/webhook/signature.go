package webhook

import (
	"cmp"
	"encoding/hex"
	"net/http"
	"time"

	"github.com/trellis-workflow/trellis/sdk/signature"
)

func (a *Auth) claimIn(header http.Header) signature.Claim {
	switch a.Type {
	case byGitHub:
		return signature.Claim{Signatures: signature.Labelled(header.Get("X-Hub-Signature-256"), ",", "sha256="), Encode: hex.EncodeToString}
	case byStripe:
		list := header.Get("Stripe-Signature")
		timestamp := cmp.Or(signature.Labelled(list, ",", "t=")...)
		return signature.Claim{Prefix: timestamp + ".", Timestamp: timestamp, Signatures: signature.Labelled(list, ",", "v1="), Encode: hex.EncodeToString}
	}
	return signature.Standard(header)
}

// verify checks a signature over the bytes as they were received.
func (a *Auth) verify(request Request, key string, now time.Time) error {
	claim := a.claimIn(request.Header())
	// GitHub signs no time.
	if len(claim.Signatures) == 0 || a.Type != byGitHub && !claim.Recent(now, cmp.Or(time.Duration(a.Tolerance), signature.Tolerance)) {
		return ErrRefused
	}
	body, err := request.Body()
	if err != nil {
		return err
	}
	if !claim.Holds([]byte(key), body) {
		return ErrRefused
	}
	return nil
}
