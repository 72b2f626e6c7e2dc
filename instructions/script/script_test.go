package script

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func prepare(tb testing.TB, instruction instructions.Instruction, code string) instructions.Action {
	tb.Helper()
	action, err := instruction.Prepare(instructions.Site{}, map[string]any{"code": code})
	require.NoError(tb, err)
	return action
}

func run(ctx context.Context, action instructions.Action, args any) (result any, log []string, _ error) {
	call := &instructions.Call{Node: &nodes.Node{}, Event: instructions.Event{Kind: instructions.Started}, Bound: map[string]any{"args": args}}
	outcome, err := action.Step(ctx, call)
	return outcome.Result, call.Log, err
}

func value(tb testing.TB, json string) any {
	tb.Helper()
	decoded, err := variables.Decode([]byte(json))
	require.NoError(tb, err)
	return decoded
}

func TestResults(t *testing.T) {
	const wide = `{"id": 9007199254740993, "__proto__": [-9223372036854775808, {"n": 123456789012345678901234}], "text": "é\u0000😀"}`
	for _, c := range []struct{ code, args, result string }{
		{"return args.a + args.b // a sum", `{"a": 1, "b": 2.5}`, `3.5`},
		{"return await Promise.resolve(args)", `null`, `{}`},
		{"", `null`, `null`},
		{"return {at: new Date(0), gone: undefined, text: '<<input.a>>'}", `null`, `{"at": "1970-01-01T00:00:00.000Z", "text": "<<input.a>>"}`},
		{"return args", wide, wide},
		{"return [typeof args, args + 2n, JSON.stringify(args)]", `9007199254740993`, `["bigint", 9007199254740995, "9007199254740993"]`},
		{"return [typeof require, typeof fetch, typeof std, typeof os, typeof setTimeout, typeof write].every(t => t === 'undefined')", `null`, `true`},
		{"return globalThis.runs = (globalThis.runs ?? 0) + 1", `null`, `1`},
	} {
		t.Run(c.code, func(t *testing.T) {
			action := prepare(t, New(), c.code)
			for range 2 {
				result, _, err := run(t.Context(), action, value(t, c.args))
				require.NoError(t, err)
				require.Equal(t, value(t, c.result), result)
			}
		})
	}
}

func TestFailures(t *testing.T) {
	for _, c := range []struct{ code, message string }{
		{"throw new Error('no stock')", "Error: no stock"},
		{"throw {code: 7}", `{"code":7}`},
		{"throw ''", "threw"},
		{"await Promise.reject(new RangeError('late'))", "RangeError: late"},
		{"await import('node:fs')", "node:fs"},
		{"await new Promise(() => {})", "nothing will settle"},
		{"const f = () => f() + 1; f()", "stack overflow"},
		{"return JSON.parse('['.repeat(1e5))", "stack overflow"},
		{"let a = []; for (let i = 0; i < 2e4; i++) a = [a]; return a", "stack overflow"},
		{"let a = []; for (let i = 0; i < 300; i++) a = [a]; return a", "nested more than"},
		{"const a = []; for (;;) a.push(new ArrayBuffer(1e6))", "64 MiB of memory"},
		{"const most = new ArrayBuffer(63 << 20); let a; for (;;) a = {a}", "64 MiB of memory"},
		{"const most = new ArrayBuffer(63 << 20); return Array(100).fill('x'.repeat(1e5))", "64 MiB of memory"},
		{"const a = {}; a.a = a; return a", "circular"},
		{"return '😀'[0]", "cannot be stored"},
	} {
		t.Run(c.code, func(t *testing.T) {
			_, _, err := run(t.Context(), prepare(t, define(time.Minute), c.code), nil)
			require.ErrorContains(t, err, c.message)
			require.NotErrorIs(t, err, context.DeadlineExceeded)
		})
	}
}

