package store

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/trellis-workflow/trellis/jobs"
)

// NodeSummary counts one node's jobs in an execution.
type NodeSummary struct {
	Node     string
	Statuses map[jobs.Status]int
	// LastJob is the id of the one that began last, and LastStatus its status.
	LastJob    int
	LastStatus jobs.Status
}

// Nodes sums an execution's jobs up by node, without reading their values.
func (s *Store) Nodes(ctx context.Context, id string) ([]NodeSummary, error) {
	row, err := s.records.row(ctx, id)
	if err != nil {
		return nil, err
	}
	byNode := map[string]*NodeSummary{}
	count := func(job int, node []byte, status jobs.Status) {
		summary := byNode[string(node)]
		if summary == nil {
			summary = &NodeSummary{Node: string(node), Statuses: map[jobs.Status]int{}}
			byNode[summary.Node] = summary
		}
		if summary.Statuses[status]++; job > summary.LastJob {
			summary.LastJob, summary.LastStatus = job, status
		}
	}
	pending, err := s.pendingJobs(ctx, row)
	if err != nil {
		return nil, err
	}
	for _, job := range pending {
		count(job.ID, []byte(job.Node), job.Status)
	}
	err = s.scanHistory(ctx, row, 1, row.jobCount, func(line []byte) bool {
		node, status := jobHead(line)
		count(jobID(line), node, jobs.Status(status))
		return true
	})
	var list []NodeSummary
	for _, node := range slices.Sorted(maps.Keys(byNode)) {
		list = append(list, *byNode[node])
	}
	return list, err
}

// JobFilter chooses jobs. Its zero fields choose all.
type JobFilter struct {
	Node   string
	Status jobs.Status
	// FromRound leaves out the earlier rounds of the outermost loop around a job.
	FromRound int
}

func (f JobFilter) matches(node, status []byte) bool {
	return (f.Node == "" || f.Node == string(node)) && (f.Status == "" || string(f.Status) == string(status))
}

func (f JobFilter) matchesJob(job *jobs.Job) bool {
	return f.matches([]byte(job.Node), []byte(job.Status)) && (f.FromRound == 0 || len(job.Rounds) > 0 && job.Rounds[0] >= f.FromRound)
}

func (f JobFilter) matchesLine(line []byte) bool {
	return f.matches(jobHead(line)) && (f.FromRound == 0 || outerRound(line) >= f.FromRound)
}

// JobsWhere is Jobs for those that a filter chooses. It reports whether more follow.
func (s *Store) JobsWhere(ctx context.Context, id string, filter JobFilter, after, limit int) (page *JobPage, more bool, err error) {
	row, err := s.records.row(ctx, id)
	if err != nil {
		return nil, false, err
	}
	pending, err := s.pendingJobs(ctx, row)
	if err != nil {
		return nil, false, err
	}
	// Jobs are stored as they settle, so the first few to begin are known only at the end.
	lines := map[int][]byte{}
	for _, job := range pending {
		if job.ID > after && filter.matchesJob(&job) {
			lines[job.ID] = nil
		}
	}
	last := row.jobCount
	err = s.scanHistory(ctx, row, after+1, last, func(line []byte) bool {
		if job := jobID(line); after < job && job <= last && filter.matchesLine(line) {
			if lines[job] = bytes.Clone(line); len(lines) > 2*limit+2 {
				last = slices.Sorted(maps.Keys(lines))[limit]
				maps.DeleteFunc(lines, func(job int, _ []byte) bool { return job > last })
			}
		}
		return true
	})
	if err != nil {
		return nil, false, err
	}
	row.input, row.context, row.output = nil, nil, nil
	d := s.decoder(ctx, id)
	page = &JobPage{Execution: d.execution(&row.executionRow)}
	for _, job := range slices.Sorted(maps.Keys(lines)) {
		if len(page.Jobs) == limit || d.unpacker.Size >= maxPageBytes {
			return page, true, d.finish()
		}
		if line := lines[job]; line != nil {
			page.Jobs = append(page.Jobs, d.job(line, page.Execution.CreatedAt))
		} else {
			page.Jobs = append(page.Jobs, pending[job])
		}
	}
	return page, false, d.finish()
}

// jobHead reads the node and status from a line without decoding the rest.
func jobHead(line []byte) (node, status []byte) {
	_, line, _ = bytes.Cut(line, []byte(`,"`))
	node, line, _ = bytes.Cut(line, []byte(`","`))
	status, _, _ = bytes.Cut(line, []byte(`"`))
	return node, status
}

// outerRound reads the first of a line's rounds, or 0, without decoding the rest.
func outerRound(line []byte) int {
	_, line, _ = bytes.Cut(line, []byte(",["))
	round, _ := strconv.Atoi(string(line[:max(0, bytes.IndexAny(line, ",]"))]))
	return round
}
