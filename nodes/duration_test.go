package nodes_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/nodes"
)

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"0s":        0,
		"250ms":     250 * time.Millisecond,
		"90s":       90 * time.Second,
		"1h30m":     90 * time.Minute,
		" 1h 30 m ": 90 * time.Minute,
		"1.5h":      90 * time.Minute,
		".5d":       12 * time.Hour,
		"30d":       720 * time.Hour,
		"2w":        336 * time.Hour,

		"106751d23h47m16s854ms775us807ns": math.MaxInt64,
	} {
		got, err := nodes.ParseDuration(text)
		require.NoError(t, err)
		require.Equal(t, want, got, text)
	}
	for text, want := range map[string]string{
		"":           "not a duration",
		"soon":       "not a duration",
		"1h-5m":      "not a duration",
		"-5s":        "negative",
		"30":         "needs a unit; write 30s",
		"1h30":       "needs a unit",
		"1M":         "unknown unit M",
		"2 days":     "unknown unit days",
		"106752d":    "292 years",
		"106751d24h": "292 years",
		"9999999h":   "292 years",
	} {
		_, err := nodes.ParseDuration(text)
		require.ErrorContains(t, err, want, text)
	}
}

func FuzzDuration(f *testing.F) {
	f.Add("1w2d3.5h4m5s6ms7us8ns")
	f.Fuzz(func(t *testing.T, text string) {
		var d, again nodes.Duration
		if d.UnmarshalText([]byte(text)) == nil {
			require.NoError(t, again.UnmarshalText([]byte(d.String())))
			require.Equal(t, d, again)
		}
	})
}

func TestBackoff(t *testing.T) {
	delay := func(d time.Duration) *nodes.Duration { return new(nodes.Duration(d)) }
	const s, h = time.Second, time.Hour
	for name, c := range map[string]struct {
		retry nodes.Retry
		want  [4]time.Duration // after 1, 2, 3 and 2000 failures
	}{
		"defaults":    {nodes.Retry{}, [4]time.Duration{s, 2 * s, 4 * s, h}},
		"at once":     {nodes.Retry{Delay: delay(0)}, [4]time.Duration{}},
		"constant":    {nodes.Retry{Delay: delay(5 * s), Factor: 1}, [4]time.Duration{5 * s, 5 * s, 5 * s, 5 * s}},
		"capped":      {nodes.Retry{Factor: 3, MaxDelay: *delay(5 * s)}, [4]time.Duration{s, 3 * s, 5 * s, 5 * s}},
		"long delay":  {nodes.Retry{Delay: delay(2 * h)}, [4]time.Duration{2 * h, 2 * h, 2 * h, 2 * h}},
		"huge factor": {nodes.Retry{Factor: 1e300, MaxDelay: math.MaxInt64}, [4]time.Duration{s, math.MaxInt64, math.MaxInt64, math.MaxInt64}},
	} {
		got := [4]time.Duration{c.retry.Backoff(1), c.retry.Backoff(2), c.retry.Backoff(3), c.retry.Backoff(2000)}
		require.Equal(t, c.want, got, name)
	}
}
