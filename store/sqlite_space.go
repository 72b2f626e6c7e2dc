package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"
)

const (
	// vacuumPages is how many free pages are given back between two commits.
	// Fewer than that are left for the next rows.
	vacuumPages = 256
	// maxLogSize is the size past which the write-ahead log is emptied by force.
	maxLogSize = 32 << 20
	// checkpointPatience is how long commits are held up for readers to leave the log.
	checkpointPatience = 250 * time.Millisecond
	// busyTimeout is how long a connection otherwise waits for another's lock.
	busyTimeout = 10 * time.Second
)

func (s *sqlite) reclaim(ctx context.Context) error {
	var free int
	if err := s.reader.QueryRowContext(ctx, "PRAGMA freelist_count").Scan(&free); err != nil || free < vacuumPages {
		return err
	}
	for ; free > 0; free -= vacuumPages {
		if _, err := s.writer.ExecContext(ctx, "PRAGMA incremental_vacuum(?)", vacuumPages); err != nil {
			return err
		}
	}
	return s.emptyLog(ctx) // the file itself shrinks at a checkpoint
}

// boundLog empties a log that has grown large. SQLite's own checkpoints wait for
// no reader, so while readers overlap they never get to start the log over.
func (s *sqlite) boundLog(ctx context.Context) {
	if s.log == "" {
		return
	}
	info, err := os.Stat(s.log)
	switch {
	case err != nil || info.Size() <= s.maxLogSize:
		s.triedAtSize = 0
	case info.Size() > s.triedAtSize+s.maxLogSize/2: // a long read, such as a backup, must not hold up every commit
		s.triedAtSize = info.Size()
		_ = s.emptyLog(ctx) // the commit that follows meets any trouble too, and reports it
	}
}

// emptyLog moves the log into the database and cuts it to nothing, unless a reader stays in it.
func (s *sqlite) emptyLog(ctx context.Context) error {
	conn, err := s.writer.DB.Conn(ctx)
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	_, err = conn.ExecContext(ctx, fmt.Sprintf("PRAGMA busy_timeout = %d; PRAGMA wal_checkpoint(TRUNCATE)", checkpointPatience.Milliseconds()))
	_, restoreErr := conn.ExecContext(ctx, fmt.Sprintf("PRAGMA busy_timeout = %d", busyTimeout.Milliseconds()))
	return errors.Join(err, restoreErr, conn.Close())
}
