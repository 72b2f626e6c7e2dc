//go:build !linux

package servertest

import "os/exec"

// dieWithParent does nothing here, so only a test's cleanup ends its processes.
func dieWithParent(*exec.Cmd) {}
