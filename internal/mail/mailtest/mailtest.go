// Package mailtest runs a real SMTP server on loopback, and reads what it receives.
package mailtest

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"net/url"
	"testing"
	"time"

	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/require"
)

// From is an address for tests to send from.
const From = "Trellis <trellis@example.com>"

// Options says what a server demands. The zero Options takes any mail, unencrypted.
type Options struct {
	// User, if set, must sign in with Password.
	User, Password string
	// StartTLS offers the upgrade; ImplicitTLS speaks TLS from the first byte.
	StartTLS, ImplicitTLS bool
	// Recipient may refuse an address, with an *smtp.SMTPError for a code of its choice.
	Recipient func(address string) error
	// Received is called with each mail once it is kept, and may fail or delay the reply.
	Received func(*Mail) error
}

// Server is an SMTP server that lasts as long as its test.
type Server struct {
	// URL is what --smtp takes.
	URL  string
	Host string
	Port int
	// Roots trusts its certificate.
	Roots *x509.CertPool

	t       testing.TB
	options Options
	inbox   chan *Mail
}

// Start starts a server that takes any mail.
func Start(t testing.TB) *Server { return StartWith(t, Options{}) }

// StartWith starts a server with demands.
func StartWith(t testing.TB, options Options) *Server {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address := listener.Addr().(*net.TCPAddr)
	s := &Server{Host: address.IP.String(), Port: address.Port, t: t, options: options, inbox: make(chan *Mail, 10_000)}

	server := smtp.NewServer(smtp.BackendFunc(func(conn *smtp.Conn) (smtp.Session, error) {
		return &session{server: s, conn: conn}, nil
	}))
	server.Domain, server.AllowInsecureAuth, server.EnableSMTPUTF8 = "localhost", true, true
	server.MaxLineLength, server.ErrorLog = 1000, log.New(io.Discard, "", 0)
	location := url.URL{Scheme: "smtp", Host: address.String()}
	switch {
	case options.ImplicitTLS:
		listener, location.Scheme = tls.NewListener(listener, s.certify()), "smtps"
	case options.StartTLS:
		server.TLSConfig, location.RawQuery = s.certify(), "security=starttls"
	}
	if options.User != "" {
		location.User = url.UserPassword(options.User, options.Password)
	}
	s.URL = location.String()

	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		_ = server.Serve(listener) // it ends when the listener is closed
	}()
	t.Cleanup(func() {
		_, _ = server.Close(), listener.Close()
		<-stopped
	})
	return s
}

// certify borrows the standard library's certificate for loopback.
func (s *Server) certify() *tls.Config {
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	s.Roots = x509.NewCertPool()
	s.Roots.AddCert(lender.Certificate())
	return &tls.Config{Certificates: lender.TLS.Certificates}
}

// Next waits for the earliest mail that has not been read.
func (s *Server) Next() *Mail {
	s.t.Helper()
	select {
	case mail := <-s.inbox:
		return mail
	case <-time.After(30 * time.Second):
		require.FailNow(s.t, "no mail came")
		return nil
	}
}

// Unread counts the mails that Next has yet to give.
func (s *Server) Unread() int { return len(s.inbox) }
