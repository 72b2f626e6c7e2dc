// Random-string is the smallest useful plugin: a node that gives random digits.
package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"math"
	"math/big"

	"github.com/trellis-workflow/trellis/plugins/sdk"
)

type randomString struct {
	Digit int `json:"digit" title:"Digits" doc:"How many digits to give." minimum:"1" maximum:"10"`
}

func (r randomString) Run(context.Context, *sdk.Call) (sdk.Outcome, error) {
	number, err := rand.Int(rand.Reader, big.NewInt(int64(math.Pow10(r.Digit))))
	if err != nil {
		return sdk.Outcome{}, err
	}
	return sdk.Resolve(fmt.Sprintf("%0*d", r.Digit, number)), nil
}

func main() {
	sdk.Serve(sdk.Define(sdk.Description{
		Type:    "randomString",
		Title:   "Random string",
		Summary: "Gives a text of random digits, such as a one-time code.",
	}, randomString{Digit: 6}))
}
