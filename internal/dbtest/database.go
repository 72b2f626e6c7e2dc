package dbtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5"
)

// createDatabase makes an empty database on the server at the URL admin. Its name
// is random, so that several test processes can share one server.
func createDatabase(ctx context.Context, admin string) (name, databaseURL string, err error) {
	address, err := url.Parse(admin)
	if err != nil || (address.Scheme != "postgres" && address.Scheme != "postgresql") {
		// Neither the URL nor err is shown: they may hold a password.
		return "", "", errors.New("the server's address is not a postgres:// URL")
	}
	name = "trellis_test_" + strings.ToLower(rand.Text())
	// Nobody can connect to template0, so copying it never finds it busy.
	if err := execute(ctx, admin, "CREATE DATABASE "+name+" TEMPLATE template0"); err != nil {
		return "", "", fmt.Errorf("create a database: %w", err)
	}
	address.Path = "/" + name
	if query := address.Query(); query.Has("dbname") { // It would override the path.
		query.Del("dbname")
		address.RawQuery = query.Encode()
	}
	return name, address.String(), nil
}

func dropDatabase(ctx context.Context, admin, name string) error {
	if err := execute(ctx, admin, "DROP DATABASE "+name+" WITH (FORCE)"); err != nil {
		return fmt.Errorf("drop database %s: %w", name, err)
	}
	return nil
}

// execute runs a statement on a connection of its own, so that nothing stays open
// for a leak check to find.
func execute(ctx context.Context, url, statement string) error {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement)
	return errors.Join(err, conn.Close(ctx))
}
