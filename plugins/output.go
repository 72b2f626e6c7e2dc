package plugins

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync"
)

// maxLine is the most of one line that is kept. The rest is dropped.
const maxLine = 64 << 10

// output puts what a process writes into the server's log, line by line.
type output struct {
	logger *slog.Logger
	mask   func(string) string

	mu sync.Mutex
	// last is the line most likely to say why the process exited.
	last  string
	fatal bool
}

func newOutput(logger *slog.Logger, mask func(string) string) *output {
	return &output{logger: logger, mask: mask}
}

func (o *output) log(line string) {
	if line = strings.TrimSpace(line); line == "" {
		return
	}
	if o.mask != nil {
		line = o.mask(line)
	}
	o.logger.Info("a plugin wrote", "line", line)
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.fatal {
		// Go follows these with a stack, whose last line says nothing.
		o.last, o.fatal = line, strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ")
	}
}

func (o *output) lastWords() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.last == "" {
		return ""
	}
	return fmt.Sprintf(", having written %.500q", o.last)
}

// writer gives the destination for one of the process's streams.
func (o *output) writer() io.Writer { return &lineWriter{output: o} }

type lineWriter struct {
	output *output
	line   []byte
}

func (w *lineWriter) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		w.line = append(w.line, piece[:min(len(piece), maxLine-len(w.line))]...)
		if piece[len(piece)-1] == '\n' {
			w.output.log(string(w.line))
			w.line = w.line[:0]
		}
	}
	return len(data), nil
}
