package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	"github.com/jackc/pgx/v5/pgxpool"
)

// dbosEngine is DBOS in this process, in its fastest set-up: no queue, a pool of 16 and no table scans.
type dbosEngine struct{ ctx dbos.Context }

func startDBOS(ctx context.Context, databaseURL string, workloads []workload) (*dbosEngine, error) {
	config, err := pgxpool.ParseConfig(databaseURL)
	if err != nil {
		return nil, err
	}
	config.MaxConns = 16
	// Statements prepared while the tables are nearly empty would otherwise go on scanning them.
	config.ConnConfig.RuntimeParams["enable_seqscan"] = "off"
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}

	dbosCtx, err := dbos.NewContext(ctx, dbos.Config{
		AppName:      "bench",
		SystemDBPool: pool, // closed by dbos.Shutdown
		Logger:       slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError})),
	})
	if err != nil {
		pool.Close()
		return nil, err
	}
	for _, w := range workloads {
		dbos.RegisterWorkflow(dbosCtx, w.program)
	}
	e := &dbosEngine{ctx: dbosCtx}
	if err := dbos.Launch(dbosCtx); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

func (e *dbosEngine) runner(w workload) runFunc {
	return func(n int64) (int64, error) {
		if w.driveDBOS != nil {
			return w.driveDBOS(e.ctx, n)
		}
		handle, err := dbos.RunWorkflow(e.ctx, w.program, n)
		if err != nil {
			return 0, err
		}
		return handle.GetResult()
	}
}

func (e *dbosEngine) Close() error {
	if err := dbos.Shutdown(e.ctx, stopLimit); err != nil {
		return fmt.Errorf("stop DBOS: %w", err)
	}
	return nil
}
