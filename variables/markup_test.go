package variables_test

import (
	"encoding/xml"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/trellis-workflow/trellis/variables"
)

func markup(language variables.Markup) evaluator {
	return func(source string) (func(variables.Scope) (any, error), error) {
		t, err := variables.CompileTemplate(source)
		if err == nil {
			err = t.CheckMarkup(language)
		}
		return func(scope variables.Scope) (any, error) { return t.EvalMarkup(scope, language) }, err
	}
}

func TestValuesAreEscapedForTheirPlaceInHTML(t *testing.T) {
	scope := scopeOf(t, `{"input": {"x": "<b>&'", "link": "https://a.example/?a=1&b=2", "code": "javascript:go()", "none": "", "color": "#f00"}}`)
	for source, want := range map[string]string{
		`<<input.x>>`:                                        `"&lt;b&gt;&amp;&#39;"`,
		`<<raw(input.x)>>`:                                   `"<b>&'"`,
		`<<raw("") + input.x>>`:                              `"&lt;b&gt;&amp;&#39;"`,
		`1 < 2 <!-- it's --> <<input.color>>`:                `"1 < 2 <!-- it's --> #f00"`,
		`<a title='>' HREF = '<<input.link>>'>`:              `"<a title='>' HREF = 'https://a.example/?a=1&amp;b=2'>"`,
		`<img src='/p/<<input.x>>'>`:                         `"<img src='/p/%3Cb%3E%26%27'>"`,
		`<a href=' <<input.none>><<input.code>>'>`:           `fails: begins a link`,
		`<!--[if mso]><a href='<<input.code>>'><![endif]-->`: `fails: begins a link`,
		`<p style='color: <<input.color>>'>`:                 `"<p style='color: #f00'>"`,
		`<style>p {color: <<input.code>>}</style>`:           `fails: stands in a style`,
		`<style>a > b {}</STYLE><p><<input.code>>`:           `"<style>a > b {}</STYLE><p>javascript:go()"`,
		`<script>let a = "<<input.x>>"</script>`:             `refused: stands in a script`,
		`<a onclick="go('<<input.x>>')">`:                    `refused: stands in a script`,
		`<td width=<<input.x>> >`:                            `refused: stands in a tag`,
		`<<<input.x>> >`:                                     `refused: stands in a tag`,
		`<<htmlTable([{a: input.x}, {b: [1]}])>>`:            `"<table><tr><th>a</th><th>b</th></tr><tr><td>&lt;b&gt;&amp;&#39;</td><td></td></tr><tr><td></td><td>[1]</td></tr></table>"`,
	} {
		t.Run(source, func(t *testing.T) { check(t, markup(variables.HTML), scope, source, want) })
	}
	check(t, markup(variables.XML), scopeOf(t, `{"input": "\u0001"}`), `<a><<input>></a>`, `fails: holds a control character`)
}

func TestAParserReadsBackWhatWasInserted(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"<", ">", "&", `"`, "'", "]]>", "]", "-->", "<![CDATA[", "&amp;", "</a>", " ", "\n", "\t", "é", "x"})
	fill := func(t *rapid.T, language variables.Markup, source, value string) string {
		eval, err := markup(language)(source)
		require.NoError(t, err)
		text, err := eval(variables.Values{variables.Input: value})
		require.NoError(t, err)
		return text.(string)
	}
	rapid.Check(t, func(t *rapid.T) {
		value := strings.Join(rapid.SliceOfN(pieces, 1, 8).Draw(t, "pieces"), "")

		var document struct {
			Attribute string `xml:"x,attr"`
			A, B      string
		}
		text := fill(t, variables.XML, `<?xml version="1.0"?><r x='<<input>>'><A><<input>></A><B><![CDATA[<<input>><<input>>]]></B></r>`, value)
		require.NoError(t, xml.Unmarshal([]byte(text), &document), text)
		require.Equal(t, []string{value, value, value + value}, []string{document.Attribute, document.A, document.B})

		tokens := html.NewTokenizer(strings.NewReader(fill(t, variables.HTML, `<a title="<<input>>"><<input>></a>`, value)))
		tokens.Next()
		require.Equal(t, []html.Attribute{{Key: "title", Val: value}}, tokens.Token().Attr)
		tokens.Next()
		require.Equal(t, value, tokens.Token().Data)
	})
}
