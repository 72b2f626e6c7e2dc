package api_test

import (
	"crypto/rand"
	"crypto/rsa"
	"fmt"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"github.com/trellis-workflow/trellis/api"
	"github.com/trellis-workflow/trellis/sdk/client"
)

// provider is an identity provider on loopback that signs in whoever comes.
type provider struct {
	*httptest.Server
	mu  sync.Mutex
	key *rsa.PrivateKey
	// claims override those of a sound ID token for ada@example.com.
	claims map[string]any
	// asked holds each authorization request by its code, which is good once.
	asked map[string]url.Values
}

func newProvider(t *testing.T) *provider {
	p := &provider{key: newKey(t), asked: map[string]url.Values{}}
	discovery := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: p.key.Public(), KeyID: "k", Algorithm: oidc.RS256}}}
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		defer p.mu.Unlock()
		switch r.URL.Path {
		case "/auth":
			code, query := rand.Text(), r.URL.Query()
			p.asked[code] = query
			http.Redirect(w, r, query.Get("redirect_uri")+"?code="+code+"&state="+query.Get("state"), http.StatusFound)
		case "/token":
			p.exchange(w, r)
		default:
			discovery.ServeHTTP(w, r)
		}
	}))
	discovery.SetIssuer(p.URL)
	t.Cleanup(p.Close)
	return p
}

func newKey(t *testing.T) *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	return key
}

func (p *provider) exchange(w http.ResponseWriter, r *http.Request) {
	asked := p.asked[r.FormValue("code")]
	delete(p.asked, r.FormValue("code"))
	if _, secret, _ := r.BasicAuth(); secret != "the-secret" || asked.Get("code_challenge") != oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) {
		http.Error(w, "invalid_grant", http.StatusBadRequest)
		return
	}
	claims := map[string]any{
		"iss": p.URL, "aud": "trellis", "sub": "1", "exp": time.Now().Add(time.Hour).Unix(), "nonce": asked.Get("nonce"),
		"email": "Ada@example.com", "email_verified": true, "name": "Ada",
	}
	maps.Copy(claims, p.claims)
	text, _ := json.Marshal(claims)
	w.Header().Set("Content-Type", typeJSON)
	fmt.Fprintf(w, `{"access_token": "a", "token_type": "Bearer", "id_token": %q}`, oidctest.SignIDToken(p.key, "k", oidc.RS256, string(text)))
}

func (p *provider) serve(t *testing.T, change func(*api.OIDCConfig)) *fixture {
	return setup(t, func(config *api.Config) {
		config.OIDC = api.OIDCConfig{Issuer: p.URL, ClientID: "trellis", ClientSecret: "the-secret"}
		change(&config.OIDC)
	})
}

// browse follows redirects in a new browser, until one leads to a URL that holds stopAt.
func (f *fixture) browse(t *testing.T, target, stopAt string) response {
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	browser := http.Client{Transport: f.server.Client().Transport, Jar: jar, CheckRedirect: func(next *http.Request, _ []*http.Request) error {
		if stopAt != "" && strings.Contains(next.URL.String(), stopAt) {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	reply, err := browser.Get(f.server.URL + strings.TrimPrefix(target, f.server.URL))
	require.NoError(t, err)
	return read(t, reply)
}

const signInThenMe = "/auth/oidc?next=/v1/me"

func TestAProviderSignsInOnlyUsersByDefault(t *testing.T) {
	f := newProvider(t).serve(t, func(*api.OIDCConfig) {})
	assert.Equal(t, true, f.send(t, "GET", "/auth/methods", "").object(t, 200)["oidc"])
	assert.Contains(t, f.browse(t, signInThenMe, "").problem(t, 403).Detail, "ask an admin")

	_, err := f.CreateUser(t.Context(), client.CreateUserRequest{Email: "ada@example.com", Role: "editor"})
	require.NoError(t, err)
	assert.Equal(t, "editor", f.browse(t, signInThenMe, "").object(t, 200)["role"])

	for _, next := range []string{"//other.example", `/\other.example`, "https://other.example", "@other.example"} {
		back, err := url.Parse(f.browse(t, "/auth/oidc?next="+url.QueryEscape(next), "other.example").header.Get("Location"))
		require.NoError(t, err)
		assert.Equal(t, f.server.URL, "http://"+back.Host, next)
	}
	another := f.browse(t, signInThenMe, "/callback?").header.Get("Location")
	assert.Contains(t, f.browse(t, another, "").problem(t, 403).Detail, "not begun in this browser")
}

func TestADefaultRoleAdmitsNewcomersButNotTheDisabled(t *testing.T) {
	p := newProvider(t)
	p.claims = map[string]any{"email_verified": nil}
	f := p.serve(t, func(config *api.OIDCConfig) { config.DefaultRole, config.TrustEmail = "task-only", true })
	me := f.browse(t, signInThenMe, "").object(t, 200)
	assert.Equal(t, []any{"Ada", "task-only"}, []any{me["name"], me["role"]})

	_, err := f.UpdateUser(t.Context(), "ada@example.com", client.UpdateUserRequest{Disabled: new(true)})
	require.NoError(t, err)
	f.browse(t, signInThenMe, "").problem(t, 403)
}

func TestAnUnsoundIDTokenSignsNobodyIn(t *testing.T) {
	p := newProvider(t)
	f := p.serve(t, func(config *api.OIDCConfig) { config.DefaultRole = "admin" })
	for _, c := range []struct {
		claim string
		value any
		want  int
	}{
		{"email_verified", false, 403}, {"email_verified", nil, 403}, {"nonce", "another", 403},
		{"aud", "another", 502}, {"iss", "https://another.example", 502}, {"exp", 1, 502},
	} {
		p.mu.Lock()
		p.claims = map[string]any{c.claim: c.value}
		p.mu.Unlock()
		assert.Equal(t, c.want, f.browse(t, signInThenMe, "").status, c)
	}
	p.mu.Lock()
	p.claims, p.key = nil, newKey(t)
	p.mu.Unlock()
	f.browse(t, signInThenMe, "").problem(t, 502)

	users, err := f.Users(t.Context(), client.Page{})
	require.NoError(t, err)
	assert.Empty(t, users.Items)
	assert.ErrorContains(t, api.OIDCConfig{Issuer: "http://id.example", ClientID: "a"}.Check(), "https")
}
