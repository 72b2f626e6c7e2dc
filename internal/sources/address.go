package sources

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
)

// Kind is a family of databases.
type Kind string

// The kinds of source. MySQL includes MariaDB.
const (
	Postgres Kind = "postgres"
	MySQL    Kind = "mysql"
	SQLite   Kind = "sqlite"
)

// Address is a source's URL, in one form for each kind.
type Address struct {
	Kind Kind
	url  *url.URL
}

// No message here quotes the address, which may hold a password.
var (
	errScheme = errors.New("want postgres://user:password@host/database, mysql://user:password@host/database or sqlite:///path/to/file")
	errURL    = errors.New("not a valid URL; in a password, write / as %2F, ? as %3F, # as %23 and % as %25")

	// driverHost is the Go driver's way to write a host.
	driverHost = regexp.MustCompile(`(^|@)tcp\(([^()@]*)\)/`)
)

// ParseAddress reads a source's URL. A relative SQLite path starts at the working folder.
func ParseAddress(text string) (Address, error) {
	scheme, rest, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(text), "jdbc:"), ":")
	// Python's libraries name their driver after a plus.
	scheme, _, _ = strings.Cut(strings.ToLower(scheme), "+")
	switch scheme {
	case "postgres", "postgresql":
		return serverAddress(Postgres, rest)
	case "mysql", "mysql2", "mariadb":
		return serverAddress(MySQL, rest)
	case "sqlite", "sqlite3", "file":
		return fileAddress(rest)
	}
	return Address{}, errScheme
}

func serverAddress(kind Kind, rest string) (Address, error) {
	rest, ok := strings.CutPrefix(rest, "//")
	if !ok {
		return Address{}, errScheme
	}
	u, err := url.Parse(string(kind) + "://" + driverHost.ReplaceAllString(rest, "$1$2/"))
	// An @ after the host means that the password was taken for something else.
	if err != nil || u.Fragment != "" || strings.Contains(u.Path, "@") || u.Path == "" && u.User == nil && u.Host != "" && strings.Contains(u.RawQuery, "@") {
		return Address{}, errURL
	}
	if kind == MySQL && len(u.Path) < 2 {
		return Address{}, errors.New("name the database, as in mysql://user:password@host/database")
	}
	return Address{kind, u}, nil
}

func fileAddress(rest string) (Address, error) {
	path, query, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(rest, "//localhost"), "//"), "?")
	path, pathErr := url.PathUnescape(path)
	options, queryErr := url.ParseQuery(query)
	if pathErr != nil || queryErr != nil {
		return Address{}, errors.New("not a valid URL; in a path, write ? as %3F and % as %25")
	}
	if strings.Trim(path, "/") == "" || strings.Contains(path, ":memory:") || options.Get("mode") == "memory" {
		return Address{}, errors.New("name a file, as in sqlite:///path/to/file; a database in memory would be lost")
	}
	for name := range options {
		if name != "mode" {
			return Address{}, fmt.Errorf("unknown option %.40q; a SQLite address takes only mode=ro, rw or rwc", name)
		}
	}
	if len(path) > 1 && filepath.VolumeName(path[1:]) != "" {
		path = path[1:]
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return Address{}, fmt.Errorf("finding the file: %w", err)
	}
	return Address{SQLite, &url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode()}}, nil
}

// URL gives the address with its password.
func (a Address) URL() string { return a.url.String() }

// Password gives the password, or "" if there is none.
func (a Address) Password() string {
	password, _ := a.url.User.Password()
	return cmp.Or(a.url.Query().Get("password"), password)
}

func (a Address) file() string {
	if filepath.VolumeName(a.url.Path[1:]) != "" {
		return filepath.FromSlash(a.url.Path[1:])
	}
	return a.url.Path
}
