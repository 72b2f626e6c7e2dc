//go:build unix

package plugins

import (
	"os/exec"
	"syscall"
)

// confine gives the plugin a process group, which keeps it from the terminal's
// Ctrl-C and lets its children be found.
func confine(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
}

func killChildren(pid int) {
	_ = syscall.Kill(-pid, syscall.SIGKILL) // it usually has none
}
