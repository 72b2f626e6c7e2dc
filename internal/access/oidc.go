package access

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

// OIDCConfig names an OpenID Connect provider. The zero value names none.
type OIDCConfig struct {
	Issuer, ClientID string
	// ClientSecret is empty for a public client.
	ClientSecret string
	// DefaultRole, if set, is given to people who are not users yet. Otherwise they are refused.
	DefaultRole Role
	// TrustEmail accepts an address of which the provider does not say whether it is verified.
	TrustEmail bool
}

// Check says what is wrong with the config, if anything is.
func (c OIDCConfig) Check() error {
	issuer, err := url.Parse(c.Issuer)
	switch {
	case c == OIDCConfig{}:
		return nil
	case c.Issuer == "" || c.ClientID == "":
		return errors.New("OIDC needs both an issuer and a client id")
	case err != nil || issuer.Host == "" || issuer.Scheme != "https" && (issuer.Scheme != "http" || !isLoopback(issuer.Hostname())):
		// Whoever could change the provider's keys on their way here could sign in as anyone.
		return errors.New("the OIDC issuer must be an https URL, such as https://accounts.example.com")
	case c.DefaultRole != "" && !c.DefaultRole.Valid():
		return errors.New("the OIDC default role must be " + RoleNames)
	}
	return nil
}

func isLoopback(host string) bool {
	address, _ := netip.ParseAddr(host)
	return host == "localhost" || address.IsLoopback()
}

// Errors of a sign-in that are no fault of the server's. Their messages are fit to show.
var (
	ErrStrayReply = errors.New("this sign-in was not begun in this browser, or took too long; sign in again")
	ErrDeclined   = errors.New("the identity provider did not sign you in")
	ErrUnverified = errors.New("the identity provider gave no verified email address")
)

// Identity is who a provider says that someone is.
type Identity struct{ Email, Name string }

// OIDC signs people in by the authorization code flow with PKCE. All that it
// keeps between the two steps is one secret, which the browser holds, so any
// server can finish what another began.
type OIDC struct {
	config   OIDCConfig
	callback string
	client   *http.Client
	// provider is found when it is first needed, so that its being down stops no start.
	provider atomic.Pointer[oidc.Provider]
}

// NewOIDC makes a client whose provider sends browsers back to the callback URL.
func NewOIDC(config OIDCConfig, callback string) *OIDC {
	return &OIDC{config: config, callback: callback, client: &http.Client{Timeout: 15 * time.Second}}
}

// The secret is the PKCE verifier. The state and the nonce follow from it and do not give it away.
func stateOf(secret string) string { return DigestOf("state " + secret).String() }
func nonceOf(secret string) string { return DigestOf("nonce " + secret).String() }

// Begin gives the URL to send a browser to, and the secret that Finish needs.
func (o *OIDC) Begin(ctx context.Context) (address, secret string, err error) {
	_, flow, err := o.discover(ctx)
	if err != nil {
		return "", "", err
	}
	secret = oauth2.GenerateVerifier()
	return flow.AuthCodeURL(stateOf(secret), oidc.Nonce(nonceOf(secret)), oauth2.S256ChallengeOption(secret)), secret, nil
}

// Finish checks the query with which the provider sent the browser back.
func (o *OIDC) Finish(ctx context.Context, secret string, reply url.Values) (Identity, error) {
	switch {
	case secret == "" || reply.Get("state") != stateOf(secret):
		return Identity{}, ErrStrayReply
	case reply.Get("code") == "":
		return Identity{}, ErrDeclined
	}
	provider, flow, err := o.discover(ctx)
	if err != nil {
		return Identity{}, err
	}
	ctx = oidc.ClientContext(ctx, o.client)
	granted, err := flow.Exchange(ctx, reply.Get("code"), oauth2.VerifierOption(secret))
	if err != nil {
		return Identity{}, fmt.Errorf("exchanging the code: %w", err)
	}
	raw, _ := granted.Extra("id_token").(string)
	token, err := provider.Verifier(&oidc.Config{ClientID: o.config.ClientID}).Verify(ctx, raw)
	if err != nil {
		return Identity{}, fmt.Errorf("checking the ID token: %w", err)
	}
	if token.Nonce != nonceOf(secret) {
		return Identity{}, ErrStrayReply
	}
	var told claims
	if err := token.Claims(&told); err != nil {
		return Identity{}, fmt.Errorf("reading the ID token: %w", err)
	}
	if told.Email == "" && provider.UserInfoEndpoint() != "" { // where the standard lets a provider keep it
		if told, err = askFor(ctx, provider, granted, token.Subject); err != nil {
			return Identity{}, err
		}
	}
	// Some providers write the boolean as text.
	verified := told.Verified == true || told.Verified == "true" || told.Verified == nil && o.config.TrustEmail
	if told.Email == "" || !verified {
		return Identity{}, ErrUnverified
	}
	return Identity{told.Email, told.Name}, nil
}

type claims struct {
	Email    string `json:"email"`
	Verified any    `json:"email_verified"`
	Name     string `json:"name"`
}

func askFor(ctx context.Context, provider *oidc.Provider, granted *oauth2.Token, subject string) (told claims, _ error) {
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(granted))
	if err != nil {
		return told, fmt.Errorf("asking for the user's claims: %w", err)
	}
	if info.Subject != subject {
		return told, errors.New("the provider gave another user's claims")
	}
	return told, info.Claims(&told)
}

func (o *OIDC) discover(ctx context.Context) (provider *oidc.Provider, flow *oauth2.Config, err error) {
	if provider = o.provider.Load(); provider == nil {
		if provider, err = oidc.NewProvider(oidc.ClientContext(ctx, o.client), o.config.Issuer); err != nil {
			return nil, nil, fmt.Errorf("reaching the identity provider: %w", err)
		}
		o.provider.Store(provider)
	}
	return provider, &oauth2.Config{
		ClientID: o.config.ClientID, ClientSecret: o.config.ClientSecret, Endpoint: provider.Endpoint(),
		RedirectURL: o.callback, Scopes: []string{oidc.ScopeOpenID, "email", "profile"},
	}, nil
}
