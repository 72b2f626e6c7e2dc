package store

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"

	"github.com/klauspost/compress/s2"

	"github.com/trellis-workflow/trellis/jobs"
)

// maxPageBytes ends a page of jobs early, so that large results come a few at a time.
const maxPageBytes = 16 << 20

// JobPage is a run of an execution's jobs, in the order in which they began.
type JobPage struct {
	// Execution has no input, context or output.
	Execution jobs.Execution
	Jobs      []jobs.Job
}

// More reports whether later jobs have begun.
func (p *JobPage) More() bool {
	return len(p.Jobs) > 0 && p.Jobs[len(p.Jobs)-1].ID < p.Execution.Jobs
}

// Jobs reads up to limit of the jobs after the given one, with their secrets masked.
func (s *Store) Jobs(ctx context.Context, id string, after, limit int) (*JobPage, error) {
	return s.jobs(ctx, s.decoder(ctx, id), after, limit, maxPageBytes)
}

// History reads all of an execution's jobs with their real values, for a retry.
// It stops short, leaving More set, once it has read maxBytes.
func (s *Store) History(ctx context.Context, id string, maxJobs, maxBytes int) (*JobPage, error) {
	d := s.decoder(ctx, id)
	d.unpacker.Key = s.key
	return s.jobs(ctx, d, 0, maxJobs, maxBytes)
}

// RealJobs is Jobs with their real values, for a worker to replay.
func (s *Store) RealJobs(ctx context.Context, id string, after, limit int) (*JobPage, error) {
	d := s.decoder(ctx, id)
	d.unpacker.Key = s.key
	return s.jobs(ctx, d, after, limit, maxPageBytes)
}

func (s *Store) jobs(ctx context.Context, d *decoder, after, limit, maxBytes int) (*JobPage, error) {
	row, err := s.records.row(ctx, d.id)
	if err != nil {
		return nil, err
	}
	row.input, row.context, row.output = nil, nil, nil
	page := &JobPage{Execution: d.execution(&row.executionRow)}
	first, last := after+1, min(after+limit, row.jobCount)
	if first > last {
		return page, d.finish()
	}
	settled, err := s.settledLines(ctx, row, first, last)
	if err != nil {
		return nil, err
	}
	var pending map[int]jobs.Job
	if len(settled) <= last-first {
		live := s.decoder(ctx, row.id)
		live.unpacker.Key = d.unpacker.Key
		if pending, err = live.pendingJobs(row); err != nil {
			return nil, err
		}
	}
	for job := first; job <= last && (job == first || d.unpacker.Size < maxBytes); job++ {
		if line, ok := settled[job]; ok {
			page.Jobs = append(page.Jobs, d.job(line, page.Execution.CreatedAt))
		} else if open, ok := pending[job]; ok {
			page.Jobs = append(page.Jobs, open)
		} else {
			d.keep(fmt.Errorf("job %d is missing from the history", job))
		}
	}
	return page, d.finish()
}

func (s *Store) pendingJobs(ctx context.Context, row *recordRow) (map[int]jobs.Job, error) {
	return s.decoder(ctx, row.id).pendingJobs(row)
}

func (d *decoder) pendingJobs(row *recordRow) (map[int]jobs.Job, error) {
	snapshot := d.snapshot(row.state)
	if snapshot == nil || d.err != nil {
		return nil, d.finish()
	}
	list, err := snapshot.PendingJobs()
	byID := make(map[int]jobs.Job, len(list))
	for _, job := range list {
		byID[job.ID] = job
	}
	return byID, err
}

// settledLines finds the settled jobs in a range.
func (s *Store) settledLines(ctx context.Context, row *recordRow, first, last int) (map[int][]byte, error) {
	lines := map[int][]byte{}
	return lines, s.scanHistory(ctx, row, first, last, func(line []byte) bool {
		if id := jobID(line); first <= id && id <= last {
			lines[id] = bytes.Clone(line)
		}
		return len(lines) <= last-first
	})
}

// scanHistory visits, as of the row's revision, the stored lines of at least the
// settled jobs in a range, until told to stop. A line is not valid afterwards.
func (s *Store) scanHistory(ctx context.Context, row *recordRow, first, last int, visit func(line []byte) bool) error {
	visitAll := func(history []byte) bool {
		for line := range bytes.Lines(history) {
			if !visit(line) {
				return false
			}
		}
		return true
	}
	if !visitAll(row.history) {
		return nil
	}
	rows, err := s.reader.QueryContext(ctx, "SELECT data FROM job_chunks WHERE execution_id = ? AND revision <= ? AND first_job <= ? AND last_job >= ?",
		row.id, row.revision, last, first)
	if err != nil {
		return s.wrap("reading jobs", err)
	}
	defer rows.Close()
	var history []byte
	for rows.Next() {
		var chunk sql.RawBytes
		if err = rows.Scan(&chunk); err == nil {
			history, err = s2.Decode(history[:cap(history)], chunk)
		}
		if err != nil {
			return fmt.Errorf("reading jobs: %w", err)
		}
		if !visitAll(history) {
			break
		}
	}
	return s.wrap("reading jobs", rows.Err())
}
