package api_test

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/api"
	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/engine/accounts"
	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/sdk/client"
)

const password = "correct horse battery"

// serveOn is setup on a given database, with a clock that the test can move on.
func serveOn(t *testing.T, database string) (*fixture, *enginetest.Harness) {
	server := httptest.NewUnstartedServer(nil)
	address := "http://" + server.Listener.Addr().String()
	h := enginetest.Open(t, engine.Config{Database: database, DataDir: t.TempDir(), Key: "a key for tests", PublicURL: address})
	var err error
	server.Config.Handler, err = api.New(api.Config{Engine: h.Engine, Token: token})
	require.NoError(t, err)
	server.Start()
	t.Cleanup(server.Close)
	return &fixture{Client: client.New(address, token), engine: h.Engine, server: server}, h
}

func bearer(token string) []string { return []string{"Authorization", "Bearer " + token} }

// addUser adds a user who has the role and the usual password, and gives their address.
func (f *fixture) addUser(t *testing.T, role string) string {
	user, err := f.CreateUser(t.Context(), client.CreateUserRequest{Email: role + "@example.com", Role: role, Password: password})
	require.NoError(t, err)
	return user.Email
}

func (f *fixture) makeToken(t *testing.T, request client.CreateTokenRequest) client.Token {
	request.Name = cmp.Or(request.Name, "a test's")
	made, err := f.CreateToken(t.Context(), request)
	require.NoError(t, err)
	return made
}

func credentials(email, password string) string {
	return fmt.Sprintf(`{"email": %q, "password": %q}`, email, password)
}

// signIn gives the header that carries the new session.
func (f *fixture) signIn(t *testing.T, email, password string) []string {
	return f.send(t, "POST", "/auth/sign-in", credentials(email, password)).session(t)
}

func (r response) session(t *testing.T) []string {
	require.Equal(t, http.StatusOK, r.status, r.body)
	cookie, err := http.ParseSetCookie(r.header.Get("Set-Cookie"))
	require.NoError(t, err)
	return []string{"Cookie", cookie.Name + "=" + cookie.Value}
}

func (f *fixture) admits(t *testing.T, credential []string) bool {
	status := f.send(t, "GET", "/v1/me", "", credential...).status
	require.Contains(t, []int{http.StatusOK, http.StatusUnauthorized}, status)
	return status == http.StatusOK
}

func TestANewServerHasNoUserToSignInAs(t *testing.T) {
	f := setup(t)
	users, err := f.Users(t.Context(), client.Page{})
	require.NoError(t, err)
	assert.Empty(t, users.Items)

	_, err = f.CreateUser(t.Context(), client.CreateUserRequest{Email: "a@example.com", Role: "admin"})
	require.NoError(t, err)
	f.send(t, "POST", "/auth/sign-in", credentials("a@example.com", "")).problem(t, 422)
	f.send(t, "POST", "/auth/sign-in", credentials("a@example.com", password)).problem(t, 401)
	_, err = f.UpdateUser(t.Context(), "a@example.com", client.UpdateUserRequest{Password: new("short")})
	requireRefused(t, 422, err)
}

func TestASessionEndsWhenItShould(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		f, h := serveOn(t, database)
		email := f.addUser(t, "viewer")
		change := func(request client.UpdateUserRequest) {
			_, err := f.UpdateUser(t.Context(), email, request)
			require.NoError(t, err)
		}
		for _, ending := range []struct {
			name string
			end  func(session []string)
		}{
			{"signing out", func(session []string) {
				require.Equal(t, 204, f.send(t, "POST", "/auth/sign-out", "", session...).status)
			}},
			{"a week", func([]string) { h.Skip(accounts.SessionLength) }},
			{"a new password", func([]string) { change(client.UpdateUserRequest{Password: new(password)}) }},
			{"being disabled for a while", func([]string) {
				change(client.UpdateUserRequest{Disabled: new(true)})
				f.send(t, "POST", "/auth/sign-in", credentials(email, password)).problem(t, 401)
				change(client.UpdateUserRequest{Disabled: new(false)})
			}},
			{"being deleted", func([]string) { require.NoError(t, f.DeleteUser(t.Context(), email)) }},
		} {
			session := f.signIn(t, " Viewer@Example.com", password)
			require.True(t, f.admits(t, session), ending.name)
			ending.end(session)
			assert.False(t, f.admits(t, session), ending.name)
		}
	})
}

