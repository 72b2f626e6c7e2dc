package store

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/variables"
)

// Settled jobs are stored one to a line, each a packed list:
//
//	[id, node, status, start, duration, attempts, rounds, result, marks, error, input, log, step]
//
// The step, the three before it, and then the marks, are left off if empty. Start and duration are
// microseconds, the start counted from the execution's creation.

// maxInlineHistory is how much history an execution's row carries from commit
// to commit before it moves to a chunk.
const maxInlineHistory = 2 << 10

func (e *encoder) jobs(dst []byte, settled []jobs.Job, origin time.Time) []byte {
	dst = slices.Grow(dst, 64*len(settled))
	for i := range settled {
		job := &settled[i]
		dst = strconv.AppendInt(append(dst, '['), int64(job.ID), 10)
		// Keys and statuses hold nothing that JSON must escape.
		dst = append(append(dst, `,"`...), job.Node...)
		dst = append(append(dst, `","`...), job.Status...)
		dst = strconv.AppendInt(append(dst, `",`...), job.StartedAt.UnixMicro()-origin.UnixMicro(), 10)
		dst = strconv.AppendInt(append(dst, ','), job.FinishedAt.UnixMicro()-job.StartedAt.UnixMicro(), 10)
		dst = strconv.AppendInt(append(dst, ','), int64(job.Attempts), 10)
		dst = append(dst, ",["...)
		for j, round := range job.Rounds {
			if j > 0 {
				dst = append(dst, ',')
			}
			dst = strconv.AppendInt(dst, int64(round), 10)
		}
		dst = e.append(append(dst, "],"...), job.Result)
		detailed := job.Error != "" || job.Input != nil || len(job.Log) > 0 || job.Step != ""
		if marks := &job.Marks; detailed || !marks.Empty() {
			dst = append(append(dst, ','), e.plain(marks, true)...)
		}
		if detailed {
			lines := make([]any, len(job.Log))
			for j, line := range job.Log {
				lines[j] = line
			}
			for _, value := range []any{job.Error, job.Input, lines} {
				dst = e.append(append(dst, ','), value)
			}
		}
		if job.Step != "" {
			dst = e.append(append(dst, ','), job.Step)
		}
		dst = append(dst, "]\n"...)
	}
	return dst
}

// jobID reads the id from a line without decoding the rest.
func jobID(line []byte) int {
	digits, _, _ := bytes.Cut(line[1:], []byte(","))
	id, _ := strconv.Atoi(string(digits))
	return id
}

func jobRange(history []byte) (first, last int) {
	first = jobID(history)
	for line := range bytes.Lines(history) {
		id := jobID(line)
		first, last = min(first, id), max(last, id)
	}
	return first, last
}

func (d *decoder) job(line []byte, origin time.Time) jobs.Job {
	fields, _ := d.value(line).([]any)
	if len(fields) < 8 {
		d.keep(errors.New("a stored job is damaged"))
		return jobs.Job{}
	}
	started := origin.Add(time.Duration(as[int](fields[3])) * time.Microsecond)
	job := jobs.Job{
		ID: as[int](fields[0]), Node: as[string](fields[1]), Status: jobs.Status(as[string](fields[2])),
		StartedAt: started, FinishedAt: started.Add(time.Duration(as[int](fields[4])) * time.Microsecond),
		Attempts: as[int](fields[5]), Rounds: listOf[int](fields[6]), Result: fields[7],
	}
	if len(fields) >= 9 {
		d.keep(variables.Convert(fields[8], &job.Marks))
	}
	if len(fields) >= 12 {
		job.Error, job.Input, job.Log = as[string](fields[9]), fields[10], listOf[string](fields[11])
	}
	if len(fields) >= 13 {
		job.Step = as[string](fields[12])
	}
	return job
}

func as[T any](value any) T {
	typed, _ := value.(T)
	return typed
}

func listOf[T any](value any) (typed []T) {
	for _, item := range as[[]any](value) {
		typed = append(typed, as[T](item))
	}
	return typed
}
