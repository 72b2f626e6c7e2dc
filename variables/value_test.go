package variables_test

import (
	stdjson "encoding/json"
	"math"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestDecode(t *testing.T) {
	for text, want := range map[string]any{
		"9007199254740993":     9007199254740993,
		"-9223372036854775808": math.MinInt64,
		"9223372036854775808":  variables.Number("9223372036854775808"),
		"9007199254740993.0":   9007199254740993,
		"9007199254740992.5":   variables.Number("9007199254740992.5"),
		"1.0":                  1,
		"-0.0":                 0,
		"1e3":                  1000,
		"0.00120e3":            1.2,
		"-12.300e2":            -1230,
		"0e99999999999":        0,
		"1e99999999999":        variables.Number("1e99999999999"),
		"0.10":                 0.1,
		"1e300":                1e300,
		"1e400":                variables.Number("1e400"),
		"1e-400":               variables.Number("1e-400"),
		"4e-324":               variables.Number("4e-324"),
		"0.30000000000000004":  0.30000000000000004,
		"0.30000000000000001":  variables.Number("0.30000000000000001"),
		`"\u0000\ud83d\ude00"`: "\x00😀",
		"\uFEFF [ ]\r\n":       []any{},
		`{"":{},"a":[null]}`:   map[string]any{"": map[string]any{}, "a": []any{nil}},
	} {
		require.Equal(t, want, decode(t, text), text)
	}
}

func TestDecodeNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{
		" ":                  "it is empty",
		`{"a":[1,`:           "unexpected EOF",
		`[1,]`:               "invalid character",
		`[1}`:                "invalid character",
		`{1:2}`:              "must be a string",
		"\"\xff\"":           "invalid UTF-8",
		`"\ud800"`:           "surrogate",
		`{"a":1,"\u0061":2}`: `the name "a" is repeated`,
		`{} {}`:              "more follows",
		nested(201):          "nested more than 200",
	} {
		_, err := variables.Decode([]byte(text))
		require.ErrorContains(t, err, want, text)
	}
}

func TestWhatIsEncodedCanBeReadBack(t *testing.T) {
	wrapped := []any{map[string]any{"result": decode(t, nested(variables.MaxDepth))}}
	read, err := variables.DecodeStored([]byte(encode(t, wrapped)))
	require.NoError(t, err)
	require.Equal(t, wrapped, read)
}

func TestEncode(t *testing.T) {
	big := variables.Number("123456789012345678901234567890")
	require.Equal(t, `{"a":"<&>\u0000","b":[1.5,0,123456789012345678901234567890,["x"]]}`, //nolint:testifylint // The exact bytes matter.
		encode(t, map[string]any{"b": []any{1.5, math.Copysign(0, -1), big, []string{"x"}}, "a": "<&>\x00"}))

	for _, marshal := range []func(any) ([]byte, error){stdjson.Marshal, func(v any) ([]byte, error) { return json.Marshal(v) }} {
		data, err := marshal(big)
		require.NoError(t, err)
		require.Equal(t, string(big), string(data))
	}

	cycle := []any{nil}
	cycle[0] = cycle
	for _, bad := range []any{math.NaN(), "\xff", variables.Number("1,2"), cycle, make(chan int)} {
		kept, err := variables.Append([]byte("kept"), []any{bad})
		require.Error(t, err)
		require.Equal(t, "kept", string(kept))
	}
}

func TestHotPathsDoNotAllocate(t *testing.T) {
	value, buffer := decode(t, `{"a": [1000, 2.5, "é\n", null, true], "b": {"c": 1}}`), make([]byte, 0, 100)
	require.Zero(t, testing.AllocsPerRun(10, func() { _, _ = variables.Normalize(value) }))
	require.Zero(t, testing.AllocsPerRun(10, func() { _, _ = variables.Append(buffer, value) }))
}

