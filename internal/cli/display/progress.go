package display

import (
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

	eraseLine = "\r\x1b[K"
	// A line that wrapped could not be erased, so the terminal is asked to clip it.
	wrapOff, wrapOn = "\x1b[?7l", "\x1b[?7h"
)

// Progress is a line that tells how an execution stands. It is drawn only on a
// terminal, and erased when it stops.
type Progress struct {
	w     io.Writer
	clock clockwork.Clock
	began time.Time

	mu     sync.Mutex
	timer  clockwork.Timer // nil unless the line is live
	status string
	drawn  bool
}

// StartProgress begins a progress line, which the caller must stop.
func StartProgress(w io.Writer) *Progress {
	file, ok := w.(*os.File)
	return startProgress(w, ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb", clockwork.NewRealClock())
}

func startProgress(w io.Writer, terminal bool, clock clockwork.Clock) *Progress {
	p := &Progress{w: w, clock: clock, began: clock.Now(), status: "running"}
	p.mu.Lock()
	defer p.mu.Unlock()
	if terminal {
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
	_, _ = fmt.Fprintf(p.w, "%s%s%s  %s%s", eraseLine, wrapOff, elapsed, Text(p.status), wrapOn)
	p.drawn = true
	p.timer.Reset(redrawEvery)
}

func (p *Progress) erase() {
	if p.drawn {
		_, _ = io.WriteString(p.w, eraseLine)
		p.drawn = false
	}
}
