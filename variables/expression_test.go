package variables_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/variables"
)

const sample = `{
	"input": {
		"a": 5, "price": 10, "discount": 3, "name": "Ada", "none": null, "yes": true, "empty": "",
		"address": "here", "address-1": "there", "n": 1, "n-1": 7, "first-name": "Bo", "in": 1, "not": 2,
		"größe": 4, "名前": "花", "कीमत": 9, "550e8400-e29b": "id", "odd key": 6,
		"list": [10, 20, 30], "grid": [[1, 2], [3, 4]], "byId": {"7": "seven"},
		"orders": [{"lines": [{"qty": 1}, {"qty": 2}]}, {"lines": [{"qty": 3}, {}]}],
		"boxes": [{"length": 4}], "tricky": "<<input.a>> {{input.a}}",
		"max": 9223372036854775807, "big": 123456789012345678901234567890, "huge": 1e999999
	},
	"context": {"data": {"a": 5}, "headers": {"x-api-key": "k", "x-env": "prod"}},
	"jobsMapByNodeKey": {"a": 9, "b": 4, "a-1": "first", "my-node": {"x": 1}, "check-input": {"ok": true}, "1e5": 2, "0x1": 3},
	"scopes": {"each": {"index": 2}},
	"system": {"now": "2025-03-08T17:00:00Z"},
	"env": {"KEY": "secret", "N": 2}
}`

func TestPaths(t *testing.T) {
	checkAll(t, expression, scopeOf(t, sample), `
		$env.KEY => "secret"
		keys($env) => ["KEY", "N"]
		env["K" + "EY"] => "secret"
		input.größe + input.कीमत => 13
		input.名前 + "!" => "花!"
		input.in + input.not => 3
		input["odd key"] => 6
		input.grid.1.0 + .5 => 3.5
		input.grid[0].1 => 2
		input?.list?.1 => 20
		input.list.0..11 => [10, 11]
		input.list[6 / 3] => 30
		input.list[1.5] => fails: want a whole number
		input.list[99] => null
		input.list[-99] => null
		input.list[input.none] => null
		input.byId.7 + input.byId[7] + input.byId[3 + 4] => "sevensevenseven"
		input.a.b.c[0].d => null
		input.nothing[1:] => null
		input.orders.lines.qty => [1, 2, 3, null]
		input.orders.lines.qty.2 => 3
		input.boxes.length => [4]
		map(input.grid, #.1) => [2, 4]
		map(input.orders, .lines.0.qty) => [1, 3]
		jobsMapByNodeKey.1e5 + jobsMapByNodeKey.0x1 => 5
		"input.a-1" + 'x.1e5' => "input.a-1x.1e5"
		input.a /* it's .5 */ + 1 // don't => 6
	`)
}

func TestDashesNeverGuess(t *testing.T) {
	checkAll(t, expression, scopeOf(t, sample), `
		input.a-1 => fails: a-1 could be a key or a subtraction
		input.a-1.5 => fails: could be a key or a subtraction
		input.n-1 => fails: could be a key or a subtraction
		input.address-2 ?? "" => fails: could be a key or a subtraction
		input.price-discount => fails: could be a key or a subtraction
		input.list.0-1 => fails: could be a key or a subtraction
		scopes.each.index-1 => fails: could be a key or a subtraction
		env.N-1 => fails: could be a key or a subtraction
		input["n-1"] => 7
		input.a -1 => 4
		input.a- 1 => 4
		input.address-1 => "there"
		input.first-name => "Bo"
		input.550e8400-e29b => "id"
		input.price-input.discount => 7
		input.price-$input.discount => 7
		input.price-input["discount"] => 7
		input.price-len(input.list) => 7
		input.price-(1) => 9
		let x = 4; input.price-x => 6
		map([input], .price-.discount) => [7]
		context.headers.x-api-key + context.headers.x-env => "kprod"
		jobsMapByNodeKey.a-1 => "first"
		jobsMapByNodeKey.my-node.x => 1
		jobsMapByNodeKey.my-node.x-input.a => -4
		jobsMapByNodeKey.check-input.ok => true
		jobsMapByNodeKey.a-jobsMapByNodeKey.b => 5
	`)
}

func TestPlaceholdersAsOperands(t *testing.T) {
	checkAll(t, expression, scopeOf(t, sample), `
		<<input.a>> + 1 => 6
		{{$context.data.a}} > 2 => true
		<<input.a + 1>> * {{ input.a - 3 }} => 12
		<<input.a>>-1 => 4
		<<input.a>>>2 => true
		{x: {{input.a}}} => {"x": 5}
		{x: {y: input.a}} => {"x": {"y": 5}}
		map(input.list[:1], {{id: #}}) => [{"id": 10}]
		{{input.yes ? 1 : 2}} => 1
		"<<input.name>>" == "Ada" => refused: is inside quotes
		<<input.a + 1 => refused: is not closed
	`)
}

