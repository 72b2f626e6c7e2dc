package variables_test

import (
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/variables"
)

const urlSample = `{
	"input": {
		"odd": "a/b?c#d &e=+%", "empty": "", "dot": ".", "tenant": "acme", "port": 8080, "suffix": ".other.example",
		"slash": "other.example/", "at": "a@other.example", "link": "https://data.example/a b?x=1", "file": "file:///etc"
	},
	"env": {
		"BASE": "https://api.example", "SLASH": "https://api.example/v1/\n", "KEYED": "https://api.example/v1?key=1",
		"HOST": "api.example:8443", "SCHEME": "http", "PASSWORD": "p@ss/word"
	}
}`

func TestURLs(t *testing.T) {
	checkAll(t, address, scopeOf(t, urlSample), `
		https://api.example/a b/é?q=50% => "https://api.example/a%20b/%C3%A9?q=50%25"
		<<env.BASE>>/x/<<input.odd>> => "https://api.example/x/a%2Fb%3Fc%23d%20&e=+%25"
		<<env.BASE>>/é x/<<input.odd>> => "https://api.example/%C3%A9%20x/a%2Fb%3Fc%23d%20&e=+%25"
		<<env.BASE>>?q=<<input.odd>>#<<input.odd>> => "https://api.example?q=a%2Fb%3Fc%23d%20%26e%3D%2B%25#a%2Fb%3Fc%23d%20%26e%3D%2B%25"
		<<env.BASE>>?q=%<<input.port>>&r=<<input.empty>> => "https://api.example?q=%258080&r="
		<<env.SLASH>>/x => "https://api.example/v1/x"
		<<env.SLASH>><<input.tenant>> => "https://api.example/v1/acme"
		<<env.KEYED>>?page=2 => "https://api.example/v1?key=1&page=2"
		<<env.KEYED>>/x => fails: no path can follow
		<<input.link>> => "https://data.example/a%20b?x=1"
		<<env.SCHEME>>://<<env.HOST>>/x => "http://api.example:8443/x"
		https://me:<<env.PASSWORD>>@api.example/ => "https://me:p%40ss%2Fword@api.example/"
		https://<<input.tenant>>.api.example:<<input.port>>/ => "https://acme.api.example:8080/"
		https://<<input.slash>>.api.example/ => fails: is not a host name
		https://<<input.at>>/ => fails: is not a host name
		https://<<input.empty>>.api.example/ => fails: is not a host name
		https://api.example:<<input.tenant>>/ => fails: port
		<<env.BASE>><<input.suffix>>/x => fails: put a / before it
		<<env.BASE>>/a-<<input.empty>>/b => "https://api.example/a-/b"
		<<env.BASE>>/<<input.empty>>/b => fails: input.empty is empty
		<<env.BASE>>/<<input.empty>>?b => fails: input.empty is empty
		<<env.BASE>>/<<input.dot>><<input.dot>>/b => fails: the segment ".."
		<<env.BASE>>/%2e<<input.dot>> => fails: the segment ".."
		<<env.BASE>>/<<input.gone>> => fails: input.gone has no value
		<<env.GONE>>/x => fails: env.GONE has no value
		<<input.file>> => fails: must start with http
		ftp://api.example => refused: must start with http
		api.example/<<input.tenant>> => refused: must start with http
		https:///x => refused: no host
		https://api.example:99999 => refused: from 1 to 65535
		https://api.example/<<input.id => refused: is not closed
	`)
}

func TestWhoWroteTheHost(t *testing.T) {
	scope := scopeOf(t, urlSample)
	for source, want := range map[string]bool{
		"https://api.example":                              true,
		"https://api.example/<<input.odd>>?<<input.odd>>":  true,
		"<<env.BASE>>/<<input.odd>>":                       true,
		"<<env.SCHEME>>://<<env.HOST>>":                    true,
		"https://<<input.odd>>@api.example":                true,
		"<<input.link>>":                                   false,
		"<<env.GONE ?? input.link>>":                       false,
		`<<env[input.tenant == "acme" ? "BASE" : "X"]>>/x`: false,
		"https://<<input.tenant>>.api.example":             false,
		"<<env.BASE>>:<<input.port>>":                      false,
		"<<env.SCHEME>>://<<input.tenant>>":                false,
	} {
		u, err := variables.CompileURL(source)
		require.NoError(t, err, source)
		_, authored, err := u.Eval(scope)
		require.NoError(t, err, source)
		require.Equal(t, want, authored, source)
	}
}

func TestEachEvaluationGivesItsOwnURL(t *testing.T) {
	u, err := variables.CompileURL("https://api.example/x")
	require.NoError(t, err)
	first, _, err := u.Eval(nil)
	require.NoError(t, err)
	first.RawQuery = "changed"
	second, _, err := u.Eval(nil)
	require.NoError(t, err)
	require.Empty(t, second.RawQuery)
}

func FuzzInsertedValuesStayInPlace(f *testing.F) {
	for _, seed := range []string{"a", "../x", "%2e%2e", "a?b#c", "@other.example", "é\x00\\"} {
		f.Add(seed)
	}
	u, err := variables.CompileURL("https://<<input>>@api.example/é/<<input>>/end?q=<<input>>&r=1#<<input>>")
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, value string) {
		if !utf8.ValidString(value) || len(value) > 1000 {
			return
		}
		built, _, err := u.Eval(variables.Values{variables.Input: value})
		if value == "" || value == "." || value == ".." {
			require.Error(t, err)
			return
		}
		require.NoError(t, err)
		sent, err := url.Parse(built.String())
		require.NoError(t, err)
		require.Equal(t, "api.example", sent.Host)
		require.Equal(t, "/é/"+value+"/end", sent.Path)
		require.Equal(t, 3, strings.Count(sent.EscapedPath(), "/"))
		require.Equal(t, url.Values{"q": {value}, "r": {"1"}}, sent.Query())
		require.Equal(t, value, sent.Fragment)
	})
}

func FuzzAuthoredHostsIgnoreData(f *testing.F) {
	for _, seed := range []string{"https://a.example/<<input>>", "<<env.BASE>>:<<input>>", "http://<<input>>@a@b", "<<env.BASE>><<input>>//x"} {
		f.Add(seed, "https://api.example", "1")
	}
	f.Fuzz(func(t *testing.T, source, base, value string) {
		u, err := variables.CompileURL(source)
		if err != nil {
			return
		}
		env := map[string]any{"BASE": base}
		one, authored, err := u.Eval(variables.Values{variables.Input: value, variables.Env: env})
		if err != nil || !authored {
			return
		}
		if other, _, err := u.Eval(variables.Values{variables.Input: "2", variables.Env: env}); err == nil {
			require.Equal(t, one.Scheme+one.Host, other.Scheme+other.Host)
		}
	})
}
