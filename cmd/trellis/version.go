package main

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/internal/cli"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print this program's version",
		Example: `  trellis version --json`,
		Args:    cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			platform := runtime.GOOS + "/" + runtime.GOARCH
			return cli.Say(cmd, map[string]string{"version": version(), "go": runtime.Version(), "platform": platform},
				"trellis %s (%s, %s)", version(), runtime.Version(), platform)
		},
	}
}

// version is the module's version, which go build takes from the repository.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
