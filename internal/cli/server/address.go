package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/trellis-workflow/trellis/engine"
)

// listen opens the address, and gives the URL at which others reach it.
func listen(ctx context.Context, address, publicURL string) (net.Listener, string, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, "", fmt.Errorf("--listen must be a host and a port, such as %s: %w", DefaultAddress, err)
	}
	switch wildcard := resolved.IP == nil || resolved.IP.IsUnspecified(); {
	case publicURL == "" && wildcard:
		return nil, "", fmt.Errorf("--url is required with the wildcard address %q: callback URLs need the address at which others reach this server", address)
	case publicURL != "" && !IsBaseURL(publicURL):
		return nil, "", errors.New("--url must be an http or https URL with no user, query or fragment, such as https://trellis.example.com")
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", resolved.String())
	if err != nil {
		return nil, "", fmt.Errorf("%w; choose another address with --listen", err)
	}
	return listener, cmp.Or(publicURL, "http://"+listener.Addr().String()), nil
}

// IsBaseURL reports whether a path can be added to the text and handed to others.
func IsBaseURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" && u.User == nil &&
		!strings.ContainsAny(text, "?# ")
}

// describeDatabase names the database without its password. It refuses a URL
// that the driver would misread, since its errors would quote the pieces.
func describeDatabase(config engine.Config) (string, error) {
	if config.Database == "" {
		return filepath.Join(config.DataDir, engine.DatabaseFile), nil
	}
	scheme, rest, _ := strings.Cut(config.Database, "://")
	if scheme != "postgres" && scheme != "postgresql" {
		return "", errors.New("--db must be a postgres:// URL; leave it out to use SQLite in the data folder")
	}
	parsed, err := pgxpool.ParseConfig(config.Database)
	if err != nil || hasStrayAt(rest) {
		return "", errors.New("--db is not a valid PostgreSQL URL (not shown, as it may hold a password): " +
			"check its port, its settings and the files they name, and percent-encode any of @ / ? % in the password")
	}
	conn := parsed.ConnConfig
	return "postgres://" + net.JoinHostPort(conn.Host, strconv.Itoa(int(conn.Port))) + "/" + conn.Database, nil
}

// hasStrayAt reports whether a URL, after its scheme, has an @ that does not end
// its user part and is not in a setting's value.
func hasStrayAt(rest string) bool {
	address, settings, _ := strings.Cut(rest, "?")
	firstSetting, _, _ := strings.Cut(settings, "=")
	at := strings.LastIndexByte(address, '@')
	return at >= 0 && strings.ContainsAny(address[:at], "@/") || strings.Contains(firstSetting, "@")
}
