// Package egress guards the connections that workflows open. A host that a
// workflow's author wrote may be private; one that comes from data or from a
// redirect must be public, unless the operator allows it. Link-local and cloud
// metadata addresses are never reached.
package egress

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"syscall"
	"time"

	"code.dny.dev/ssrf"
)

// connectTimeout bounds a dial and a TLS handshake, which net/http carries on
// with after the request that began them has given up.
const connectTimeout = 30 * time.Second

// Policy is the operator's say in what may be reached. The zero Policy is the default.
type Policy struct {
	// Allow lists private ranges that hosts from data or redirects may reach all
	// the same. Link-local and metadata addresses stay out of reach even if listed.
	Allow []netip.Prefix
}

var (
	// private is what the word "private" stands for.
	private = prefixes("10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "::1/128", "fc00::/7")
	// metadata holds the clouds' metadata services that are not link-local.
	metadata = prefixes(
		"100.100.100.200/32", // Alibaba
		"168.63.129.16/32",   // Azure
		"192.0.0.192/32",     // Oracle
		"fd00:c1::/64",       // Oracle
		"fd00:ec2::/64",      // AWS
		"fd20:ce::254/128",   // Google
	)
	// endsInIPv4 holds the forms whose last four bytes are an IPv4 address:
	// NAT64, NAT64 for local use, IPv4-compatible and IPv4-translated.
	endsInIPv4 = prefixes("64:ff9b::/96", "64:ff9b:1::/48", "::/96", "::ffff:0:0:0/96")
	sixToFour  = netip.MustParsePrefix("2002::/16")

	publicOnly = ssrf.New()
)

// ParsePolicy reads a list of ranges (10.1.0.0/16), addresses, and the word
// "private", which stands for all private and loopback ranges.
func ParsePolicy(entries []string) (Policy, error) {
	var policy Policy
	for _, entry := range entries {
		switch entry = strings.TrimSpace(entry); strings.ToLower(entry) {
		case "":
		case "private":
			policy.Allow = append(policy.Allow, private...)
		default:
			prefix, err := parseRange(entry)
			if err != nil {
				return Policy{}, fmt.Errorf(`%q is not an address (10.1.2.3), a range (10.1.0.0/16) or the word "private"; for a host name, give its addresses`, entry)
			}
			policy.Allow = append(policy.Allow, prefix)
		}
	}
	return policy, nil
}

func parseRange(text string) (netip.Prefix, error) {
	prefix, err := netip.ParsePrefix(text)
	if addr, addrErr := netip.ParseAddr(text); addrErr == nil {
		prefix, err = netip.PrefixFrom(addr, addr.BitLen()), nil
	}
	// Addresses are unmapped before they are looked up, so ranges must be too.
	if prefix.Addr().Is4In6() && prefix.Bits() >= 96 {
		prefix = netip.PrefixFrom(prefix.Addr().Unmap(), prefix.Bits()-96)
	}
	return prefix.Masked(), err
}

// RefusedError is the error for an address that the policy keeps out of reach.
type RefusedError struct {
	Addr netip.Addr
	// Never is set if no setting would allow it.
	Never bool
}

func (e *RefusedError) Error() string {
	if e.Never {
		return fmt.Sprintf("%s is a link-local or cloud metadata address, which no workflow may reach; use another address of the service", e.Addr)
	}
	return fmt.Sprintf("%s is not a public address, and the host came from data or a redirect; "+
		"write the host in the workflow or in env, or start the server with --allow-hosts %[1]s", e.Addr)
}

// Check gives a *RefusedError unless the address may be reached. Authored says
// that the workflow's author, rather than its data, chose the host.
func (p Policy) Check(addr netip.Addr, authored bool) error {
	// No prefix contains an address with a zone, and no IPv4 prefix a mapped one.
	addr = addr.WithZone("").Unmap()
	switch {
	case forbidden(addr) || forbidden(embedded(addr)):
		return &RefusedError{Addr: addr, Never: true}
	case authored || public(addr) || within(p.Allow, addr):
		return nil
	}
	return &RefusedError{Addr: addr}
}

// Dialer gives a dialer that checks each address after the name is resolved and
// before it connects, so that DNS cannot give the check one answer and the
// connection another.
func (p Policy) Dialer(authored bool) *net.Dialer {
	return &net.Dialer{
		Timeout: connectTimeout,
		Control: func(_, address string, _ syscall.RawConn) error {
			resolved, err := netip.ParseAddrPort(address)
			if err != nil {
				return fmt.Errorf("checking the address %q: %w", address, err)
			}
			return p.Check(resolved.Addr(), authored)
		},
	}
}

func forbidden(addr netip.Addr) bool {
	return !addr.IsValid() || addr.IsLinkLocalUnicast() || addr.IsLinkLocalMulticast() || within(metadata, addr)
}

func public(addr netip.Addr) bool {
	// A server with only IPv6 reaches all of IPv4 through NAT64.
	if ssrf.IPv6NAT64Prefix.Contains(addr) {
		addr = embedded(addr)
	}
	return publicOnly.SafeAddr(addr) == nil
}

// embedded gives the IPv4 address that an IPv6 one leads to, or else the address itself.
func embedded(addr netip.Addr) netip.Addr {
	switch bytes := addr.As16(); {
	case within(endsInIPv4, addr):
		return netip.AddrFrom4([4]byte(bytes[12:]))
	case sixToFour.Contains(addr):
		return netip.AddrFrom4([4]byte(bytes[2:6]))
	}
	return addr
}

func within(ranges []netip.Prefix, addr netip.Addr) bool {
	return slices.ContainsFunc(ranges, func(prefix netip.Prefix) bool { return prefix.Contains(addr) })
}

func prefixes(texts ...string) []netip.Prefix {
	list := make([]netip.Prefix, len(texts))
	for i, text := range texts {
		list[i] = netip.MustParsePrefix(text)
	}
	return list
}
