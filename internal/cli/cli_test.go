package cli

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/sdk/client"
)

func TestTheTokenFileIsForLoopbackAlone(t *testing.T) {
	t.Setenv("TRELLIS_TOKEN", "")
	data := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(data, "token"), []byte("local\n"), 0o600))
	for _, host := range []string{"127.0.0.1", "::1", "localhost"} {
		token, _, err := findToken(host, data)
		require.NoError(t, err)
		require.Equal(t, "local", token)
	}
	for _, host := range []string{"example.com", "localhost.example.com", "127.0.0.1.example.com", "192.0.2.1"} {
		_, _, err := findToken(host, data)
		require.ErrorContains(t, err, "set TRELLIS_TOKEN")
	}
}

func TestMomentsWithoutAZoneAreLocal(t *testing.T) {
	now := time.Date(2030, 1, 31, 12, 0, 0, 0, time.FixedZone("", 3600))
	for text, want := range map[string]string{
		"2h":                   "2030-01-31T09:00:00Z",
		"2030-01-31":           "2030-01-30T23:00:00Z",
		"2030-01-31 10:00:00":  "2030-01-31T09:00:00Z",
		"2030-01-31T10:00:00Z": "2030-01-31T10:00:00Z",
	} {
		moment, err := parseMoment(text, now)
		require.NoError(t, err)
		require.Equal(t, want, moment.UTC().Format(time.RFC3339))
	}
}

func TestCollectReadsPagesUpToTheLimit(t *testing.T) {
	const total, shortPage = 2000, 700
	read := func(page client.Page) (list client.List[int], _ error) {
		from, _ := strconv.Atoi(string(page.Cursor))
		to := min(from+min(page.Limit, shortPage), total)
		if list.Items = make([]int, to-from); to < total {
			list.Next = client.Cursor(strconv.Itoa(to))
		}
		return list, nil
	}
	for limit, want := range map[int]int{0: total, 1: 1, 1500: 1500, 9999: total} {
		list, err := Collect(client.Page{Limit: limit}, read)
		require.NoError(t, err)
		require.Len(t, list.Items, want)
		require.Equal(t, want < total, list.Next != "")
	}
}

func TestTextPastItsLimitIsRefused(t *testing.T) {
	const limit = 1 << 20
	_, err := readText(strings.NewReader(strings.Repeat("a", limit)), limit)
	require.NoError(t, err)
	_, err = readText(strings.NewReader(strings.Repeat("a", limit+1)), limit)
	require.EqualError(t, err, "larger than the limit of 1 MiB")
}
