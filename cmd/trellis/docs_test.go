package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/internal/servertest"
)

var (
	codeBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	link      = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)$`)
	// A command ends where the shell's own syntax begins.
	commandLine = regexp.MustCompile(`(?m)(?:^|\$ |&& |=\S+ )trellis ([^|<>&#\n]*)`)
	word        = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|[^\s\\])+`)
)

// pages gives the manual's text by path.
func pages(t *testing.T) map[string]string {
	paths, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	texts := map[string]string{}
	for _, path := range append(paths, "../../README.md", "../../CONTRIBUTING.md", "../../bench/README.md") {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		texts[filepath.Clean(path)] = strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	return texts
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	all := pages(t)
	for path, text := range all {
		for _, found := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
			target := filepath.Join(filepath.Dir(path), cmp.Or(found[1], filepath.Base(path)))
			if _, err := os.Stat(target); !assert.NoError(t, err, path) || found[2] == "" {
				continue
			}
			var anchors []string
			for _, title := range heading.FindAllStringSubmatch(all[target], -1) {
				plain := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(title[1]), "")
				anchors = append(anchors, strings.ReplaceAll(plain, " ", "-"))
			}
			assert.Contains(t, anchors, found[2], "%s links to %s", path, target)
		}
	}
}

func TestTheManualsWorkflowsAreValidAndItsCommandsExist(t *testing.T) {
	h, workflows, commands := enginetest.New(t), 0, 0
	for path, text := range pages(t) {
		for _, block := range codeBlock.FindAllStringSubmatch(text, -1) {
			language, code := block[1], block[2]
			// The guide to plugins uses the types that its reader writes.
			if language == "yaml" && regexp.MustCompile(`(?ms)^key:.*^nodes:`).MatchString(code) && filepath.Base(path) != "plugins.md" {
				_, err := h.Validate([]byte(code))
				assert.NoError(t, err, "%s:\n%s", path, code)
				workflows++
			}
			if language != "sh" && language != "console" {
				continue
			}
			for _, line := range commandLine.FindAllStringSubmatch(code, -1) {
				root := rootCommand()
				root.PersistentFlags().Bool("json", false, "")
				args := word.FindAllString(line[1], -1)
				for i := range args {
					args[i] = strings.Trim(args[i], `'"`)
				}
				command, rest, err := root.Find(args)
				if assert.NoError(t, err, path) {
					assert.NoError(t, command.ParseFlags(rest), "%s: %s", path, line[0])
				}
				commands++
			}
		}
	}
	require.Greater(t, workflows, 5)
	require.Greater(t, commands, 30)
}

func TestThePageOnTheCommandLineNamesEveryCommandAndSetting(t *testing.T) {
	page := pages(t)[filepath.Clean("../../docs/cli.md")]
	for _, command := range rootCommand().Commands() {
		assert.True(t, strings.Contains(page, "`"+command.CommandPath()), command.CommandPath())
	}
	for _, command := range []*cobra.Command{serveCommand(), runCommand(), startCommand()} {
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			assert.True(t, strings.Contains(page, "`--"+flag.Name) || strings.HasPrefix(flag.Name, "oidc-"), "%s --%s", command.Name(), flag.Name)
		})
	}
}

// In a console block, … stands for any text. The server is killed before each block.
func TestTheTutorialGoesAsItSays(t *testing.T) {
	t.Parallel()
	folder, server := t.TempDir(), servertest.New(t, servertest.Options{})
	for _, block := range codeBlock.FindAllStringSubmatch(pages(t)[filepath.Clean("../../docs/tutorial.md")], -1) {
		switch language, code := block[1], block[2]; language {
		case "yaml":
			name, _, _ := strings.Cut(strings.TrimPrefix(code, "# "), "\n")
			write(t, folder, name, code)
		case "console":
			server.Restart()
			for _, step := range strings.Split("\n"+code, "\n$ ")[1:] {
				line, want, _ := strings.Cut(step, "\n")
				trellis := server.Command()
				shell := exec.CommandContext(t.Context(), "sh", "-c", `trellis() { "$0" "$@"; }; `+line, trellis.Path)
				shell.Dir, shell.Env = folder, trellis.Env
				pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(want)), "…", ".*")
				require.Regexp(t, "(?s)^"+pattern+"$", strings.TrimSpace(succeed(t, shell)), line)
			}
		}
	}
}
