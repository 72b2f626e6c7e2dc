package dbtest

import "syscall"

var watcherCommand = []string{
	"powershell", "-NoProfile", "-Command",
	`[Console]::In.ReadToEnd(); & $env:PG_CTL stop --mode=immediate; Remove-Item -Recurse -Force -LiteralPath $env:SERVER_DIR`,
}

// takeOwnership has nothing to hand over: on Windows, initdb and pg_ctl drop an
// administrator's rights themselves.
func takeOwnership(string) (*syscall.SysProcAttr, error) {
	// In a group of its own, the watcher outlives a Ctrl-C that ends the tests.
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}, nil
}