func TestExpressionErrors(t *testing.T) {
	checkAll(t, expression, scopeOf(t, sample), `
		inptu.a => refused: unknown name inptu; did you mean input?
		jobs.a => refused: did you mean jobsMapByNodeKey?
		price * 2 => refused: a path starts with input
		True => refused: did you mean true?
		let total = 1; totl => refused: did you mean total?
		let input = 1; 2 => refused: cannot redefine input
		uper("a") => refused: unknown function uper; did you mean upper?
		input.name.toUpperCase() => refused: unknown method toUpperCase
		round() => refused: round takes 1 to 2 arguments, not 0
		input.a + => refused: ends too soon
		input.größe-x = 1 => refused: unexpected "=" at character 15 of the expression; compare with ==
		map([1], {id: #}) => refused: put it in parentheses
		map([1], #acc) => refused: unknown name #acc
		input.name matches "(" => refused: missing closing )
		1e999999 => refused: out of range
		input.gone + 1 => fails: input.gone + 1: cannot add null and a number (input.gone has no value)
		input.name + 1 => fails: convert one with string() or number()
		input.list.9 > 1 => fails: (input.list.9 has no value)
		input.gone && true => fails: want true or false, got null (input.gone has no value)
		filter(input.gone, true) => fails: want a list, got null (input.gone has no value)
		filter(input.list, #) => fails: want true or false, got a number
		sum(input.orders.lines.qty) => fails: want a number, got null
		reduce([], #acc) => fails: reduce of empty array
		fromHex("ff") => fails: not valid UTF-8
		fromJSON("{") => fails: invalid JSON
	`)
}

func TestNumbers(t *testing.T) {
	checkAll(t, expression, scopeOf(t, sample), `
		input.max - 1 == 9223372036854775806 => true
		9007199254740993 > 9007199254740992.0 => true
		9007199254740993 > 9007199254740992.5 => true
		-9223372036854775808 => -9223372036854775808
		-input.max - 2 => fails: overflow
		input.max * 2 => fails: overflow
		abs(-9223372036854775808) => fails: overflow
		-9223372036854775808 / -1 => fails: overflow
		sum([input.max, 1]) => fails: overflow
		2 ** 62 => 4611686018427387904
		2 ** 63 => fails: overflow
		2 ** 99999999999 => fails: overflow
		1 ** 99999999999 => 1
		1.5 ** 99999999999 => fails: overflow
		bitshl(1, 63) => fails: overflow
		1.1 ** 2 => 1.21
		2 ** -2 => 0.25
		9 ** 0.5 => 3
		0 ** -1 => fails: division by zero
		(-1) ** 0.5 => fails: not a real number
		1 % 0.0 => fails: division by zero
		(6 / 2) % 2 => 1
		-5.5 % 2 => -1.5
		0.3 / 0.1 => 3
		1 / 1024 / 1024 / 1024 => 0.000000000931322574615478515625
		input.big + 1 => 123456789012345678901234567891
		input.big % 11 => 7
		-input.big => -123456789012345678901234567890
		input.big / 10 > input.max => true
		0.12345678901234567890123 * 10 => 1.2345678901234567890123
		1_000_000_000_000_000_001 + 0x10 => 1000000000000000017
		[0.1 + 0.2, {a: 1.0}] == [0.3, {a: 1}] => true
		0.1 + 0.2 in [0.3] => true
		sort([input.big, 0.5, input.max, -1]) => [-1, 0.5, 9223372036854775807, 123456789012345678901234567890]
		mean(0.1, 0.2) => 0.15
		median(0.1, 0.2, 9, 0) => 0.15
		max([]) => null
		[round(-2.5), round(2.675, 2), ceil(0.001, 1), floor(-0.001, 1), ceil(-0.5), round(0.4), ceil(1, -2)] => [-3, 2.68, 0.1, -0.1, 0, 0, 100]
		round(input.big, -28) => 120000000000000000000000000000
		int("9007199254740993") => 9007199254740993
		[number(" +007 "), number(".5"), number("5.")] => [7, 0.5, 5]
		number("1,5") => fails: the text "1,5" is not a number
		number("NaN") => fails: is not a number
		string(input.big) + toJSON(0.1 * 3) => "1234567890123456789012345678900.3"
		[input.huge] => [1e999999]
		input.huge + 1 => fails: out of range
		input.huge > 1 => fails: out of range
		round(input.huge) => fails: out of range
		1e900 * 1e900 => fails: out of range
		1e200 + 1 => 1e200
	`)
}

