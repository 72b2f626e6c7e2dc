// Payment is a plugin whose node asks a provider for a payment, goes pending, and
// is resumed by the provider's webhook, or by a timer if that never comes.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/trellis-workflow/trellis/plugins/sdk"
)

type payment struct {
	Provider sdk.URL      `json:"provider" title:"Provider" doc:"The address to which payments are posted."`
	Token    string       `json:"token,omitzero" title:"Token" doc:"The provider's API token. Keep it in a secret."`
	Amount   int64        `json:"amount" title:"Amount" doc:"In the currency's smallest unit." minimum:"1"`
	Currency string       `json:"currency" title:"Currency" enum:"EUR,GBP,USD"`
	Expiry   sdk.Duration `json:"expiry" title:"Expiry" doc:"How long the customer has to pay."`
}

// progress is kept from Run to Resume, which may be days apart and on another server.
type progress struct{ PaymentID string }

func (p payment) Run(ctx context.Context, call *sdk.Call) (sdk.Outcome, error) {
	state, err := sdk.Progress[progress](call)
	if err != nil {
		return sdk.Outcome{}, err
	}
	if state.PaymentID, err = p.create(ctx, call); err != nil {
		return sdk.Outcome{}, err
	}
	call.Logf("created payment %s", state.PaymentID)
	return sdk.WaitUntil(call.Now.Add(time.Duration(p.Expiry))), nil
}

func (p payment) create(ctx context.Context, call *sdk.Call) (id string, err error) {
	address, authored, err := p.Provider.Eval(call.Scope)
	if err != nil {
		return "", err
	}
	if !authored {
		return "", fmt.Errorf("the provider's host %s comes from data; write it out, or keep it in env", address.Host)
	}
	body, err := json.Marshal(map[string]any{"amount": p.Amount, "currency": p.Currency, "webhook": call.CallbackURL()})
	if err != nil {
		return "", err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+p.Token)
	// Run is repeated after a crash or by retry, and the customer must be charged once.
	request.Header.Set("Idempotency-Key", call.IdempotencyKey())
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return "", fmt.Errorf("the provider answered %s", response.Status)
	}
	var created struct{ ID string }
	if err := json.NewDecoder(response.Body).Decode(&created); err != nil {
		return "", fmt.Errorf("reading the provider's reply: %w", err)
	}
	return created.ID, nil
}

func (p payment) Resume(_ context.Context, call *sdk.Call) (sdk.Outcome, error) {
	state, err := sdk.Progress[progress](call)
	if err != nil {
		return sdk.Outcome{}, err
	}
	if call.Event.Kind == sdk.TimerDue {
		return sdk.Fail("payment %s was not made within %s", state.PaymentID, p.Expiry), nil
	}
	switch event, _ := call.Event.Value.(map[string]any); event["status"] {
	case "paid":
		return sdk.Resolve(map[string]any{"id": event["id"], "amount": p.Amount, "currency": p.Currency}), nil
	case "declined":
		return sdk.Fail("payment %v was declined", event["id"]), nil
	}
	return sdk.Outcome{}, &sdk.RefusedError{Problems: sdk.Problems{{Path: "status", Message: "must be paid or declined"}}}
}

func instruction() sdk.Instruction {
	return sdk.Define(sdk.Description{
		Type:     "payment",
		Title:    "Take a payment",
		Summary:  "Asks a provider for a payment, and waits for its webhook.",
		Group:    "payments",
		Callback: true,
		Result:   []sdk.Variable{{Value: "id", Label: "Payment id"}, {Value: "amount", Label: "Amount"}, {Value: "currency", Label: "Currency"}},
	}, payment{Currency: "EUR", Expiry: sdk.Duration(24 * time.Hour)})
}

func main() { sdk.Serve(instruction()) }
