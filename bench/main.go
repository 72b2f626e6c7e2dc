// Bench times Trellis beside DBOS Go on one PostgreSQL server, checks every result, and prints
// the ratios with their targets. Run it from this folder; README.md has the method.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// Nothing is waited for without a limit.
const (
	buildLimit = 10 * time.Minute
	runLimit   = time.Minute // one run, or a server's start
	stopLimit  = 10 * time.Second
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	opts, err := parseOptions(args)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	signal.Ignore(syscall.SIGPIPE) // or `| head` would end the program with its servers still running

	if !opts.all {
		return runOnce(ctx, opts)
	}
	atSize := opts
	opts.sizes, atSize.sizes = nil, sizeNames()
	if err := runOnce(ctx, opts); err != nil {
		return err
	}
	return runOnce(ctx, atSize)
}

// runOnce makes the comparison, or else the measurements at size.
func runOnce(ctx context.Context, opts options) (err error) {
	b := &bench{options: opts}
	defer func() { err = errors.Join(err, b.Close()) }()
	if err := b.start(ctx); err != nil {
		return err
	}
	if len(opts.sizes) > 0 {
		return b.measureSizes(ctx, os.Stdout)
	}
	if err := b.startEngines(ctx); err != nil {
		return err
	}
	results, err := b.measureAll(ctx)
	if len(results) == 0 {
		return err
	}
	fmt.Printf("\n%s\n\n", b.conditions())
	return errors.Join(err, printReport(os.Stdout, results))
}