func TestDates(t *testing.T) {
	checkAll(t, expression, scopeOf(t, sample), `
		system.now + duration("1h") * 1.5 => "2025-03-08T18:30:00Z"
		now() == "2025-03-08T18:00:00+01:00" => true
		max(date("2025-01-01"), now()) => "2025-03-08T17:00:00Z"
		duration("1d") / duration("-1h") => -24
		date("Sat, 08 Mar 2025 17:00:00 GMT") == now() => true
		date("2025-02-30") => fails: want a date
		date("8 Mar 2025 EST", "2 Jan 2006 MST") => fails: abbreviation EST is ambiguous
		now() - "0001-01-01" => fails: 292 years
		dateAdd("2024-02-29", 1, "year") => "2025-02-28T00:00:00Z"
		dateAdd("2025-03-31", -13, "months") => "2024-02-29T00:00:00Z"
		dateAdd(now(), -1500, "milliseconds") => "2025-03-08T16:59:58.5Z"
		dateAdd(now(), input.max, "days") => fails: outside the years
		dateAdd(now(), 1, "fortnight") => fails: want year
		dateAdd(inZone("2025-03-08 02:30", "America/New_York"), 1, "day") => "2025-03-09T03:30:00-04:00"
		dateDiff("2025-03-07", "2000-03-08", "years") => 24
		dateDiff("2025-03-08", "2000-03-08", "years") => 25
		dateDiff("2025-02-01", "2025-03-01", "months") => -1
		dateDiff("9999-01-01", "0001-01-01", "seconds") => 315506361600
		dateDiff(inZone("2025-03-10", "America/New_York"), inZone("2025-03-09", "America/New_York"), "days") => 1
		startOf(inZone(now(), "Asia/Kolkata"), "hour") => "2025-03-08T22:00:00+05:30"
		startOf(inZone("2025-09-07 12:00", "America/Santiago"), "day") => "2025-09-07T01:00:00-03:00"
		endOf(inZone("2025-09-06 12:00", "America/Santiago"), "day") => "2025-09-06T23:59:59.999-04:00"
		startOf("2025-06-30", "quarter") => "2025-04-01T00:00:00Z"
		formatDate("2025-03-08", "%d", "America/New_York") => "08"
		formatDate(now(), "YYYY-MM-DD") => fails: want a format such as "%Y-%m-%d
		parseDate("1/2/2025", "%-d/%-m/%Y") => "2025-02-01T00:00:00Z"
		inZone(now(), "-03:30") => "2025-03-08T13:30:00-03:30"
		inZone(now(), "Local") => fails: want a time zone
		fromUnix(1741453200000) => fails: outside the years
	`)
}

func TestReferences(t *testing.T) {
	e, err := variables.CompileExpression(
		`[jobsMapByNodeKey.my-node.x, jobsMapByNodeKey["b"], $jobsMapByNodeKey.b, env[input.0], now(), {{scopes.each.index}}]`)
	require.NoError(t, err)
	require.Equal(t, []variables.Reference{
		{Root: variables.Jobs, Key: "my-node"}, {Root: variables.Jobs, Key: "b"},
		{Root: variables.Env}, {Root: variables.Input, Key: "0"},
		{Root: variables.System, Key: "now"}, {Root: variables.Scopes, Key: "each", Member: "index"},
	}, e.References())
}

// countingScope counts how often a whole root is asked for.
type countingScope struct {
	variables.Values
	wholes int
}

func (s *countingScope) Root(root variables.Root) any {
	s.wholes++
	return s.Values.Root(root)
}

func TestWholeRootsAreReadSparingly(t *testing.T) {
	scope := &countingScope{Values: scopeOf(t, sample)}
	check(t, expression, scope, `jobsMapByNodeKey.a + context.data.a + env.N + scopes.each.index`, "18")
	require.Zero(t, scope.wholes)
	check(t, expression, scope, `map(["a", "b"], jobsMapByNodeKey[#])`, "[9, 4]")
	require.Equal(t, 1, scope.wholes)
}

func TestOversizedExpressionsAreRefused(t *testing.T) {
	check(t, expression, nil, strings.Repeat("1+", 40_000)+"1", "refused: longer than 64 KiB")
	// Each level shares its operand, and so doubles the tree.
	check(t, expression, nil, strings.Repeat("(", 60)+"true"+strings.Repeat(" ?: true)", 60), "refused: too many parts")
}

func TestConcurrentEvaluation(t *testing.T) {
	e, err := variables.CompileExpression(`let n = input; sum(map(1..10, # * n))`)
	require.NoError(t, err)
	totals := make([]any, 8)
	var group sync.WaitGroup
	for i := range totals {
		group.Go(func() {
			for range 200 {
				totals[i], _ = e.Eval(variables.Values{variables.Input: i})
			}
		})
	}
	group.Wait()
	for i, total := range totals {
		require.Equal(t, 55*i, total)
	}
}

func FuzzExpression(f *testing.F) {
	for _, seed := range []string{
		"input.a-1", "<<input.a>> + .5", "map(input.list, #.1e3)", `input.name[1:] + "é"`, "if true {1} else {2}",
		"let x = 1; -x ** 2 % 3", "now().Add(duration('1d'))", "sortBy(input.orders, .lines.0.qty)",
		"numeric([1, [2]]) * 2 == numeric([1, 2])", "uniq([numeric([1]), numeric([1])])", `sliceOf("😀a", -2)`, `toDate("3/4/25", "mdy")`,
	} {
		f.Add(seed)
	}
	scope := scopeOf(f, sample)
	f.Fuzz(func(t *testing.T, source string) {
		e, err := variables.CompileExpression(source)
		if err != nil {
			require.NotContains(t, err.Error(), "runtime error")
			return
		}
		v, err := e.Eval(scope)
		if err != nil {
			require.NotRegexp(t, "runtime error|interface conversion|reflect", err.Error())
			return
		}
		require.Equal(t, v, decode(t, encode(t, v)))
	})
}
