//go:build !unix

package plugins

import "os/exec"

func confine(*exec.Cmd) {}

func killChildren(int) {}
