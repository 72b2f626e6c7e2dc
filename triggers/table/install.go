package table

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/internal/sources"
	"github.com/trellis-workflow/trellis/triggers"
)

type trigger struct {
	triggers.Trigger
	pool *sources.Pool
	// settled holds, for each source that has watches, the signature that it was last brought to.
	settled sync.Map
	emptied emptied
}

// Verify implements triggers.Verifier.
func (t *trigger) Verify(ctx context.Context, config any) error {
	c := config.(*Config)
	if err := t.pool.CheckTable(ctx, c.Source, c.Table, func(table *sources.Table) error { return table.Watchable(c.Changed) }); err != nil {
		return instructions.Invalid("", "%v", err)
	}
	return nil
}

// Install implements triggers.Installer.
func (t *trigger) Install(ctx context.Context, host triggers.Host) {
	wanted := watchesOf(host.Subscriptions())
	for name := range t.settled.Range {
		if _, still := wanted[name.(string)]; !still {
			wanted[name.(string)] = nil // its triggers are to go
		}
	}
	var installs sync.WaitGroup
	for name, watches := range wanted {
		if before, _ := t.settled.Load(name); before != t.signature(ctx, name, watches) {
			installs.Go(func() { t.settle(ctx, host, name) })
		}
	}
	installs.Wait()
}

// signature differs whenever the source's triggers may have to.
func (t *trigger) signature(ctx context.Context, source string, watches []*watch) string {
	var text strings.Builder
	url, _ := t.pool.URL(ctx, source) // having none is a state like any other
	text.WriteString(url)
	for _, w := range watches {
		for _, subscription := range w.subscriptions {
			fmt.Fprintln(&text, subscription.Key, subscription.Since.UnixMicro())
		}
	}
	return text.String()
}

// settle brings a source's database triggers in line with the workflows, and reports whether all went well.
func (t *trigger) settle(ctx context.Context, host triggers.Host, name string) bool {
	for {
		set := host.Subscriptions()
		watches := watchesOf(set)[name]
		signature := t.signature(ctx, name, watches)
		troubles, err := t.capture(ctx, host, set, name, watches, signature)
		if errors.Is(err, triggers.ErrStale) {
			continue
		}
		if ctx.Err() != nil {
			return false
		}
		sound := err == nil
		for _, w := range watches {
			trouble := troubles[w.ID()]
			if troubles == nil {
				trouble = err
			}
			w.report(ctx, host, trouble)
			sound = sound && trouble == nil
		}
		if troubles != nil || len(watches) == 0 {
			host.Report(ctx, nil, err)
		}
		switch {
		case sound && len(watches) == 0:
			t.settled.Delete(name)
		case sound || err != nil: // a source that does not answer must not hold up every save
			t.settled.Store(name, signature)
		default:
			t.settled.Store(name, "")
		}
		return sound
	}
}

// capture keeps a cursor for as long as a source may hold triggers, so that they
// are removed even if this server stops first.
func (t *trigger) capture(ctx context.Context, host triggers.Host, set triggers.Set, name string, watches []*watch, signature string) (troubles map[string]error, err error) {
	cursors, err := host.Cursors(ctx, name)
	if err != nil {
		return nil, err
	}
	cursor := new(cursors[name])
	if len(watches) > 0 && cursor.Revision == 0 {
		cursor.Value = []byte("installed")
		if err := host.SaveCursors(ctx, set, cursor); err != nil {
			return nil, err
		}
	}
	list := make([]sources.Watch, len(watches))
	for i, w := range watches {
		list[i] = w.Watch
	}
	err = t.pool.Use(ctx, name, func(source *sources.Source) (err error) {
		troubles, err = source.Capture(ctx, list, func() error {
			now, err := host.Refresh(ctx)
			if err == nil && t.signature(ctx, name, watchesOf(now)[name]) != signature {
				return triggers.ErrStale
			}
			return err
		})
		return err
	})
	if _, deleted := errors.AsType[sources.NameError](err); len(watches) > 0 || err != nil && !deleted {
		return troubles, err
	}
	cursor.Value = nil
	return nil, host.SaveCursors(ctx, set, cursor)
}

func (w *watch) report(ctx context.Context, host triggers.Host, trouble error) {
	for _, subscription := range w.subscriptions {
		host.Report(ctx, subscription, trouble)
	}
}
