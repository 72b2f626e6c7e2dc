package egress

import (
	"errors"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func mustPolicy(t *testing.T, entries ...string) Policy {
	t.Helper()
	policy, err := ParsePolicy(entries)
	require.NoError(t, err)
	return policy
}

// These tests judge addresses as values, and open no connection.
func TestCheck(t *testing.T) {
	type reach struct{ fromData, withPrivate, withEverything, authored bool }
	for want, addresses := range map[reach][]string{
		{true, true, true, true}: {"93.184.216.34", "2606:4700::1111", "::ffff:93.184.216.34", "64:ff9b::5db8:d822"},
		{false, true, true, true}: {
			"127.0.0.1", "127.8.8.8", "10.0.0.1", "172.31.255.255", "192.168.1.1", "100.64.0.1",
			"::1", "::1%lo", "fd12::1", "fd12::1%eth0", "::ffff:127.0.0.1", "::ffff:10.0.0.1",
		},
		{false, false, true, true}: {
			"0.0.0.0", "0.1.2.3", "::", "::ffff:0.0.0.0", "198.18.0.1", "255.255.255.255", "239.1.1.1", "fec0::1",
			"64:ff9b::7f00:1", "64:ff9b::a00:1", "64:ff9b:1::5db8:d822", "2002:7f00:1::", "::127.0.0.1", "2001::1",
		},
		{}: {
			"169.254.169.254", "169.254.170.2", "fe80::1", "fe80::1%eth0", "ff02::1", "::ffff:169.254.169.254",
			"64:ff9b::a9fe:a9fe", "64:ff9b::a9fe:a9fe%eth0", "64:ff9b:1::a9fe:a9fe", "2002:a9fe:a9fe::", "::169.254.169.254",
			"::ffff:0:a9fe:a9fe", "100.100.100.200", "168.63.129.16", "192.0.0.192", "fd00:ec2::254", "fd00:ec2::254%eth0", "fd20:ce::254",
		},
	} {
		for _, text := range addresses {
			addr := netip.MustParseAddr(text)
			require.Equal(t, want, reach{
				fromData:       Policy{}.Check(addr, false) == nil,
				withPrivate:    mustPolicy(t, "private").Check(addr, false) == nil,
				withEverything: mustPolicy(t, "0.0.0.0/0", "::/0", text).Check(addr, false) == nil,
				authored:       Policy{}.Check(addr, true) == nil,
			}, text)
		}
	}
}

func TestRefusalNamesTheMend(t *testing.T) {
	addr := netip.MustParseAddr("::ffff:10.1.2.3")
	require.ErrorContains(t, Policy{}.Check(addr, false), "--allow-hosts 10.1.2.3")
	require.NoError(t, mustPolicy(t, "10.1.2.3").Check(addr, false))

	refusal, ok := errors.AsType[*RefusedError](Policy{}.Check(netip.MustParseAddr("fe80::1"), true))
	require.True(t, ok)
	require.NotContains(t, refusal.Error(), "--allow-hosts")
}

func TestParsePolicy(t *testing.T) {
	require.Equal(t,
		prefixes("10.1.0.0/16", "192.168.0.7/32", "fd00::1/128", "10.0.0.0/8"),
		mustPolicy(t, " 10.1.2.3/16", "192.168.0.7", "", "fd00::1%eth0", "::ffff:10.0.0.0/104").Allow)
	require.Equal(t, private, mustPolicy(t, "Private").Allow)
	for _, entry := range []string{"db.internal", "10.0.0.0/33", "10.0.0.1:80"} {
		_, err := ParsePolicy([]string{entry})
		require.ErrorContains(t, err, entry)
	}
}
