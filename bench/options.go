package main

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"time"
)

type options struct {
	workloads   []string // none means all
	engines     []string
	period      time.Duration
	rounds      int
	databaseURL string
	binary      string
	// sizes, if it names any, replaces the comparison.
	sizes []string
	// all makes the comparison, and then every measurement at size.
	all    bool
	scale  float64
	steady time.Duration
}

func parseOptions(args []string) (options, error) {
	var o options
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	workloads := flags.String("workloads", "", "comma-separated `names` of the workloads to run (default all)")
	engines := flags.String("engines", engineDBOS+","+engineTrellis, "comma-separated `names` of the engines to run: "+strings.Join(engineNames(), ", "))
	sqlite := flags.Bool("sqlite", false, "also run Trellis on SQLite")
	seconds := flags.Float64("seconds", 3, "length of each measurement")
	flags.IntVar(&o.rounds, "rounds", 3, "measurements to take the median of")
	flags.StringVar(&o.databaseURL, "db", "", "`URL` of a PostgreSQL server to make scratch databases on (default a throwaway server)")
	flags.StringVar(&o.binary, "trellis", "", "`path` of the program to measure (default a build of ../cmd/trellis)")
	sizes := flags.String("size", "", "instead of comparing, measure Trellis at size: `all`, or some of "+strings.Join(sizeNames(), ", "))
	flags.BoolVar(&o.all, "all", false, "compare, and then measure at every size, on both databases")
	flags.Float64Var(&o.scale, "scale", 1, "multiplies the counts of -size")
	flags.DurationVar(&o.steady, "steady", 10*time.Minute, "the least `time` that -size history keeps its load up")
	if err := flags.Parse(args); err != nil {
		return o, err
	}

	o.workloads, o.engines = splitNames(*workloads), splitNames(*engines)
	o.period = time.Duration(*seconds * float64(time.Second))
	if o.sizes = splitNames(*sizes); *sizes == "all" {
		o.sizes = sizeNames()
	}
	if *sqlite || o.all {
		o.engines = append(o.engines, engineSQLite)
	}
	switch {
	case flags.NArg() > 0:
		return o, fmt.Errorf("unexpected argument %q; choose workloads with -workloads", flags.Arg(0))
	case o.period <= 0 || o.rounds <= 0 || o.scale <= 0:
		return o, errors.New("-seconds, -rounds and -scale must be above zero")
	case len(o.engines) == 0:
		return o, errors.New("-engines names no engine")
	}
	return o, errors.Join(checkNames("engine", o.engines, engineNames()), checkNames("size", o.sizes, sizeNames()))
}

// uses reports whether any of the engines was chosen.
func (o options) uses(engines ...string) bool {
	return slices.ContainsFunc(engines, func(engine string) bool { return slices.Contains(o.engines, engine) })
}

func splitNames(list string) []string {
	return strings.Fields(strings.ReplaceAll(list, ",", " "))
}

func checkNames(kind string, names, known []string) error {
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("unknown %s %q; choose from %s", kind, name, strings.Join(known, ", "))
		}
	}
	return nil
}
