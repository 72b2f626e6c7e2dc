package variables_test

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

func TestPlaceholders(t *testing.T) {
	checkAll(t, template, scopeOf(t, sample), `
		<< $input.a >> => 5
		{{input.list}} => [10, 20, 30]
		<<env>> => {"KEY": "secret", "N": 2}
		<<input.a>><<input.yes>>{{input.big}} => "5true123456789012345678901234567890"
		<<input.a > 2>> => true
		<<input.gone ?? "a>>b">> => "a>>b"
		{{input.gone ?? '}}'}} => "}}"
		{{input.gone ?? {a: {b: 1}}}} => {"a": {"b": 1}}
		{{ {a: {b: input.a}} }} => {"a": {"b": 5}}
		{"a":{{input.a}}} => "{\"a\":5}"
		{"a":{"b":"<<input.name>>"}} => "{\"a\":{\"b\":\"Ada\"}}"
		Ada <<<input.name>>> => "Ada <Ada>"
		C:\dir\<<input.name>> => "C:\\dir\\Ada"
		a << 2 and <<input.a>> => "a << 2 and 5"
		<< {{input.a}} >> => "<< 5 >>"
		{{#if x}}it's {{input.name}}{{/if}} => "{{#if x}}it's Ada{{/if}}"
		<<len(input.list) > 2>> => true
		<<(input.a + 1) * 2>> => 12
		{{ 1 + input.a }} => 6
		<<!input.yes>> => false
		<<"Hi " + input.name>> => "Hi Ada"
		<<input.list | len()>> => 3
		at <<now()>> => "at 2025-03-08T17:00:00Z"
		<<input.tricky>>! => "<<input.a>> {{input.a}}!"
		[<<input.empty>>] => "[]"
		/orders/<<input.none>> => fails: input.none has no value
		<<"{{input.a}}">> is <<input.a>> => "{{input.a}} is 5"
	`)
}

func TestWrongPlaceholdersAreRefused(t *testing.T) {
	checkAll(t, template, nil, `
		<<input.a => refused: YAML cuts unquoted text
		{{ input.a } => refused: is not closed with }}
		<<input => refused: is not closed
		<<input.a> and <<input.b>> => refused: is not closed
		<<input.a ?? "x => refused: is not closed
		<<formatDate(now() => refused: is not closed
		<<[input.a => refused: is not closed
		<<input.>> => refused: <<input.>>:
		<<upper(input.name>> => refused: ends too soon
		<<1 + input.a +>> => refused: ends too soon
		<<uper(input.name)>> => refused: did you mean upper?
		{{ uper(input.name) }} => refused: did you mean upper?
		{{ price * input.a }} => refused: unknown name price
		<<upper(name)>> => refused: unknown name name
		<<inptu.id>> => refused: did you mean input?
		<<Input.id>> => refused: did you mean input?
		<<jobs.x>> => refused: did you mean jobsMapByNodeKey?
		<<steps.x.body>> => refused: did you mean jobsMapByNodeKey?
		<<secrets.KEY>> => refused: did you mean env?
		<<item.sku>> => refused: scopes.<key>.item
		<<$scope.x.item>> => refused: did you mean scopes?
	`)
}

func TestLookAlikesStayText(t *testing.T) {
	for _, text := range []string{
		"a << 2", "a << 2 >> 1", "1 << len(x)", "cout << input << endl", "<<>>", "{{}}", "<<", "{{", "<<<<<<< HEAD",
		"{{#each input.items}}", "{{name}}", "{{ content.title }}", "{{ upper(name) }}", "{{ .Values.env.name }}",
		"{{ if input.x }}", `{{ t("input.label") }}`, `<<"binary">>`, "<<end>>", "<<inputs>>", "<<: *base",
		"cat <<EOF > input.txt\nsee env.HOME\nEOF\necho >> log", "cat <<'EOF'\nit's\nEOF", "<< parameters.tag >>",
		`{"a":{"b":1}}`,
	} {
		compiled, err := variables.CompileTemplate(text)
		require.NoError(t, err, text)
		value, isConstant := compiled.Constant()
		require.True(t, isConstant, text)
		require.Equal(t, text, value)
	}
}

func TestTemplateStructures(t *testing.T) {
	scope := scopeOf(t, sample)
	compiled, err := variables.CompileTemplate(decode(t,
		`{"<<input.a>>": ["<<input.list>>", 1, {"x": "<<env.KEY>>!"}], "fixed": {"y": "<<'<<'>>input.a>>"}}`))
	require.NoError(t, err)
	got, err := compiled.Eval(scope)
	require.NoError(t, err)
	require.Equal(t, decode(t, `{"5": [[10, 20, 30], 1, {"x": "secret!"}], "fixed": {"y": "<<input.a>>"}}`), got)
	require.Equal(t, []variables.Reference{
		{Root: variables.Input, Key: "a"}, {Root: variables.Input, Key: "list"}, {Root: variables.Env, Key: "KEY"},
	}, compiled.References())
	_, isConstant := compiled.Constant()
	require.False(t, isConstant)

	passed, original := got.(map[string]any)["5"].([]any)[0], scope[variables.Input].(map[string]any)["list"]
	require.Equal(t, reflect.ValueOf(original).Pointer(), reflect.ValueOf(passed).Pointer(), "shared, not copied")
}

func TestNamesThatCollideFail(t *testing.T) {
	compiled, err := variables.CompileTemplate(map[string]any{"<<input.name>>": 1, "Ada": 2})
	require.NoError(t, err)
	_, err = compiled.Eval(scopeOf(t, sample))
	require.ErrorContains(t, err, `both came out as the text "Ada"`)
}

func TestTemplateReportsEveryProblem(t *testing.T) {
	_, err := variables.CompileTemplate(decode(t, `{"a": [1, "<<inptu.x>> <<input.y"], "b": {"<<env.>>": 1}}`))
	var problems nodes.Problems
	require.ErrorAs(t, err, &problems)
	var paths []nodes.Path
	for _, problem := range problems {
		paths = append(paths, problem.Path)
	}
	require.Equal(t, []nodes.Path{"a[1]", "a[1]", `b["<<env.>>"]`}, paths)
}

func TestScanningStaysLinear(t *testing.T) {
	check(t, template, nil, strings.Repeat("{", 100_000), "refused: too many {{")
	check(t, expression, nil, strings.Repeat("{{ ", 20_000), "refused: too many {{")
}

func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{"a <<input.a>> {{ $env.KEY }}", `<<"<<">>`, "<<input.a ?? '>>'>>", "{{{input.a}}}", "<<EOF\n'"} {
		f.Add(seed)
	}
	scope := scopeOf(f, sample)
	f.Fuzz(func(t *testing.T, text string) {
		if compiled, err := variables.CompileTemplate(text); err == nil {
			if v, err := compiled.Eval(scope); err == nil {
				encode(t, v)
			}
		}
		if utf8.ValidString(text) {
			escaped := strings.NewReplacer("<", `<<"<<"[:1] + input.empty>>`, "{", `<<"{{"[:1] + input.empty>>`).Replace(text)
			check(t, template, scope, escaped, encode(t, text))
		}
	})
}
