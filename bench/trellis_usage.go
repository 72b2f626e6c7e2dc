package main

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// The series of /metrics that the sizes read.
const (
	seriesMemory    = "process_resident_memory_bytes"
	seriesCPU       = "process_cpu_seconds_total"
	seriesCompleted = `trellis_executions_finished_total{status="completed"}`
)

const (
	megabyte    = 1e6
	sampleEvery = 100 * time.Millisecond
)

func (s *trellisServer) metric(series string) (float64, error) {
	var page string
	if err := s.client.call(http.MethodGet, "/metrics", nil, &page); err != nil {
		return 0, err
	}
	for line := range strings.Lines(page) {
		if value, found := strings.CutPrefix(line, series+" "); found {
			return strconv.ParseFloat(strings.TrimSpace(value), 64)
		}
	}
	return 0, fmt.Errorf("the server has no metric %s", series)
}

// awaitCompleted returns once the server has completed so many executions since it started.
func (s *trellisServer) awaitCompleted(ctx context.Context, count float64) error {
	ctx, cancel := context.WithTimeout(ctx, 5*runLimit)
	defer cancel()
	for {
		completed, err := s.metric(seriesCompleted)
		if err != nil || completed >= count {
			return err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("only %.0f of %.0f executions completed: %w", completed, count, ctx.Err())
		case <-time.After(sampleEvery):
		}
	}
}

// watch gives the time that work took, and the most memory, in MB, that the server has held since it started.
func (s *trellisServer) watch(work func() error) (took time.Duration, peak float64, err error) {
	began := time.Now()
	if err := work(); err != nil {
		return 0, 0, err
	}
	took = time.Since(began)
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.pid))
	if err != nil {
		return 0, 0, fmt.Errorf("read the server's peak memory, which needs Linux: %w", err)
	}
	_, kibibytes, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(kibibytes, &peak)
	return took, peak * 1024 / megabyte, err
}

// stored gives the size of the database in MB. SQLite's includes its write-ahead log.
func (setup serverSetup) stored(ctx context.Context) (float64, error) {
	var size int64
	if setup.databaseURL != "" {
		err := withConnection(ctx, setup.databaseURL, func(ctx context.Context, conn *pgx.Conn) error {
			return conn.QueryRow(ctx, "SELECT pg_database_size(current_database())").Scan(&size)
		})
		return float64(size) / megabyte, err
	}
	err := filepath.Walk(setup.dataDir(), func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			size += info.Size()
		}
		return err
	})
	return float64(size) / megabyte, err
}
