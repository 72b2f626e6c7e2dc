package schedule

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trellis-workflow/trellis/triggers"
)

func cronIn(t require.TestingT, expression, zone string) *Cron {
	location, err := time.LoadLocation(zone)
	require.NoError(t, err)
	cron, err := ParseCron(expression, location)
	require.NoError(t, err)
	return cron
}

func TestTimesAcrossClockChanges(t *testing.T) {
	for name, test := range map[string]struct {
		cron, zone string
		// Each follows from the one before.
		times []string
	}{
		"a skipped time runs as the gap ends":  {"30 2 * * *", "Europe/Berlin", []string{"2027-03-27T02:30+01:00", "2027-03-28T03:00+02:00", "2027-03-29T02:30+02:00"}},
		"a repeated time runs the first time":  {"30 2 * * *", "Europe/Berlin", []string{"2027-10-30T02:30+02:00", "2027-10-31T02:30+02:00", "2027-11-01T02:30+01:00"}},
		"nor from inside the repeated hour":    {"30 2 * * *", "Europe/Berlin", []string{"2027-10-31T02:10+01:00", "2027-11-01T02:30+01:00"}},
		"a rhythm goes through the repeat":     {"*/15 * * * *", "Europe/Berlin", []string{"2027-10-31T02:45+02:00", "2027-10-31T02:00+01:00", "2027-10-31T02:15+01:00"}},
		"and through the gap":                  {"30 * * * *", "Europe/Berlin", []string{"2027-03-28T01:30+01:00", "2027-03-28T03:30+02:00"}},
		"a skipped midnight":                   {"@daily", "America/Havana", []string{"2027-03-13T00:00-05:00", "2027-03-14T01:00-04:00", "2027-03-15T00:00-04:00"}},
		"the end of a far leap year":           {"0 12 1 * *", "Europe/Berlin", []string{"2040-12-01T12:00+01:00", "2041-01-01T12:00+01:00"}},
		"either of two days, as Unix reads it": {"0 0 13 * FRI", "UTC", []string{"2027-01-08T00:00Z", "2027-01-13T00:00Z", "2027-01-15T00:00Z"}},
		"a leap day":                           {"0 0 29 2 *", "UTC", []string{"2096-02-29T00:00Z", "2104-02-29T00:00Z"}},
	} {
		t.Run(name, func(t *testing.T) {
			cron, last := cronIn(t, test.cron, test.zone), time.Time{}
			for i, text := range test.times {
				want, err := time.Parse("2006-01-02T15:04Z07:00", text)
				require.NoError(t, err)
				if i > 0 {
					require.Equal(t, want.UTC(), cron.Next(last))
				}
				last = want
			}
		})
	}
}

func TestADailyTimeRunsOnceEachDay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		zone := rapid.SampledFrom([]string{"Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "America/Havana", "Pacific/Chatham"}).Draw(t, "zone")
		cron := cronIn(t, rapid.StringMatching(`(0|15|30|59) [0-3] \* \* \*`).Draw(t, "cron"), zone)
		day := time.Date(rapid.IntRange(2025, 2060).Draw(t, "year"), 1, 1, 12, 0, 0, 0, cron.zone)
		slot := day
		for range 366 {
			slot, day = cron.Next(slot), day.AddDate(0, 0, 1)
			require.Equal(t, day.YearDay(), slot.In(cron.zone).YearDay())
		}
	})
}

func TestAYearsOutageIsPassedOver(t *testing.T) {
	config := &Config{Cron: "* * * * * *", Timezone: "UTC", Missed: runOnce}
	require.NoError(t, config.Prepare())
	since := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	p, err := resume(&triggers.Subscription{Config: config, Since: since}, triggers.Cursor{})
	require.NoError(t, err)
	now := since.AddDate(1, 0, 0)
	require.Equal(t, Gap{From: since.Add(time.Second), Until: now.Add(-time.Second), Count: maxCounted}, p.take(now, now.Add(-time.Minute)))
	require.Equal(t, []time.Time{now}, p.Taken)
}
