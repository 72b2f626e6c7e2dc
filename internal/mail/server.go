package mail

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
)

// Security says how the connection to a server is protected.
type Security string

const (
	// Auto is ImplicitTLS on port 465, Plain to a loopback address, and else StartTLS.
	Auto Security = "auto"
	// StartTLS sends nothing unless the server upgrades the connection.
	StartTLS Security = "starttls"
	// ImplicitTLS speaks TLS from the first byte.
	ImplicitTLS Security = "tls"
	// Plain sends everything unencrypted, the password too.
	Plain Security = "none"
)

const (
	submissionPort    = 587
	submissionTLSPort = 465
)

// Server is an SMTP server, and the account to use there.
type Server struct {
	Host string `json:"host"`
	// Port defaults to 465 with ImplicitTLS, and otherwise to 587.
	Port int `json:"port,omitzero"`
	// Security defaults to Auto.
	Security Security `json:"security,omitzero"`
	User     string   `json:"user,omitzero"`
	Password string   `json:"password,omitzero"`
}

// ParseURL reads smtp://user:password@host:port, or smtps:// for ImplicitTLS.
// The former may end in ?security=starttls or ?security=none. The errors do not
// quote the text, which may hold a password.
func ParseURL(text string) (Server, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "smtp" && u.Scheme != "smtps" || u.Hostname() == "" || len(u.Path) > 1 || u.Fragment != "" {
		return Server{}, errors.New("want smtp://user:password@host:port or smtps://..., with any of @ / ? # % in the password percent-encoded")
	}
	server := Server{Host: u.Hostname(), User: u.User.Username()}
	server.Password, _ = u.User.Password()
	if u.Port() != "" {
		port, err := strconv.ParseUint(u.Port(), 10, 16)
		if err != nil || port == 0 {
			return Server{}, errors.New("the port must be from 1 to 65535")
		}
		server.Port = int(port)
	}
	switch u.Scheme + "?" + u.RawQuery {
	case "smtp?":
	case "smtps?":
		server.Security = ImplicitTLS
	case "smtp?security=starttls":
		server.Security = StartTLS
	case "smtp?security=none":
		server.Security = Plain
	default:
		return Server{}, fmt.Errorf("the one setting is ?security=%s or ?security=%s, after smtp://", StartTLS, Plain)
	}
	return server, nil
}

// Address gives the host and port.
func (s Server) Address() string {
	port := submissionPort
	if s.Security == ImplicitTLS {
		port = submissionTLSPort
	}
	return net.JoinHostPort(s.Host, strconv.Itoa(cmp.Or(s.Port, port)))
}

// securityTo settles Auto by the address that was reached, which a name cannot disguise.
func (s Server) securityTo(peer netip.Addr) Security {
	switch {
	case s.Security != "" && s.Security != Auto:
		return s.Security
	case s.Port == submissionTLSPort:
		return ImplicitTLS
	case peer.Unmap().IsLoopback():
		return Plain
	}
	return StartTLS
}