var endless = []string{
	"for (;;) {}",
	"for (;;) try { for (;;) {} } catch {}",
	"for (;;) await 1",
	"const spin = async () => { for (;;) {} }; for (;;) spin()",
	"for (;;) try { new Promise(() => { for (;;) {} }) } catch {}",
	"const spin = async () => { for (;;) try { spin() } catch {} }; spin()",
	"const list = Array(2e4).fill(1); for (;;) list.join()",
	"return /(a+)+b/.test('a'.repeat(64))",
	"return {toJSON() { for (;;) {} }}",
	"throw Object.assign(new Error(), {toString() { for (;;) {} }})",
}

func TestEndlessScriptsAreStopped(t *testing.T) {
	for _, code := range endless {
		t.Run(code, func(t *testing.T) {
			// That each has really stopped is for the check on goroutines to say.
			_, _, err := run(t.Context(), prepare(t, define(20*time.Millisecond), code), nil)
			require.ErrorIs(t, err, context.DeadlineExceeded)
			require.ErrorContains(t, err, "ran for more than 20ms")
		})
	}
}

func TestCancellingStopsAScript(t *testing.T) {
	action := prepare(t, define(time.Hour), "for (;;) {}")
	for delay := range 20 {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Duration(delay)*50*time.Microsecond, cancel)
		_, _, err := run(ctx, action, nil)
		require.ErrorIs(t, err, context.Canceled)
	}
}

func TestConsoleIsKeptWhenItFails(t *testing.T) {
	_, log, err := run(t.Context(), prepare(t, New(), "console.log('100%', {a: [1n]}, null)\nconsole.warn(new Error('low'))\nnull.x"), nil)
	require.ErrorContains(t, err, "TypeError")
	require.Equal(t, []string{`100% {"a":[1]} null`, "warning: Error: low", "thrown at line 3"}, log)
}

func TestConsoleIsBounded(t *testing.T) {
	_, log, err := run(t.Context(), prepare(t, New(), "for (let i = 0; i < 50; i++) console.log('x'.repeat(1e5))"), nil)
	require.NoError(t, err)
	require.Len(t, log, 11)
	require.Contains(t, log[10], "output is cut")
}

func TestProblemsOnSave(t *testing.T) {
	for _, c := range []struct {
		config  map[string]any
		problem string
	}{
		{map[string]any{"code": "const a = 1\nreturn a +* 2\n// end"}, "line 2 of the code: SyntaxError"},
		{map[string]any{"code": "if (args.a) {\n  return 1\n"}, "line 2 of the code: SyntaxError"},
		{map[string]any{"code": "return " + strings.Repeat("(", 100_000)}, "stack overflow"},
		{map[string]any{"code": "", "memoryLimit": 64}, "from 1MiB to 1GiB"},
		{map[string]any{"code": "", "memoryLimit": "<<input.size>>"}, "no placeholder"},
	} {
		_, err := New().Prepare(instructions.Site{}, c.config)
		require.ErrorContains(t, err, c.problem)
	}
}

func TestMemoryLimit(t *testing.T) {
	withLimit := func(limit string) error {
		const code = "return Array(330).fill(JSON.rawJSON(JSON.stringify('x'.repeat(100 << 10))))"
		action, err := define(time.Minute).Prepare(instructions.Site{}, map[string]any{"code": code, "memoryLimit": limit})
		require.NoError(t, err)
		_, _, err = run(t.Context(), action, nil)
		return err
	}
	require.ErrorContains(t, withLimit("2MiB"), "2.0 MiB of memory")
	require.ErrorContains(t, withLimit("512MiB"), "the result is larger than 32 MiB")
}

func BenchmarkScript(b *testing.B) {
	for _, size := range []int{3, 10_000} {
		lines := make([]any, size)
		for i := range lines {
			lines[i] = map[string]any{"sku": fmt.Sprint("item-", i), "qty": i % 7, "price": 0.25 + float64(i%100)}
		}
		b.Run(fmt.Sprint(size, " lines"), func(b *testing.B) {
			action := prepare(b, New(), "return args.lines.filter(line => line.qty > 1).map(line => line.sku)")
			for b.Loop() {
				if _, _, err := run(b.Context(), action, map[string]any{"lines": lines}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
