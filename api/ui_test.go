package api_test

import (
	"io"
	"net/http"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheUIIsServedUnderAStrictPolicy(t *testing.T) {
	f := setup(t)
	get := func(path string) (status int, header http.Header, body string, compressed bool) {
		reply, err := f.server.Client().Get(f.server.URL + path)
		require.NoError(t, err)
		defer reply.Body.Close()
		data, err := io.ReadAll(reply.Body)
		require.NoError(t, err)
		return reply.StatusCode, reply.Header, string(data), reply.Uncompressed
	}

	nonces := map[string]bool{}
	for _, path := range []string{"/", "/sign-in", "/inbox", "/executions/a%2Fb", "/settings/users"} {
		status, header, page, _ := get(path)
		require.Equal(t, http.StatusOK, status, path)
		policy := header.Get("Content-Security-Policy")
		require.Contains(t, policy, "default-src 'none'")
		require.NotContains(t, policy, "unsafe")
		nonce := regexp.MustCompile(`'nonce-(\w+)'`).FindStringSubmatch(policy)[1]
		require.Contains(t, page, `content="`+nonce+`"`)
		require.NotContains(t, nonces, nonce)
		nonces[nonce] = true
	}

	_, _, page, _ := get("/")
	status, header, _, compressed := get(regexp.MustCompile(`/assets/[^"]+\.js`).FindString(page))
	require.Equal(t, http.StatusOK, status)
	require.Contains(t, header.Get("Content-Type"), "javascript")
	require.Contains(t, header.Get("Cache-Control"), "immutable")
	require.True(t, compressed)

	for _, path := range []string{"/assets/", "/assets/gone.js", "/assets/../index.html", "/elsewhere"} {
		status, header, _, _ := get(path)
		require.Equal(t, http.StatusNotFound, status, path)
		require.NotContains(t, header.Get("Cache-Control"), "immutable")
	}
}
