package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/variables"
)

var errInterrupted = errors.New("interrupted")

// InputFlag adds --input.
func InputFlag(flags *pflag.FlagSet, source *string) {
	flags.StringVar(source, "input", "{}", "the input as `JSON`, @file to read it from a file, or - for standard input")
}

// ReadInput gives the value that --input stands for.
func ReadInput(cmd *cobra.Command, source string) (input any, err error) {
	text := []byte(source)
	if path, isFile := strings.CutPrefix(source, "@"); isFile {
		text, err = readTextFile(path)
	} else if source == "-" {
		text, err = interruptible(cmd.Context(), func() ([]byte, error) { return readText(cmd.InOrStdin(), variables.MaxSize) })
	}
	if err == nil {
		input, err = variables.Decode(text)
	}
	if err == nil {
		return input, nil
	}
	if info, statErr := os.Stat(source); statErr == nil && info.Mode().IsRegular() {
		return nil, fmt.Errorf("--input is not JSON; to read the file, write --input @%s", source)
	}
	return nil, fmt.Errorf("--input: %w", err)
}

// ReadSecret reads a secret from standard input, unseen if that is a terminal.
// The line break that ends it is not part of it.
func ReadSecret(cmd *cobra.Command, name string) (string, error) {
	read := func() ([]byte, error) { return readText(cmd.InOrStdin(), engine.MaxVariableSize) }
	terminal := int(os.Stdin.Fd())
	if state, err := term.GetState(terminal); err == nil {
		cmd.PrintErrf("Value of %s: ", oneLine(name))
		defer cmd.PrintErrln()
		defer func() { _ = term.Restore(terminal, state) }() // an interrupted read leaves the echo off
		read = func() ([]byte, error) { return term.ReadPassword(terminal) }
	}
	secret, err := interruptible(cmd.Context(), read)
	if err != nil {
		return "", fmt.Errorf("reading the secret: %w", err)
	}
	return strings.TrimRight(string(secret), "\r\n"), nil
}

func readTextFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	text, err := readText(file, variables.MaxSize)
	return text, errors.Join(err, file.Close())
}

// readText reads text in the encoding that its byte-order mark names, or else UTF-8.
func readText(r io.Reader, limit int) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), int64(limit)+1))
	if len(text) > limit {
		return nil, fmt.Errorf("larger than the limit of %d MiB", limit>>20)
	}
	return text, err
}

// interruptible lets Ctrl-C end a read that takes no context, by leaving it behind.
func interruptible(ctx context.Context, read func() ([]byte, error)) ([]byte, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return data, err
	case <-ctx.Done():
		return nil, errInterrupted
	}
}
