package variables_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/variables"
)

func compileSchema(t *testing.T, text string) *variables.Schema {
	t.Helper()
	schema, err := variables.CompileSchema(decode(t, text))
	require.NoError(t, err)
	require.Equal(t, decode(t, text), schema.Document())
	return schema
}

func TestSchemaListsEveryProblem(t *testing.T) {
	schema := compileSchema(t, `{
		"type": "object", "required": ["id"], "additionalProperties": false,
		"properties": {
			"id": true,
			"email": {"type": "string", "format": "email"},
			"mode": {"enum": ["all", "race"]},
			"pin": {"pattern": "^\\d+$", "minLength": 8},
			"target": {"anyOf": [{"type": "integer"}, {"type": "array"}]},
			"limit": {"anyOf": [{"type": "number", "minimum": 0.5}, {"type": "string"}]},
			"lines": {"items": {"$ref": "#/$defs/a line"}}
		},
		"$defs": {"a line": {"properties": {"qty": {"type": "integer"}}, "additionalProperties": false}}
	}`)
	require.Nil(t, schema.Check(decode(t, `{"id": 1, "lines": [{"qty": 2}]}`)))
	require.EqualError(t, schema.Check(decode(t, `{
		"emial": 1, "email": "hunter2", "mode": "rcae", "pin": "hunter2", "target": "hunter2", "limit": 0,
		"lines": [{"qty": 1.5}, {"qyt": 1}]
	}`)), `id: is required
emial: unknown field; did you mean email?
email: is not a valid email
limit: must be at least 0.5
lines[0].qty: must be a whole number, not a fraction
lines[1].qyt: unknown field; did you mean qty?
mode: must be one of all, race; did you mean race?
pin: must have at least 8 characters
pin: must match ^\d+$
target: must be a whole number or a list, not text`)
}

func TestSchemaIsExactOnNumbers(t *testing.T) {
	for _, c := range []struct{ schema, fine, wrong, message string }{
		{`{"maximum": 9007199254740992}`, "9007199254740992", "9007199254740993", "must be at most 9007199254740992"},
		{`{"const": 100000000000000000001}`, "100000000000000000001", "100000000000000000002", "must be 100000000000000000001"},
		{`{"multipleOf": 0.01}`, "19.99", "19.991", "must be a multiple of 0.01"},
		{`{"items": {"minimum": 0}}`, "[1e400]", "[1e999999999]", "[0]: the number is out of range"},
	} {
		schema := compileSchema(t, c.schema)
		require.Nil(t, schema.Check(decode(t, c.fine)))
		require.ErrorContains(t, schema.Check(decode(t, c.wrong)), c.message)
	}
}

func TestSchemaCapsItsProblems(t *testing.T) {
	problems := compileSchema(t, `{"items": {"type": "string"}}`).Check(slices.Repeat([]any{1}, 500))
	require.Len(t, problems, 100)
	require.EqualValues(t, "[99]", problems[99].Path)
}

func TestARecursiveSchemaCannotHoldACore(t *testing.T) {
	nested := func(depth int, innermost string) any {
		return decode(t, strings.Repeat(`{"op": "or", "args": [`, depth)+innermost+strings.Repeat("]}", depth))
	}
	const args = `"args": {"items": {"$ref": "#"}}`
	for _, draft := range []string{"", `"$schema": "http://json-schema.org/draft-07/schema#",`} {
		doubling := compileSchema(t, `{`+draft+`"oneOf": [{"type": "string"},
			{"type": "object", "properties": {"op": {"const": "and"}, `+args+`}},
			{"type": "object", "properties": {"op": {"const": "or"}, `+args+`}}]}`)
		require.ErrorContains(t, doubling.Check(nested(90, `"a"`)), "too much work")
		require.ErrorContains(t, doubling.Check(nested(90, "1")), "too much work")
		require.ErrorContains(t, doubling.Check(nested(10, strings.Repeat("1,", 1000)+"1")), "too much work")
		require.Nil(t, doubling.Check(nested(10, `"a"`)))
		require.Nil(t, doubling.Check(nested(1, strings.Repeat(`{"op": "or", "args": ["a"]},`, 5000)+`"a"`)))
	}
	choosing := compileSchema(t, `{"if": {"properties": {"op": {"const": "and"}}}, "then": {"properties": {`+args+`}}, "else": {"properties": {`+args+`}}}`)
	require.Nil(t, choosing.Check(nested(90, `"a"`)))
}

func TestWrongSchemasAreRefused(t *testing.T) {
	file := filepath.Join(t.TempDir(), "schema.json")
	require.NoError(t, os.WriteFile(file, []byte(`{}`), 0o600))
	for text, want := range map[string]string{
		`{"properties": {"a": {"type": "strnig"}}}`:         "did you mean string?",
		`{"required": "id"}`:                                "required: must be a list, not text",
		`{"pattern": "("}`:                                  "pattern: is not a valid regex",
		`{"$ref": "#/$defs/gone"}`:                          `"#/$defs/gone" not found`,
		`{"$ref": "other.json"}`:                            "refers to other.json, which is outside it",
		`{"$ref": "file://` + filepath.ToSlash(file) + `"}`: "which is outside it",
		`5`:                   "not a number",
		`{"requird": ["id"]}`: "did you mean required?",
		`{"properties": {"a": {"anyOf": [{"maxlength": 3}]}}}`: "properties.a.anyOf[0].maxlength: maxlength is not a JSON Schema keyword",
		`{"name": "string"}`:                            "describe a field under properties",
		`{"type": "object", "qty": {"type": "number"}}`: "describe a field under properties",
	} {
		_, err := variables.CompileSchema(decode(t, text))
		require.ErrorContains(t, err, want, text)
	}
}

func TestASchemaMayHaveOtherToolsKeywords(t *testing.T) {
	compileSchema(t, `{"nullable": true, "example": {"type": "string"}, "x-type": "string", "default": {"requird": 1},
		"properties": {"requird": {"type": "string", "widget": "number", "enumNames": ["A"]}}}`)
}
