package cli

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/reference"
	"github.com/trellis-workflow/trellis/nodes"
)

// SchemaFile is where Init writes the schema: hidden, so that apply does not take it for a workflow.
const SchemaFile = ".trellis.schema.json"

//go:embed starter.yaml
var starter string

var notInKey = regexp.MustCompile(`[^A-Za-z0-9]+`)

// Init writes a starter workflow, whose key comes from the file's name.
func Init(cmd *cobra.Command, path string) error {
	extension := filepath.Ext(path)
	if !slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(extension)) {
		return fmt.Errorf("%s must end in .yaml or .yml", path)
	}
	name := strings.TrimSuffix(filepath.Base(path), extension)
	key := strings.Trim(notInKey.ReplaceAllString(name[:min(len(name), nodes.MaxKeyLength)], "-"), "-")
	schema, err := fileSchema(cmd, "")
	if err != nil {
		return err
	}
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already; name another file", path)
	} else if err != nil {
		return err
	}
	_, err = strings.NewReplacer("{schema}", SchemaFile, "{key}", strconv.Quote(cmp.Or(key, "starter"))).WriteString(f, starter)
	if err := errors.Join(err, f.Close(), os.WriteFile(filepath.Join(folder, SchemaFile), schema, 0o644)); err != nil {
		return err
	}
	return Say(cmd, map[string]string{"file": path}, `wrote %s; try: trellis run %[1]q --input '{"price": 60, "qty": 2}'`, path)
}

// PrintSchema prints the workflow file's schema, with the node types of the plugins in a folder.
func PrintSchema(cmd *cobra.Command, plugins string) error {
	schema, err := fileSchema(cmd, plugins)
	if err == nil {
		_, err = cmd.OutOrStdout().Write(schema)
	}
	return err
}

func fileSchema(cmd *cobra.Command, plugins string) (schema jsontext.Value, err error) {
	err = withQuietEngine(cmd, plugins, func(eng *engine.Engine) (err error) {
		schema, err = reference.FileSchema(eng.Instructions(), eng.Triggers())
		return err
	})
	return append(schema, '\n'), err
}

// Graph prints a workflow as Mermaid. It checks only the file's shape, so it needs no plugins.
func Graph(cmd *cobra.Command, path string) error {
	f := readFile(path)
	var parsed *nodes.File
	if len(f.Problems) == 0 {
		parsed, f.Problems = nodes.Parse(f.data)
	}
	if len(f.Problems) > 0 {
		f.writeProblems(cmd.ErrOrStderr())
		return problemsFound(len(f.Problems))
	}
	return Print(cmd, map[string]string{"mermaid": parsed.Workflow.Mermaid()}, func(w io.Writer, result map[string]string) error {
		_, err := io.WriteString(w, result["mermaid"])
		return err
	})
}