func TestWrongPasswordsAreLimitedAndTellNothing(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		f, h := serveOn(t, database)
		email := f.addUser(t, "viewer")
		guess := func(email string) map[string]int {
			var mu sync.Mutex
			var guesses sync.WaitGroup
			replies := map[string]int{}
			for range 14 {
				guesses.Go(func() {
					reply := f.send(t, "POST", "/auth/sign-in", credentials(email, "a wrong password"))
					mu.Lock()
					defer mu.Unlock()
					replies[reply.body]++
				})
			}
			guesses.Wait()
			return replies
		}
		replies := guess(email)
		require.Len(t, replies, 2)
		for body, count := range replies {
			assert.Equal(t, map[bool]int{false: 10, true: 4}[strings.Contains(body, "too many")], count, body)
		}
		assert.Equal(t, replies, guess("nobody@example.com"))

		blocked := f.send(t, "POST", "/auth/sign-in", credentials(strings.ToUpper(email), password))
		blocked.problem(t, http.StatusTooManyRequests)
		assert.NotEmpty(t, blocked.header.Get("Retry-After"))
		h.Skip(15 * time.Minute)
		f.signIn(t, email, password)
	})
}

func TestChangingYourPasswordNeedsTheOldOneAndEndsOtherSessions(t *testing.T) {
	f := setup(t)
	email := f.addUser(t, "task-only")
	here, elsewhere := f.signIn(t, email, password), f.signIn(t, email, password)
	change := func(current string) response {
		return f.send(t, "PUT", "/v1/me/password", fmt.Sprintf(`{"current": %q, "password": "a new password"}`, current), here...)
	}
	change("a wrong password").problem(t, 422)
	assert.True(t, f.admits(t, change(password).session(t)))
	assert.False(t, f.admits(t, elsewhere))
	f.signIn(t, email, "a new password")
}

func TestOnlyTheServersOwnPagesCanUseASession(t *testing.T) {
	f := setup(t)
	email := f.addUser(t, "operator")
	session := f.signIn(t, email, password)
	for header, want := range map[[2]string]int{
		{"Sec-Fetch-Site", "same-origin"}: 201, {"Origin", f.server.URL}: 201,
		{"Sec-Fetch-Site", "same-site"}: 403, {"Origin", "https://other.example"}: 403, {"Origin", "null"}: 403,
	} {
		assert.Equal(t, want, f.send(t, "POST", "/v1/workflows/echo/executions", "{}", append(session, header[:]...)...).status, header)
	}
	for path, body := range map[string]string{"sign-in": credentials(email, password), "token": `{"token": "` + token + `"}`, "sign-out": ""} {
		f.send(t, "POST", "/auth/"+path, body, append(session, "Sec-Fetch-Site", "cross-site")...).problem(t, 403)
	}
	assert.Equal(t, 201, f.asAdmin(t, "POST", "/v1/workflows/echo/executions", "{}", "Sec-Fetch-Site", "cross-site").status)
}

func TestBehindHTTPSTheCookieIsKeptToItsHost(t *testing.T) {
	handler, err := api.New(api.Config{Engine: openEngine(t, engine.Config{PublicURL: "https://trellis.example.com"}), Token: token})
	require.NoError(t, err)
	reply := httptest.NewRecorder()
	handler.ServeHTTP(reply, httptest.NewRequest("POST", "/auth/token", strings.NewReader(`{"token": "`+token+`"}`)))
	assert.Regexp(t, `^__Host-trellis_session=\w+; Path=/; Max-Age=604800; HttpOnly; Secure; SameSite=Lax$`, reply.Header().Get("Set-Cookie"))
}

func TestASignInLinkWorksOnceAndNotForLong(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		f, h := serveOn(t, database)
		newCode := func() string {
			link, err := h.Accounts().Gate(token).SignInLink(t.Context())
			require.NoError(t, err)
			return strings.TrimPrefix(link, f.server.URL+"/#token=")
		}
		use := func(code string) response { return f.send(t, "POST", "/auth/token", `{"token": "`+code+`"}`) }
		code, unused := newCode(), newCode()
		assert.False(t, f.admits(t, bearer(code)))
		assert.False(t, f.admits(t, []string{"Cookie", "trellis_session=" + code}))
		session := use(code).session(t)
		use(code).problem(t, 401)

		h.Skip(accounts.LinkLife)
		use(unused).problem(t, 401)
		assert.Equal(t, "admin", f.send(t, "GET", "/v1/me", "", session...).object(t, 200)["role"])
	})
}

func TestTheLastAdminStays(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		f, _ := serveOn(t, database)
		email := f.addUser(t, "admin")
		requireRefused(t, 409, f.DeleteUser(t.Context(), email))
		for _, change := range []client.UpdateUserRequest{{Role: new("editor")}, {Disabled: new(true)}} {
			_, err := f.UpdateUser(t.Context(), email, change)
			requireRefused(t, 409, err)
		}
		_, err := f.UpdateUser(t.Context(), f.addUser(t, "editor"), client.UpdateUserRequest{Email: &email})
		requireRefused(t, 409, err)
		_, err = f.UpdateUser(t.Context(), "editor@example.com", client.UpdateUserRequest{Role: new("admin")})
		require.NoError(t, err)
		require.NoError(t, f.DeleteUser(t.Context(), email))
	})
}
