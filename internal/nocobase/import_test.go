package nocobase_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/internal/nocobase"
	"github.com/trellis-workflow/trellis/nodes"
)

func TestWhatCannotBeCarriedOverIsRefused(t *testing.T) {
	t.Parallel()
	h := enginetest.New(t)
	wide := map[int]int{}
	for i := range 10_001 {
		wide[i] = i
	}
	nested := variable("v", "1")
	for i := range nodes.MaxBranchDepth + 1 {
		nested = of(fmt.Sprint("l", i), "loop", `{"target": 1}`).with(0, nested)
	}
	for want, export := range map[string]string{
		"it is empty":                 "",
		"line 2 is not valid JSON":    "{\n]",
		"import one at a time":        export() + export(),
		"appends=nodes":               `{"data": {"title": "No nodes"}}`,
		"larger than the limit":       strings.Repeat(" ", nocobase.MaxFileSize+1),
		"nested more than 150 deep":   strings.Repeat("[", 1_000_000),
		"more than 10000 members":     marshal(wide),
		"limit of 10000 nodes":        `{"nodes": [` + strings.Repeat("{},", nodes.MaxNodes) + `{}]}`,
		"nested deeper than":          export(nested),
		"part of a cycle":             `{"nodes": [{"id": 1, "key": "a", "downstreamId": 1}]}`,
		"no node has that id":         `{"nodes": [{"id": 1, "key": "a", "downstreamId": 2}]}`,
		"has the same key":            export(variable("v", "1"), variable("v", "2")),
		`the trigger "nosuch"`:        exportWith(`"type": "nosuch"`),
		"once for each row":           exportWith(`"type": "schedule", "config": {"mode": 1, "repeat": 60000}`),
		"undoes the write":            exportWith(`"type": "collection", "sync": true, "config": {"rollbackOnFailure": true}`),
		"node t: a transaction's":     export(of("t", "transaction", "{}")),
		"loads associations":          export(of("q", "query", `{"collection": "orders", "params": {"appends": ["lines"]}}`)),
		"the association customer":    export(of("q", "query", `{"collection": "orders", "params": {"filter": {"customer": {"id": {"$eq": 1}}}}}`)),
		"unknown operator $exists":    export(of("q", "query", `{"collection": "orders", "params": {"filter": {"customer": {"$exists": true}}}}`)),
		"may stand for a name":        export(of("s", "sql", `{"sql": "select * from {{$context.data.t}}", "unsafeInjection": true}`)),
		"uses Handlebars":             export(of("n", "notification", `{"receivers": [1], "content": "{{#if a}}b{{/if}}"}`)),
		"its form writes a record":    export(of("m", "manual", `{"assignees": [1], "forms": {"f": {"type": "create"}}}`)),
		"a query on NocoBase's users": export(of("c", "cc", `{"users": [{"filter": {}}]}`)),
		`node in: a node of the type`: export(of("out", "nosuch", "{}").with(0, of("in", "nosuch", "{}"))),
		"node c: math.js's det":       export(calculation("c", "math.js", "det([1])")),
		"node c: NETWORKDAYS":         export(calculation("c", "formula.js", "NETWORKDAYS(1, 2)")),
		"FALSE is a function":         export(calculation("c", "formula.js", "IF(FALSE, 1, 2)")),
		"longer than 16 KiB":          export(calculation("c", "math.js", strings.Repeat("1+", 10_000)+"1")),
		"nested more than 200 deep":   export(calculation("c", "math.js", strings.Repeat("(", 5000))),
		"too large once":              export(calculation("c", "formula.js", strings.Repeat("MOD(", 60)+"{{$context.data.a}}"+strings.Repeat(", 3)", 60))),
		"data can only be a value":    export(query("jmespath", "rows.{{$context.data.s}}")),
	} {
		_, err := nocobase.Import([]byte(export), h)
		assert.ErrorAs(t, err, &nodes.Problems{}, want)
		assert.ErrorContains(t, err, want)
	}
}

func TestTheFileIsPlain(t *testing.T) {
	t.Parallel()
	h := enginetest.New(t)
	plain := short.Replace(export(
		calculation("total", "math.js", "round({{@price}} * {{@qty}}, 2)"),
		basic("gt", `"{{#total}}", 100`).with(1, script("return a + 1", "")),
	))
	for _, export := range []string{plain, `{"data": ` + plain + `}`, "\ufeff" + strings.ReplaceAll(plain, `,"`, ",\r\n\"")} {
		imported, err := nocobase.Import([]byte(export), h)
		require.NoError(t, err)
		file, err := imported.Workflow.YAML()
		require.NoError(t, err)
		require.Equal(t, `key: test
title: Test
nodes:
  - key: total
    type: calculation
    config:
      expression: round(numeric(input.price) * numeric(input.qty), 2)
  - key: c
    type: condition
    config:
      expression: toNumber(jobsMapByNodeKey.total, 0) > 100
    branches:
      - name: then
        nodes:
          - key: s
            type: script
            config:
              code: |-
                let { a, gone } = args;
                return a + 1
              args: <<pick(input, ["a", "gone"])>>
`, string(file))
	}
}

// fuzzLanguage requires that any text is refused with a reason, or gives a valid file.
func fuzzLanguage(f *testing.F, engine string) {
	h := enginetest.New(f)
	_, all := readEvaluations(f)
	for _, e := range all {
		if e.Engine == engine {
			f.Add(e.source())
		}
	}
	f.Fuzz(func(t *testing.T, source string) {
		imported, err := nocobase.Import([]byte(export(calculation("c", engine, strings.ToValidUTF8(source, "")))), acceptAll{})
		if err != nil {
			require.ErrorAs(t, err, &nodes.Problems{})
			return
		}
		file, err := imported.Workflow.YAML()
		require.NoError(t, err)
		_, err = h.Validate(file)
		require.NoError(t, err, "%s", file)
	})
}

// acceptAll keeps the importer from turning a faulty translation into a refusal.
type acceptAll struct{}

func (acceptAll) Validate([]byte) (*nodes.Workflow, error) { return &nodes.Workflow{}, nil }

func FuzzMathJS(f *testing.F)    { fuzzLanguage(f, "math.js") }
func FuzzFormulaJS(f *testing.F) { fuzzLanguage(f, "formula.js") }

func FuzzExport(f *testing.F) {
	h := enginetest.New(f)
	for _, r := range recordings(f, isSound)[:125] {
		f.Add([]byte(r.Workflow))
	}
	f.Fuzz(func(t *testing.T, export []byte) {
		if _, err := nocobase.Import(export, h); err != nil {
			require.ErrorAs(t, err, &nodes.Problems{})
		}
	})
}

func BenchmarkImport(b *testing.B) {
	h := enginetest.New(b)
	run := func(name string, chain ...step) {
		export := []byte(short.Replace(export(chain...)))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(export)))
			for b.Loop() {
				_, err := nocobase.Import(export, h)
				require.NoError(b, err)
			}
		})
	}
	for _, size := range []int{10, 1000, nodes.MaxNodes} {
		chain := []step{variable("n0", "1")}
		for i := 1; i < size; i++ {
			chain = append(chain, calculation(fmt.Sprint("n", i), "formula.js", fmt.Sprintf("ROUND({{#n%d}} * {{@a}}, 2)", i-1)))
		}
		run(fmt.Sprint(size, "-nodes"), chain...)
		run(fmt.Sprint(10*size, "-placeholders"), variable("v", marshal(strings.Repeat("{{@a}}, ", 10*size))))
	}
}
