// Package mail sends messages over SMTP, under the egress guard.
package mail

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"time"

	gomail "github.com/wneessen/go-mail"

	"github.com/trellis-workflow/trellis/internal/egress"
)

// DefaultTimeout bounds a send whose context has no deadline.
const DefaultTimeout = time.Minute

// ErrNoServer is the error for a send when the operator has named no server.
var ErrNoServer = errors.New("no mail server is set; start Trellis with --smtp URL and --mail-from ADDRESS")

// Config sets a sender up. With the zero Config, only SendThrough works.
type Config struct {
	// URL names the server that Send uses; see ParseURL.
	URL string
	// From is the address of a message that has none. URL requires it.
	From   string
	Policy egress.Policy
	// Roots defaults to the system's certificate authorities.
	Roots *x509.CertPool
}

// Sender sends each message over a connection of its own. It is safe for concurrent use.
type Sender struct {
	config Config
	server Server
}

// Receipt says that a server has taken a message for all its recipients.
type Receipt struct {
	MessageID string `json:"messageId"`
	// Response is the server's last word, which often names its queue entry.
	Response string `json:"response"`
}

// NewSender checks the config. It opens no connection.
func NewSender(config Config) (_ *Sender, err error) {
	s := &Sender{config: config}
	if config.URL != "" {
		if s.server, err = ParseURL(config.URL); err != nil {
			return nil, fmt.Errorf("the mail server's URL (--smtp): %w", err)
		}
		if config.From == "" {
			return nil, errors.New("a mail server (--smtp) needs the address that mail comes from (--mail-from)")
		}
	}
	if config.From != "" {
		if _, err := ParseAddress(config.From); err != nil {
			return nil, fmt.Errorf("the address that mail comes from (--mail-from): %w", err)
		}
	}
	return s, nil
}

// HasServer reports whether Send has a server to use.
func (s *Sender) HasServer() bool { return s.config.URL != "" }

// From gives the address of messages that have none, or "".
func (s *Sender) From() string { return s.config.From }

// Send sends the message through the operator's server.
func (s *Sender) Send(ctx context.Context, message Message) (Receipt, error) {
	if !s.HasServer() {
		return Receipt{}, ErrNoServer
	}
	return s.SendThrough(ctx, s.server, true, message)
}

// SendThrough sends the message to all its recipients, or, if the server refuses
// one, to none. Authored says that a workflow's author, rather than its data,
// chose the server.
func (s *Sender) SendThrough(ctx context.Context, server Server, authored bool, message Message) (Receipt, error) {
	message.From = cmp.Or(message.From, s.config.From)
	msg, err := message.compose()
	if err != nil {
		return Receipt{}, err
	}
	if _, bounded := ctx.Deadline(); !bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, DefaultTimeout)
		defer cancel()
	}
	// Trouble in saying goodbye must not have a message that was taken sent again.
	if err := s.deliver(ctx, server, authored, msg); !msg.IsDelivered() {
		if refusal, ok := errors.AsType[*gomail.SendError](err); ok {
			err = refusal
		}
		return Receipt{}, fmt.Errorf("mail server %s: %w", server.Address(), cmp.Or(ctx.Err(), err))
	}
	return Receipt{MessageID: msg.GetMessageID(), Response: msg.ServerResponse()}, nil
}

func (s *Sender) deliver(ctx context.Context, server Server, authored bool, msg *gomail.Msg) error {
	socket, err := s.config.Policy.Dialer(authored).DialContext(ctx, "tcp", server.Address())
	if err != nil {
		return err
	}
	// The library heeds the context only while it dials, and leaves a failed session open.
	hangUp := func() { _ = socket.Close() }
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()

	conn, policy := socket, gomail.TLSMandatory
	tlsConfig := &tls.Config{ServerName: server.Host, RootCAs: s.config.Roots}
	switch server.securityTo(socket.RemoteAddr().(*net.TCPAddr).AddrPort().Addr()) {
	case ImplicitTLS:
		conn, policy = tls.Client(socket, tlsConfig), gomail.NoTLS
	case Plain:
		policy = gomail.NoTLS
	}
	deadline, _ := ctx.Deadline()
	options := []gomail.Option{
		gomail.WithDialContextFunc(func(context.Context, string, string) (net.Conn, error) { return conn, nil }),
		gomail.WithTLSPolicy(policy), gomail.WithTLSConfig(tlsConfig),
		gomail.WithTimeout(time.Until(deadline) + time.Second), gomail.WithoutNoop(), gomail.WithoutRset(),
	}
	if server.User != "" {
		// Whether a password may travel unencrypted has been settled above.
		options = append(options, gomail.WithUsername(server.User), gomail.WithPassword(server.Password),
			gomail.WithOpportunisticSMTPAuth(gomail.SMTPAuthPlainNoEnc, gomail.SMTPAuthLoginNoEnc))
	}
	client, err := gomail.NewClient(server.Host, options...)
	if err != nil {
		return err
	}
	return client.DialAndSendWithContext(ctx, msg)
}

// Refused reports whether the server turned the message or one of its addresses
// away for good, so that sending it again is of no use.
func Refused(err error) bool {
	refusal, ok := errors.AsType[*gomail.SendError](err)
	return ok && refusal.ErrorCode()/100 == 5
}
