package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/trellis-workflow/trellis/internal/dbtest"
)

// A postgresServer gives each engine an empty database of its own, and removes them when closed.
type postgresServer interface {
	NewDatabase(ctx context.Context) (databaseURL string, err error)
	Close() error
}

// openPostgres uses the server at serverURL or, if that is empty, starts one with default settings.
func openPostgres(ctx context.Context, serverURL string) (postgresServer, error) {
	if serverURL == "" {
		server, err := dbtest.Start(ctx)
		if err != nil {
			return nil, fmt.Errorf("start a throwaway PostgreSQL (-db uses a running one instead): %w", err)
		}
		return throwawayPostgres{server}, nil
	}
	parsed, err := url.Parse(serverURL)
	if err != nil || !strings.HasPrefix(parsed.Scheme, "postgres") {
		return nil, errors.New("-db must be a postgres:// URL") // url.Parse's error would show the password
	}
	return &borrowedPostgres{url: *parsed}, nil
}

type throwawayPostgres struct{ *dbtest.Server }

func (p throwawayPostgres) Close() error {
	p.Server.Close()
	return nil
}

// borrowedPostgres is somebody's own server, whose databases are left as they are.
type borrowedPostgres struct {
	url     url.URL
	created []string
}

func (p *borrowedPostgres) NewDatabase(ctx context.Context) (string, error) {
	name := "trellis_bench_" + strings.ToLower(rand.Text())
	// Noted first: a statement that is interrupted may still take effect.
	p.created = append(p.created, name)
	if err := p.exec(ctx, "CREATE DATABASE "+name); err != nil {
		return "", err
	}
	scratch, query := p.url, p.url.Query()
	query.Del("dbname") // either would override the path
	query.Del("database")
	scratch.Path, scratch.RawQuery = "/"+name, strings.ReplaceAll(query.Encode(), "+", "%20")
	return scratch.String(), nil
}

func (p *borrowedPostgres) Close() error {
	var errs []error
	for _, name := range p.created {
		errs = append(errs, p.exec(context.Background(), "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)"))
	}
	return errors.Join(errs...)
}

func (p *borrowedPostgres) exec(ctx context.Context, statement string) error {
	return withConnection(ctx, p.url.String(), func(ctx context.Context, conn *pgx.Conn) error {
		if _, err := conn.Exec(ctx, statement); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
		}
		return nil
	})
}

// describePostgres gives the server's version and the settings that decide what a commit costs.
func describePostgres(ctx context.Context, databaseURL string) (description string, err error) {
	const query = `SELECT format('PostgreSQL %s, fsync %s, synchronous_commit %s',
		current_setting('server_version'), current_setting('fsync'), current_setting('synchronous_commit'))`
	err = withConnection(ctx, databaseURL, func(ctx context.Context, conn *pgx.Conn) error {
		return conn.QueryRow(ctx, query).Scan(&description)
	})
	return description, err
}

func withConnection(ctx context.Context, databaseURL string, use func(context.Context, *pgx.Conn) error) error {
	ctx, cancel := context.WithTimeout(ctx, runLimit)
	defer cancel()
	conn, err := pgx.Connect(ctx, databaseURL)
	if err != nil {
		return err
	}
	return errors.Join(use(ctx, conn), conn.Close(ctx))
}
