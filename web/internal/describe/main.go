// Describe prints the API's OpenAPI description, from which the UI's types are generated.
package main

import (
	"context"
	"errors"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/trellis-workflow/trellis/api"
	"github.com/trellis-workflow/trellis/engine"
)

func main() {
	if err := describe(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func describe(ctx context.Context) (err error) {
	eng, err := engine.Open(ctx, engine.Config{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, eng.Close(ctx)) }()
	handler, err := api.New(api.Config{Engine: eng, Token: "never used"})
	if err != nil {
		return err
	}
	reply := httptest.NewRecorder()
	handler.ServeHTTP(reply, httptest.NewRequestWithContext(ctx, http.MethodGet, "/openapi.json", nil))
	_, err = reply.Body.WriteTo(os.Stdout)
	return err
}
