package nodes

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// Retention says how long executions are kept once they have finished. What is
// zero falls back to All, then to the server's setting, and then to for ever. In
// a file, a plain duration stands for All.
type Retention struct {
	All       Duration `json:"all,omitzero"`
	Completed Duration `json:"completed,omitzero"`
	Failed    Duration `json:"failed,omitzero"`
	Cancelled Duration `json:"cancelled,omitzero"`
	TimedOut  Duration `json:"timedout,omitzero"`
}

// Or gives r with a duration for each status that it or the fallback has one for.
func (r Retention) Or(fallback Retention) Retention {
	return Retention{
		Completed: cmp.Or(r.Completed, r.All, fallback.Completed, fallback.All),
		Failed:    cmp.Or(r.Failed, r.All, fallback.Failed, fallback.All),
		Cancelled: cmp.Or(r.Cancelled, r.All, fallback.Cancelled, fallback.All),
		TimedOut:  cmp.Or(r.TimedOut, r.All, fallback.TimedOut, fallback.All),
	}
}

// Set adds the settings in a text such as "30d", "completed=7d,failed=90d" or "30d,failed=90d".
func (r *Retention) Set(text string) error {
	fields := map[string]*Duration{"all": &r.All, "completed": &r.Completed, "failed": &r.Failed, "cancelled": &r.Cancelled, "timedout": &r.TimedOut}
	for setting := range strings.SplitSeq(text, ",") {
		name, length, named := strings.Cut(setting, "=")
		if name = strings.TrimSpace(name); !named {
			name, length = "all", setting
		}
		field := fields[name]
		if field == nil {
			return fmt.Errorf("unknown status %s; use completed, failed, cancelled or timedout", mention(name))
		}
		if *field != 0 {
			return fmt.Errorf("there are two durations for %s", name)
		}
		if err := field.UnmarshalText([]byte(length)); err != nil {
			return err
		}
		if *field == 0 {
			return errors.New("a duration cannot be zero; leave it out to keep executions for ever")
		}
	}
	return nil
}
