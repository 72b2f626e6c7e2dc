package egress

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"
)

// serveTLS starts a server that offers both versions of HTTP.
func serveTLS(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.EnableHTTP2 = true
	server.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}

// trusting gives a client that accepts the server's certificate.
func trusting(t *testing.T, server *httptest.Server) *Client {
	client, roots := newClient(t), x509.NewCertPool()
	roots.AddCert(server.Certificate())
	for _, p := range []pool{client.trusted, client.guarded} {
		p.keptAlive.TLSClientConfig = &tls.Config{RootCAs: roots}
		p.singleUse.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	return client
}

func TestAnUnknownCertificateIsRefused(t *testing.T) {
	server := serveTLS(t, func(http.ResponseWriter, *http.Request) { t.Error("the request was sent") })
	var refusal *tls.CertificateVerificationError
	require.ErrorAs(t, send(t, newClient(t), server.URL, true), &refusal)
}

func TestHTTP2IsSharedOnlyByAuthoredRequestsThatMayBeRepeated(t *testing.T) {
	arrived := make(chan *http.Request, 4)
	server := serveTLS(t, func(_ http.ResponseWriter, r *http.Request) { arrived <- r })
	client := trusting(t, server)

	require.NoError(t, send(t, client, server.URL, true))
	require.NoError(t, send(t, client, server.URL, true))
	require.NoError(t, send(t, client, server.URL, true, func(r *http.Request) { r.Close = true }))
	first, second, once := <-arrived, <-arrived, <-arrived
	require.Equal(t, []int{2, 2, 1}, []int{first.ProtoMajor, second.ProtoMajor, once.ProtoMajor})
	require.Equal(t, first.RemoteAddr, second.RemoteAddr)
	require.NotEqual(t, first.RemoteAddr, once.RemoteAddr)

	require.ErrorContains(t, send(t, client, server.URL, false), "not a public address")
	require.Empty(t, arrived)
}
