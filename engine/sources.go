package engine

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/trellis-workflow/trellis/engine/internal/refusal"
	"github.com/trellis-workflow/trellis/internal/secrets"
	"github.com/trellis-workflow/trellis/internal/sources"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/store"
	"github.com/trellis-workflow/trellis/triggers/table"
)

// sourcePatience bounds what a source is asked while a caller waits.
const sourcePatience = 15 * time.Second

var sourceName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}$`)

// Source is a database of the user's own. Its address is never given back.
type Source struct {
	Name, Kind string
	UpdatedAt  time.Time
	// Warning says what is unsafe about its account. Only SetSource gives it.
	Warning string
}

// Table is a table or a view in a source.
type Table = sources.Table

// SetSource stores the address of a database, encrypted, once it has connected to it.
func (e *Engine) SetSource(ctx context.Context, name, url string) (Source, error) {
	if !sourceName.MatchString(name) {
		return Source{}, invalid("name", "a source's name is up to 128 letters, digits and _ . -, and does not begin with . or -")
	}
	address, err := sources.ParseAddress(url)
	if err != nil {
		return Source{}, invalid("url", "%v", err)
	}
	if err := e.catalog.refresh(ctx); err != nil {
		return Source{}, err
	}
	before, stored := e.catalog.view().sources[name], store.Source{Name: name, URL: address.URL(), UpdatedAt: e.now()}
	shown, hasOutbox := sourceOf(stored), false
	trying, cancel := context.WithTimeout(ctx, sourcePatience)
	defer cancel()
	err = e.sources.Visit(trying, name, stored.URL, func(source *sources.Source) (err error) {
		if source.Privileged() {
			shown.Warning = "this account can read the database server's files; give workflows one with only the rights that they need"
		}
		hasOutbox, err = source.HasOutbox(trying)
		return err
	})
	if err != nil {
		reason, _ := secrets.NewMasker([]string{stored.URL}).Text(err.Error())
		return Source{}, invalid("url", "%s", reason)
	}
	if err := e.store.SetSource(ctx, stored); err != nil {
		return Source{}, err
	}
	e.applyChange(ctx)
	if !hasOutbox && before.URL != "" && before.URL != stored.URL { // another database, and not only another way to it
		e.leaveSource(ctx, before)
	}
	return shown, nil
}

// DeleteSource removes a source, and the triggers that Trellis has put in it.
func (e *Engine) DeleteSource(ctx context.Context, name string) error {
	before, err := e.findSource(ctx, name)
	if err != nil {
		return err
	}
	if err := e.store.DeleteSource(ctx, name); err != nil {
		return err
	}
	e.applyChange(ctx)
	e.leaveSource(ctx, before)
	return nil
}

func (e *Engine) leaveSource(ctx context.Context, left store.Source) {
	ctx = context.WithoutCancel(ctx)
	trying, cancel := context.WithTimeout(ctx, sourcePatience)
	defer cancel()
	err := e.sources.Visit(trying, left.Name, left.URL, func(source *sources.Source) error {
		_, err := source.Capture(trying, nil, func() error { return nil })
		return err
	})
	e.warn(ctx, "triggers named trellis_* may be left in a source's former database", err, "source", left.Name)
}

// Source reads a source.
func (e *Engine) Source(ctx context.Context, name string) (Source, error) {
	stored, err := e.findSource(ctx, name)
	return sourceOf(stored), err
}

// Sources lists the sources by name.
func (e *Engine) Sources(ctx context.Context) (list []Source, err error) {
	err = e.catalog.refresh(ctx)
	stored := e.catalog.view().sources
	for _, name := range slices.Sorted(maps.Keys(stored)) {
		list = append(list, sourceOf(stored[name]))
	}
	return list, err
}

// Tables names a source's tables and views.
func (e *Engine) Tables(ctx context.Context, source string) (names []string, err error) {
	err = e.askSource(ctx, source, func(ctx context.Context, session *sources.Session) error {
		names, err = session.Tables(ctx)
		return err
	})
	return names, err
}

// Table reads the columns of a table or a view.
func (e *Engine) Table(ctx context.Context, source, name string) (found *Table, err error) {
	err = e.askSource(ctx, source, func(ctx context.Context, session *sources.Session) error {
		found, err = session.Describe(ctx, name)
		return err
	})
	return found, err
}

func (e *Engine) askSource(ctx context.Context, name string, ask func(context.Context, *sources.Session) error) error {
	if _, err := e.findSource(ctx, name); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, sourcePatience)
	defer cancel()
	err := e.sources.Use(ctx, name, func(source *sources.Source) error { return ask(ctx, source.Session()) })
	if _, misnamed := errors.AsType[sources.NameError](err); misnamed {
		return notFound("%v", err)
	} else if err != nil {
		return refusal.New(ErrCannotRun, "%v", err)
	}
	return nil
}

func sourceOf(stored store.Source) Source {
	address, _ := sources.ParseAddress(stored.URL) // it was parsed before it was stored
	return Source{Name: stored.Name, Kind: string(address.Kind), UpdatedAt: stored.UpdatedAt}
}

// findSource goes by the catalog as it is stored.
func (e *Engine) findSource(ctx context.Context, name string) (store.Source, error) {
	if err := e.catalog.refresh(ctx); err != nil {
		return store.Source{}, err
	}
	known := e.catalog.view().sources
	if source, ok := known[name]; ok {
		return source, nil
	}
	return store.Source{}, unknown("source", name, maps.Keys(known))
}

func (e *Engine) newSourcePool(config Config) *sources.Pool {
	var files []string
	if config.DataDir != "" {
		for _, name := range []string{DatabaseFile, DatabaseFile + "-wal", DatabaseFile + "-shm", DatabaseFile + "-journal", KeyFile, KeyFile + ".next", KeyFile + ".lock", TokenFile} {
			files = append(files, filepath.Join(config.DataDir, name))
		}
	}
	return sources.NewPool(sources.Host{
		URL: e.sourceURL, Key: func() *secrets.Key { return e.store.Key() }, MayRepeat: e.mayRepeat, Files: files, Clock: e.clock, Warn: e.warn,
	})
}

// closeSources first removes the triggers of an engine that will never be back to empty its outboxes.
func (e *Engine) closeSources(ctx context.Context) {
	if view := e.catalog.view(); e.fleeting && len(view.subscriptions.byType()[table.Type]) > 0 {
		for _, source := range view.sources {
			e.leaveSource(ctx, source)
		}
	}
	e.sources.Close()
}

func (e *Engine) sourceURL(ctx context.Context, name string) (string, error) {
	if source, ok := e.catalog.view().sources[name]; ok {
		return source.URL, nil
	}
	source, err := e.findSource(ctx, name)
	if errors.Is(err, ErrNotFound) {
		err = sources.NameError(err.Error())
	}
	return source.URL, err
}

// mayRepeat finds the executions that are unfinished, or that a retry may go on from.
func (e *Engine) mayRepeat(ctx context.Context, ids []string) (map[string]bool, error) {
	listed, err := e.store.Executions(ctx, ExecutionFilter{IDs: ids, Limit: len(ids)})
	open := map[string]bool{}
	for i := range listed {
		open[listed[i].ID] = listed[i].Status != jobs.ExecutionCompleted
	}
	return open, err
}

// releaseSources disconnects from the addresses that the catalog no longer has.
func (e *Engine) releaseSources(view *catalogView) {
	urls := make(map[string]string, len(view.sources))
	for name, source := range view.sources {
		urls[name] = source.URL
	}
	e.sources.Retain(urls)
}
