package servertest

import (
	"os/exec"
	"syscall"
)

// dieWithParent covers a test process that panics or is killed, and so cleans up nothing.
func dieWithParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
