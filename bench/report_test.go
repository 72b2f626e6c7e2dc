package main

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestReportComparesWithDBOSAndHoldsSQLiteToPostgreSQL(t *testing.T) {
	var out strings.Builder
	require.NoError(t, printReport(&out, []result{
		{http3(nil), map[string]sample{
			engineDBOS:    {500, 6 * time.Millisecond},
			engineTrellis: {2500, 4 * time.Millisecond},
			engineSQLite:  {2250, 2 * time.Millisecond},
		}},
		{single(), map[string]sample{engineTrellis: {9000, time.Millisecond}}},
	}))

	var rows []string
	for line := range strings.Lines(strings.TrimSuffix(out.String(), legend)) {
		rows = append(rows, strings.Join(strings.Fields(line), " "))
	}
	require.Equal(t, []string{
		"http3 dbos 64 500.0 6.00 ms",
		"http3 trellis 64 2500.0 5.0x 4x met 4.00 ms 1.5x 2x MISSED like for like",
		"http3 sqlite 64 2250.0 4.5x 5x MISSED 2.00 ms 3.0x 1.5x met",
		"single trellis 64 9000.0 1.00 ms",
	}, rows[1:])
}
