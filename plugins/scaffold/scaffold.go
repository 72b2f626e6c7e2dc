// Package scaffold writes the module with which a new plugin begins.
package scaffold

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"text/template"
)

//go:embed template
var templates embed.FS

var pluginName = regexp.MustCompile(`^[a-z][a-zA-Z0-9]*([-_][a-zA-Z0-9]+)*$`)

// Plugin is a module that has been written.
type Plugin struct {
	Dir  string `json:"dir"`
	Name string `json:"name"`
	// Type is its node type: the name, in camel case.
	Type    string `json:"type"`
	Trellis Source `json:"trellis"`
}

// Write makes a plugin's module in a folder that is new or empty, and names the
// plugin after that. Before it builds, it needs [Plugin.Resolve].
func Write(dir string, trellis Source) (Plugin, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return Plugin{}, err
	}
	p := Plugin{Dir: dir, Name: filepath.Base(absolute), Trellis: trellis}
	if !pluginName.MatchString(p.Name) {
		return p, fmt.Errorf("%q cannot name a plugin; start with a small letter, and use letters, digits and dashes, as in send-invoice", p.Name)
	}
	for i, word := range strings.FieldsFunc(p.Name, func(r rune) bool { return r == '-' || r == '_' }) {
		if i > 0 {
			word = strings.ToUpper(word[:1]) + word[1:]
		}
		p.Type += word
	}
	if entries, err := os.ReadDir(dir); len(entries) > 0 {
		return p, fmt.Errorf("%s is not empty; choose another name", dir)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return p, err
	}

	files, err := p.render()
	if err == nil {
		err = os.MkdirAll(dir, 0o755)
	}
	for name, content := range files {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), content, 0o644)
		}
	}
	return p, err
}

func (p Plugin) render() (map[string][]byte, error) {
	parsed, err := template.ParseFS(templates, "template/*")
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, file := range parsed.Templates() {
		var content bytes.Buffer
		if err := file.Execute(&content, p); err != nil {
			return nil, err
		}
		files[strings.TrimSuffix(file.Name(), ".tmpl")] = content.Bytes()
	}
	if p.Trellis.Dir != "" {
		// With the checkout's sums, what it has downloaded needs no network.
		files["go.sum"], err = os.ReadFile(filepath.Join(p.Trellis.Dir, "go.sum"))
	}
	return files, err
}

// Resolve has the go command complete go.mod and go.sum. Unlike go mod tidy, it
// fetches only what the plugin and its test are built from.
func (p Plugin) Resolve(ctx context.Context) error {
	cmd := exec.CommandContext(ctx, "go", "list", "-mod=mod", "-buildvcs=false", "-deps", "-test", ".")
	var problems bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr = p.Dir, append(os.Environ(), "GOWORK=off"), &problems
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s is written, but its dependencies are not fetched; run go mod tidy in it (%w)\n%s", p.Dir, err, bytes.TrimSpace(problems.Bytes()))
	}
	return nil
}
