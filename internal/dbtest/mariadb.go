package dbtest

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	_ "github.com/go-sql-driver/mysql" // for sql.Open
)

var errNoMariaDB = errors.New("the MariaDB server is not installed")

// mariaDBScript runs a server until its standard input closes, which happens even when this process is killed.
const mariaDBScript = `trap '' INT; "$@" & read -r _; kill -9 $!; wait; rm -rf "$SERVER_DIR"`

// mariaDB is the test process's throwaway MariaDB on loopback, started when first needed.
var mariaDB mariaDBServer

type mariaDBServer struct {
	once           sync.Once
	password, host string
	close          func() error
	err            error
}

// MariaDB gives the mysql:// URL of an empty database that is the test's own.
func MariaDB(tb testing.TB) string {
	tb.Helper()
	s := &mariaDB
	s.once.Do(func() { s.err = s.start() })
	if errors.Is(s.err, errNoMariaDB) && os.Getenv("TRELLIS_TEST_REQUIRE_DB") == "" {
		tb.Skip(s.err)
	}
	name := "trellis_test_" + strings.ToLower(rand.Text())
	err := s.err
	if err == nil {
		err = s.execute(tb.Context(), "CREATE DATABASE "+name+" CHARACTER SET utf8mb4")
	}
	if err != nil {
		tb.Fatalf("dbtest: %v", err)
	}
	return "mysql://tests:" + s.password + "@" + s.host + "/" + name
}

func (s *mariaDBServer) start() error {
	program, err := exec.LookPath("mariadbd")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/mariadbd") // which is not on every user's path
	}
	if err != nil {
		return errNoMariaDB
	}
	account, userErr := user.Current()
	port, portErr := freePort()
	if err := errors.Join(userErr, portErr); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "trellis-mariadb-")
	if err != nil {
		return fmt.Errorf("make MariaDB's folder: %w", err)
	}
	s.password, s.host = rand.Text(), "127.0.0.1:"+strconv.Itoa(port)
	s.close = func() error { return os.RemoveAll(dir) }
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()

	options := []string{
		"--no-defaults", "--user=" + account.Username, "--datadir=" + filepath.Join(dir, "data"), "--tmpdir=" + dir,
		"--skip-name-resolve", "--innodb-log-file-size=16M", "--innodb-flush-log-at-trx-commit=2",
	}
	if out, err := exec.CommandContext(ctx, "mariadb-install-db", append(options, "--skip-test-db")...).CombinedOutput(); err != nil {
		return fmt.Errorf("run mariadb-install-db: %w\n%s", err, out)
	}
	setup, log := filepath.Join(dir, "setup.sql"), filepath.Join(dir, "log.err")
	if err := os.WriteFile(setup, []byte("GRANT ALL ON *.* TO tests@'127.0.0.1' IDENTIFIED BY '"+s.password+"' WITH GRANT OPTION;\n"), 0o600); err != nil {
		return fmt.Errorf("write MariaDB's account: %w", err)
	}
	options = append(options, "--bind-address=127.0.0.1", "--port="+strconv.Itoa(port), "--socket="+filepath.Join(dir, "socket"),
		"--init-file="+setup, "--log-error="+log, "--max-connections=400")
	server := exec.Command("sh", append([]string{"-c", mariaDBScript, "sh", program}, options...)...)
	server.Env = append(os.Environ(), "SERVER_DIR="+dir)
	lifeline, err := server.StdinPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		return fmt.Errorf("start MariaDB: %w", err)
	}
	s.close = func() error { return errors.Join(lifeline.Close(), server.Wait()) }
	for err = s.execute(ctx, "DO 1"); err != nil && ctx.Err() == nil; err = s.execute(ctx, "DO 1") {
		time.Sleep(20 * time.Millisecond) // it gives no sign that it is ready
	}
	if err != nil {
		text, _ := os.ReadFile(log) // There may be none.
		return fmt.Errorf("reach MariaDB: %w\n%s", err, text[max(0, len(text)-2000):])
	}
	return nil
}

func (s *mariaDBServer) execute(ctx context.Context, statement string) error {
	db, err := sql.Open("mysql", "tests:"+s.password+"@tcp("+s.host+")/")
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, statement)
	return errors.Join(err, db.Close())
}
