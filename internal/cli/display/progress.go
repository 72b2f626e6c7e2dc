package display

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"
	"golang.org/x/term"

	"github.com/trellis-workflow/trellis/sdk/client"
)

const (
	// redrawEvery is also how long a run must take before it shows any progress.
	redrawEvery = 500 * time.Millisecond
	// defaultWidth is for a terminal that does not know its own.
	defaultWidth = 80

	eraseLine = "\r\x1b[K"
	// A line that wrapped, for wide characters or a narrowed window, could not be erased.
	wrapOff, wrapOn = "\x1b[?7l", "\x1b[?7h"
)

// Progress is a line that tells how an execution stands. It is drawn only on a
// terminal, and erased when it stops.
type Progress struct {
	w     io.Writer
	width int
	clock clockwork.Clock
	began time.Time

	mu     sync.Mutex
	timer  clockwork.Timer // nil unless the line is live
	status string
	drawn  bool
}

// StartProgress begins a progress line, which the caller must stop.
func StartProgress(w io.Writer) *Progress {
	return startProgress(w, terminalWidth(w), clockwork.NewRealClock())
}

// terminalWidth is 0 for what is not a terminal that can redraw a line.
func terminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" {
		return 0
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return 0
	}
	return cmp.Or(width, defaultWidth)
}

func startProgress(w io.Writer, width int, clock clockwork.Clock) *Progress {
	p := &Progress{w: w, width: width, clock: clock, began: clock.Now(), status: "running"}
	p.mu.Lock()
	defer p.mu.Unlock()
	if width > 0 {
		p.timer = clock.AfterFunc(redrawEvery, p.draw)
	}
	return p
}

// Live reports whether anyone can see the line.
func (p *Progress) Live() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.timer != nil
}

// Update sets what the line says from its next drawing on.
func (p *Progress) Update(e client.Execution) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.status = fmt.Sprintf("%s  %s  jobs: %d  %s", e.Workflow, e.Status, e.Jobs, firstWait(e))
}

// Write puts whole lines above the progress line.
func (p *Progress) Write(lines []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	return p.w.Write(lines)
}

// Stop erases the line for good.
func (p *Progress) Stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer != nil {
		p.timer.Stop()
		p.timer = nil
	}
	p.erase()
}

func (p *Progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer == nil {
		return
	}
	elapsed := p.clock.Since(p.began).Truncate(time.Second)
	line := shorten(elapsed.String()+"  "+Text(p.status), max(p.width-len("^C "), 1)) // room for the echo of Ctrl-C
	_, _ = io.WriteString(p.w, eraseLine+wrapOff+line+wrapOn)
	p.drawn = true
	p.timer.Reset(redrawEvery)
}

func (p *Progress) erase() {
	if p.drawn {
		_, _ = io.WriteString(p.w, eraseLine)
		p.drawn = false
	}
}
