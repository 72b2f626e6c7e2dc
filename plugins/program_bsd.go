//go:build unix && !linux

package plugins

import "syscall"

// dieWithParent does nothing here, so a plugin must see its standard input close.
func dieWithParent(*syscall.SysProcAttr) {}
