package engine

import (
	"time"

	"github.com/trellis-workflow/trellis/processor"
)

// host is the engine as a process sees it.
type host struct{ engine *Engine }

func (h host) Now() time.Time                        { return h.engine.clock.Now() }
func (h host) Env() map[string]any                   { return h.engine.catalog.view().env }
func (h host) CallbackURL(t processor.Ticket) string { return h.engine.ticketURL(t) }
