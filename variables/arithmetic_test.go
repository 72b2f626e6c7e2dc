package variables_test

import (
	"fmt"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trellis-workflow/trellis/variables"
)

// numberText draws numbers of every size that arithmetic treats differently.
var numberText = rapid.OneOf(
	rapid.StringMatching(`-?(0|[1-9]\d{0,4})(\.\d{1,3})?`),
	rapid.StringMatching(`-?(0|[1-9]\d{0,15})(\.\d{1,12})?`),
	rapid.StringMatching(`-?[1-9]\d{14,22}(\.0{1,2})?`),
	rapid.StringMatching(`-?[1-9](\.\d{1,18})?e-?1?\d`),
	rapid.StringMatching(`-?922337203685477580\d`),
)

func rational(t require.TestingT, text string) *big.Rat {
	r, ok := new(big.Rat).SetString(text)
	require.True(t, ok, text)
	return r
}

func isInt64(r *big.Rat) bool { return r.IsInt() && r.Num().IsInt64() }

func TestDecodeKeepsEveryDigit(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		for _, text := range rapid.SliceOfN(numberText, 20, 20).Draw(r, "numbers") {
			v, want := decode(t, text), rational(r, text)
			require.Zero(r, want.Cmp(rational(r, encode(t, v))), text)
			_, isInt := v.(int)
			require.Equal(r, isInt64(want), isInt, text)
			require.Equal(r, v, decode(t, encode(t, v)), text)
		}
	})
}

func TestArithmeticAgreesWithRationals(t *testing.T) {
	operators := map[string]func(z, x, y *big.Rat) *big.Rat{
		"+": (*big.Rat).Add, "-": (*big.Rat).Sub, "*": (*big.Rat).Mul, "/": (*big.Rat).Quo,
		"%": func(z, x, y *big.Rat) *big.Rat {
			z.Quo(x, y).SetInt(new(big.Int).Quo(z.Num(), z.Denom()))
			return z.Sub(x, z.Mul(z, y))
		},
	}
	for operator, exact := range operators {
		e, err := variables.CompileExpression(fmt.Sprintf("input.0 %s input.1", operator))
		require.NoError(t, err)
		t.Run(operator, rapid.MakeCheck(func(r *rapid.T) {
			a, b := numberText.Draw(r, "a"), numberText.Draw(r, "b")
			x, y := rational(r, a), rational(r, b)
			got, err := e.Eval(variables.Values{variables.Input: []any{decode(t, a), decode(t, b)}})
			if y.Sign() == 0 && (operator == "/" || operator == "%") {
				require.ErrorContains(r, err, "division by zero")
				return
			}
			want := exact(new(big.Rat), x, y)
			if isInt64(x) && isInt64(y) && want.IsInt() && !isInt64(want) {
				require.ErrorContains(r, err, "overflow")
				return
			}
			require.NoError(r, err)
			if _, ends := want.FloatPrec(); !ends {
				nearest, _ := want.Float64()
				want = rational(r, fmt.Sprint(nearest))
			}
			require.Equal(r, want.String(), rational(r, encode(t, got)).String())
		}))
	}
}

func TestComparisonAndRoundingAgreeWithRationals(t *testing.T) {
	e, err := variables.CompileExpression("[input.0 < input.1, input.0 == input.1, round(input.0, input.2)]")
	require.NoError(t, err)
	rapid.Check(t, func(r *rapid.T) {
		a, b, places := numberText.Draw(r, "a"), numberText.Draw(r, "b"), rapid.IntRange(0, 6).Draw(r, "places")
		x, y := rational(r, a), rational(r, b)
		got, err := e.Eval(variables.Values{variables.Input: []any{decode(t, a), decode(t, b), places}})
		require.NoError(r, err)
		results := got.([]any)
		require.Equal(r, []any{x.Cmp(y) < 0, x.Cmp(y) == 0}, results[:2])
		require.Equal(r, rational(r, x.FloatString(places)).String(), rational(r, encode(t, results[2])).String())
	})
}

func TestWholeFloatsActAsIntegers(t *testing.T) {
	scope := variables.Values{variables.Input: []any{1.0, 9007199254740992.0, variables.Number("2.0")}}
	check(t, expression, scope, `[input[input.0] + 1, input.2 in 1..2, type(input.0), len(uniq([input.2, 2]))]`,
		`[9007199254740993, true, "int", 1]`)
}
