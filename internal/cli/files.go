package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/internal/cli/display"
	"github.com/trellis-workflow/trellis/nodes"
)

// file is a workflow file, and what became of it.
type file struct {
	Path     string         `json:"file"`
	Key      string         `json:"key,omitzero"`
	Version  int            `json:"version,omitzero"`
	Changed  *bool          `json:"changed,omitzero"`
	Problems nodes.Problems `json:"problems"`
	// Troubles keep the saved workflow's triggers from firing.
	Troubles []string `json:"troubles,omitempty"`

	data []byte
}

// readFile reads just past the limit, and leaves it to the parser to say so.
func readFile(path string) *file {
	f := &file{Path: path}
	opened, err := os.Open(path)
	if err == nil {
		f.data, err = io.ReadAll(io.LimitReader(opened, nodes.MaxFileSize+1))
		err = errors.Join(err, opened.Close())
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	f.note(err)
	return f
}

// readFiles reads each of the paths once, and for a folder the workflow files under it.
func readFiles(paths []string) (files []*file, err error) {
	seen := map[string]bool{}
	for _, path := range paths {
		found := []string{path}
		if info, statErr := os.Stat(path); statErr == nil && info.IsDir() {
			if found, err = filesUnder(path, false); err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
		}
		for _, path := range found {
			if clean := filepath.Clean(path); !seen[clean] {
				seen[clean], files = true, append(files, readFile(path))
			}
		}
	}
	return files, nil
}

// filesUnder finds the workflow files in a folder or, instead, the files of test cases.
func filesUnder(folder string, tests bool) (paths []string, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		switch hidden := strings.HasPrefix(entry.Name(), "."); {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && isTestFile(path) == tests && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))):
			paths = append(paths, filepath.Join(folder, path))
		}
		return nil
	})
	if err == nil && len(paths) == 0 && tests {
		err = errors.New("the folder has no .test.yaml file")
	} else if err == nil && len(paths) == 0 {
		err = errors.New("the folder has no .yaml, .yml or .json file")
	}
	return paths, err
}

// note adds an error to the file's problems.
func (f *file) note(err error) {
	if problems, ok := errors.AsType[nodes.Problems](err); ok {
		f.Problems = append(f.Problems, problems...)
	} else if err != nil {
		f.Problems = append(f.Problems, nodes.Problem{Message: err.Error()})
	}
}

// writeProblems uses the form that editors know: file:line:column: text.
func (f *file) writeProblems(w io.Writer) {
	for _, problem := range f.Problems {
		place := f.Path
		if problem.Line > 0 {
			place += fmt.Sprintf(":%d:%d", problem.Line, max(problem.Column, 1))
		}
		problem.Line = 0
		_ = display.Line(w, "%s: %s", place, problem) // there is nowhere left to tell of it
	}
}

// report tells what became of each file, and fails if any has a problem.
func report(cmd *cobra.Command, files []*file, outcome func(*file) string) error {
	err := Print(cmd, files, func(w io.Writer, files []*file) error {
		for _, f := range files {
			if len(f.Problems) > 0 {
				f.writeProblems(cmd.ErrOrStderr())
			} else if err := display.Line(w, "%s: %s", f.Path, outcome(f)); err != nil {
				return err
			}
		}
		return nil
	})
	problems := 0
	for _, f := range files {
		problems += len(f.Problems)
	}
	return errors.Join(err, problemsFound(problems))
}

func problemsFound(count int) error {
	switch count {
	case 0:
		return nil
	case 1:
		return errors.New("found 1 problem")
	}
	return fmt.Errorf("found %d problems", count)
}
