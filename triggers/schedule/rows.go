package schedule

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/trellis-workflow/trellis/internal/sources"
	"github.com/trellis-workflow/trellis/triggers"
)

const (
	// lookBack is how long after its time a row may be committed and still run.
	lookBack = time.Minute
	pageSize = 1000
	// scanShare is how many times longer a pause is than the reading before it, to
	// spare a large table that has no index on the column.
	scanShare = 10
)

// watchRows follows each schedule that goes by a date column.
func watchRows(ctx context.Context, host triggers.Host, pool *sources.Pool) {
	var scans triggers.Tasks
	defer scans.Wait()
	for ctx.Err() == nil {
		set := host.Subscriptions()
		for _, subscription := range set.Subscriptions {
			if subscription.Active() && subscription.Config.(*Config).byColumn() {
				scans.Go(subscription.Key, func() { followRows(ctx, host, pool, subscription.Key) })
			}
		}
		select {
		case <-set.Changed:
		case <-ctx.Done():
		}
	}
}

// rowScan is one server's part in a schedule by a date column. Each row starts
// under an id made from its key and its time, so servers need agree on nothing else.
type rowScan struct {
	host         triggers.Host
	pool         *sources.Pool
	subscription *triggers.Subscription
	config       *Config
	// through is the time up to which rows have been started, and saved what the cursor says of that.
	through, saved time.Time
	// started has the times of the rows that need not be started again, by cause.
	started map[string]time.Time
	// last is the latest row that ran since the cursor was saved, as lastExecution.
	last          time.Time
	lastExecution string
	reading       time.Duration
}

func followRows(ctx context.Context, host triggers.Host, pool *sources.Pool, key string) {
	var s *rowScan
	for ctx.Err() == nil {
		set := host.Subscriptions()
		i := slices.IndexFunc(set.Subscriptions, func(s *triggers.Subscription) bool { return s.Key == key && s.Active() })
		if i < 0 {
			return
		}
		subscription := set.Subscriptions[i]
		if s == nil || !s.subscription.Since.Equal(subscription.Since) {
			s = &rowScan{host: host, pool: pool, config: subscription.Config.(*Config), started: map[string]time.Time{}}
		}
		s.subscription, s.reading = subscription, 0
		if err := s.scan(ctx, set); !errors.Is(err, triggers.ErrStale) && ctx.Err() == nil {
			host.Report(ctx, subscription, err)
		}
		set.Pause(ctx, host.Clock(), min(max(rest, scanShare*s.reading), lookBack/2))
	}
}

func (s *rowScan) scan(ctx context.Context, set triggers.Set) error {
	now := s.host.Clock().Now()
	if now.Sub(s.through) > lookBack { // another server may have gone on meanwhile
		p, err := s.stored(ctx)
		if err != nil {
			return err
		}
		s.through, s.saved = latest(s.through, latest(p.Through, p.Since)), p.Through
	}
	from, until := latest(latest(s.through.Add(-lookBack), s.subscription.Since), s.config.start), now
	if s.config.Missed == runNone {
		from = latest(from, now.Add(-maxLateness))
	}
	if end := s.config.end; !end.IsZero() && end.Before(until) {
		until = end
	}
	maps.DeleteFunc(s.started, func(_ string, at time.Time) bool { return at.Before(from) })
	if !until.Before(from) {
		err := s.pool.Use(ctx, s.config.Source, func(source *sources.Source) error { return s.startRows(ctx, source.Session(), from, until) })
		if err != nil {
			return err
		}
	}
	// The cursor may lag, at the cost of more to look through after a restart.
	if s.through = now; s.last.IsZero() && now.Sub(s.saved) < lookBack {
		return nil
	}
	return s.save(ctx, set)
}

func (s *rowScan) startRows(ctx context.Context, session *sources.Session, from, until time.Time) error {
	table, err := session.Table(ctx, s.config.Table, s.config.Column)
	if err != nil {
		return err
	}
	reader, err := s.config.rowReader(table)
	if err != nil {
		return err
	}
	var after map[string]any
	for size, more := pageSize, true; more; {
		query, err := reader.page(from, until, after, size)
		if err != nil {
			return err
		}
		began := s.host.Clock().Now()
		rows, beyond, err := session.Select(ctx, query)
		if s.reading += s.host.Clock().Since(began); errors.Is(err, sources.ErrTooLarge) && size > 1 {
			size /= 2
			continue
		}
		if err == nil {
			err = s.startPage(ctx, reader, rows, from, until)
		}
		if err != nil {
			return err
		}
		if more = beyond; more {
			after = rows[len(rows)-1].(map[string]any)
		}
	}
	return nil
}

func (s *rowScan) startPage(ctx context.Context, reader rowReader, rows []any, from, until time.Time) error {
	var starts errgroup.Group
	starts.SetLimit(batchSize)
	begun := map[string]time.Time{}
	for _, row := range rows {
		at, cause, err := reader.due(row.(map[string]any))
		if _, done := s.started[cause]; err != nil || done || at.Before(from) || at.After(until) {
			s.host.Report(ctx, nil, err)
			continue
		}
		begun[cause] = at
		starts.Go(func() error {
			return triggers.StartOrRecord(ctx, s.host, s.subscription, triggers.Firing{ID: s.subscription.ID(cause), Input: row, Context: contextOf(at)})
		})
	}
	if err := starts.Wait(); err != nil {
		return err
	}
	for cause, at := range begun {
		if at.After(s.last) {
			s.last, s.lastExecution = at, s.subscription.ID(cause)
		}
		if until.Sub(at) <= lookBack {
			s.started[cause] = at
		}
	}
	return nil
}

func (s *rowScan) stored(ctx context.Context) (*plan, error) {
	cursors, err := s.host.Cursors(ctx, s.subscription.Key)
	if err != nil {
		return nil, err
	}
	return resume(s.subscription, cursors[s.subscription.Key])
}

func (s *rowScan) save(ctx context.Context, set triggers.Set) error {
	p, err := s.stored(ctx)
	if err != nil {
		return err
	}
	if p.Through = latest(p.Through, s.through); s.last.After(p.Last) {
		p.Last, p.LastRow = s.last, s.lastExecution
	}
	if p.cursor.Value, err = json.Marshal(&p.progress); err != nil {
		return err
	}
	if err := s.host.SaveCursors(ctx, set, &p.cursor); err != nil {
		return err
	}
	s.saved, s.last = s.through, time.Time{}
	return nil
}
