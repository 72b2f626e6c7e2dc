package plugins

import (
	"cmp"
	"time"
)

// Status says how a plugin stands.
type Status string

// The statuses of a plugin.
const (
	Starting   Status = "starting"
	Running    Status = "running"
	Restarting Status = "restarting" // it crashed or hung, and keeps its types
	Broken     Status = "broken"     // it cannot be started, and has no types until it can
	Conflict   Status = "conflict"   // it runs, but a type that it claims is another's
)

// Health is how one plugin stands.
type Health struct {
	// Name is that of its file.
	Name   string
	Status Status
	// Since is when it last started or failed.
	Since time.Time
	// Types lists the node types that it claims.
	Types []string
	// Error is what is wrong now. A running plugin has one if its file has been
	// replaced by one that cannot be started.
	Error string
	// Crashes counts the times that it has crashed or hung, and LastCrash says how.
	Crashes   int
	LastCrash string
	// PID is 0 unless it is running.
	PID int
	// Verified is true if it is running and its file matched a checksum.
	Verified bool
}

// Health tells how each plugin stands, sorted by name.
func (h *Host) Health() []Health {
	h.mu.Lock()
	defer h.mu.Unlock()
	var all []Health
	for _, p := range h.sorted() {
		health := Health{
			Name: p.name, Status: p.status, Since: p.since, Types: p.typeNames(),
			Error: cmp.Or(p.trouble, p.conflict), Crashes: p.crashes, LastCrash: p.lastCrash,
		}
		if p.process != nil {
			health.PID, health.Verified = p.process.pid, p.process.verified
			if p.conflict != "" {
				health.Status = Conflict
			}
		}
		all = append(all, health)
	}
	return all
}