func TestNormalize(t *testing.T) {
	type row struct {
		ID   uint64        `json:"id"`
		Wait time.Duration `json:"wait"`
	}
	kept := map[string]any{"a": 1}
	original := []any{
		kept, int8(1), float32(0.1), row{math.MaxUint64, time.Minute}, []string{"a"}, (*row)(nil),
		time.Date(2025, 1, 2, 3, 4, 5, 0, time.UTC), jsontext.Value(`{"n": 9007199254740993}`), stdjson.Number("9007199254740993"),
		stdjson.RawMessage(`[1]`), map[string]stdjson.Number{"n": "1.5"},
	}
	got, err := variables.Normalize(original)
	require.NoError(t, err)
	require.Equal(t, decode(t, `[{"a": 1}, 1, 0.1, {"id": 18446744073709551615, "wait": "1m0s"}, ["a"], null,
		"2025-01-02T03:04:05Z", {"n": 9007199254740993}, 9007199254740993, [1], {"n": 1.5}]`), got)
	require.Equal(t, reflect.ValueOf(kept).Pointer(), reflect.ValueOf(got.([]any)[0]).Pointer())
	require.Equal(t, int8(1), original[1], "the original is left alone")
}

func TestNormalizeRefuses(t *testing.T) {
	var doubled any = strings.Repeat("x", 1000)
	for range 100 {
		doubled = []any{doubled, doubled}
	}
	for want, values := range map[string][]any{
		"infinite or not a number": {math.Inf(1), []any{math.NaN()}},
		"UTF-8":                    {"\xff", map[string]any{"\xff": 1}, []string{"\xff"}, struct{ A string }{"\xff"}},
		"nested more than 200":     {[]any{decode(t, nested(200))}, []any{jsontext.Value(nested(200))}},
		"larger than 32 MiB":       {doubled, struct{ A any }{doubled}},
		"cannot be written":        {func() {}},
	} {
		for _, value := range values {
			_, err := variables.Normalize(value)
			require.ErrorContains(t, err, want)
		}
	}
}

type settings struct {
	Count int              `json:"count"`
	Small uint8            `json:"small"`
	Wait  time.Duration    `json:"wait"`
	Every nodes.Duration   `json:"every"`
	Host  netip.Addr       `json:"host"`
	Exact variables.Number `json:"exact"`
	Body  any              `json:"body"`
	Extra map[string]any   `json:"extra"`
	Rows  []struct {
		Name string `json:"name"`
	} `json:"rows"`
}

func TestConvert(t *testing.T) {
	var got settings
	require.NoError(t, variables.Convert(decode(t, `{"count": 9007199254740993, "wait": "2d", "exact": 0.1, "host": null,
		"body": [9007199254740993, 1e400], "extra": {"n": 1, "none": null}}`), &got))
	require.Equal(t, settings{
		Count: 9007199254740993, Wait: 48 * time.Hour, Exact: "0.1",
		Body: []any{9007199254740993, variables.Number("1e400")}, Extra: map[string]any{"n": 1, "none": nil},
	}, got)

	var count int
	require.NoError(t, variables.Convert(3.0, &count))
	require.Equal(t, 3, count)
	require.EqualError(t, variables.Convert("x", &count), `must be a whole number, not the text "x"`)
}

func TestConvertExplainsMismatches(t *testing.T) {
	for text, want := range map[string]string{
		`[]`:                      "must be an object, not a list",
		`{"count": 1.5}`:          "count: must be a whole number, not the number 1.5",
		`{"small": 300}`:          "small: the number 300 is out of range",
		`{"cuont": 1}`:            "cuont: unknown field cuont; did you mean count?",
		`{"rows": [{"name": 1}]}`: "rows[0].name: must be text, not the number 1",
		`{"rows": {}}`:            "rows: must be a list, not an object",
		`{"host": true}`:          "host: must be text, not true",
		`{"exact": "1"}`:          "exact: must be a number",
		`{"wait": 5}`:             "wait: duration 5 needs a unit",
		`{"every": "soon"}`:       "every: soon is not a duration",
	} {
		require.ErrorContains(t, variables.Convert(decode(t, text), new(settings)), want)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"a":[1,2.50,-1e400,"\u00e9",null],"b":{}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := variables.Decode(data)
		if err != nil {
			require.True(t, !jsontext.Value(data).IsValid() || strings.Contains(err.Error(), "nested"), err)
			return
		}
		require.True(t, jsontext.Value(strings.TrimPrefix(string(data), "\uFEFF")).IsValid())
		require.Equal(t, v, decode(t, encode(t, v)))
	})
}
