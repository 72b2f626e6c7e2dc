package scaffold

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
)

const modulePath = "github.com/trellis-workflow/trellis"

var (
	release    = regexp.MustCompile(`^v\d+\.\d+\.\d+$`)
	moduleLine = regexp.MustCompile(`(?m)^module ` + regexp.QuoteMeta(modulePath) + `\s*$`)
)

// Source is where a plugin gets the SDK: a published version, or a checkout in Dir.
type Source struct {
	Version string `json:"version"`
	Dir     string `json:"dir,omitzero"`
}

// FindSource gives the checkout if one is named. Otherwise it gives this
// program's own version if that is published, or else the checkout that it was built in.
func FindSource(checkout string) (Source, error) {
	if checkout != "" {
		return checkoutAt(checkout)
	}
	if info, ok := debug.ReadBuildInfo(); ok && published(info.Main) {
		return Source{Version: info.Main.Version}, nil
	}
	if _, file, _, ok := runtime.Caller(0); ok && filepath.IsAbs(file) {
		if source, err := checkoutAt(filepath.Join(file, "..", "..", "..")); err == nil {
			return source, nil
		}
	}
	return Source{}, errors.New("this program is not a published version of Trellis; name a checkout of its source with --trellis")
}

// published is true of a module that was downloaded or built at a release's tag.
// The version stamped on any other build names a commit that may exist nowhere else.
func published(module debug.Module) bool {
	return module.Path == modulePath && (module.Sum != "" || release.MatchString(module.Version))
}

func checkoutAt(dir string) (Source, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Source{}, err
	}
	if file, err := os.ReadFile(filepath.Join(dir, "go.mod")); err != nil || !moduleLine.Match(file) {
		return Source{}, fmt.Errorf("%s is not a checkout of Trellis: it has no go.mod for %s", dir, modulePath)
	}
	return Source{Version: "v0.0.0", Dir: dir}, nil
}
