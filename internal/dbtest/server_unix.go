//go:build unix

package dbtest

import (
	"errors"
	"fmt"
	"os"
	"os/user"
	"strconv"
	"syscall"
)

var watcherCommand = []string{"sh", "-c", `read -r _; "$PG_CTL" stop --mode=immediate; rm -rf "$SERVER_DIR"`}

// takeOwnership gives dir to the user who will run the server, and says how to
// run programs as that user. PostgreSQL refuses to run as root.
func takeOwnership(dir string) (*syscall.SysProcAttr, error) {
	// In a group of its own, the watcher outlives a Ctrl-C that ends the tests.
	owner := &syscall.SysProcAttr{Setpgid: true}
	if os.Geteuid() != 0 {
		return owner, nil
	}
	account, err := user.Lookup("postgres")
	if err != nil {
		return nil, fmt.Errorf("find a user other than root to run PostgreSQL: %w", err)
	}
	uid, uidErr := strconv.Atoi(account.Uid)
	gid, gidErr := strconv.Atoi(account.Gid)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return nil, fmt.Errorf("read the ids of the user postgres: %w", err)
	}
	if err := os.Chown(dir, uid, gid); err != nil {
		return nil, fmt.Errorf("give PostgreSQL its folder: %w", err)
	}
	owner.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return owner, nil
}
