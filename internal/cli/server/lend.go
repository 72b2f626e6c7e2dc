package server

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"

	"github.com/trellis-workflow/trellis/api"
	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/secrets"
)

// WithCallbacks lends an engine whose callbacks, and nothing else, are served on
// a loopback port. Outside work that is under way when use returns is cut off.
func WithCallbacks(ctx context.Context, config engine.Config, use func(*engine.Engine) error) error {
	listener, publicURL, err := listen(ctx, "127.0.0.1:0", "")
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }() // closed already, if it was served

	config.PublicURL = publicURL
	return WithEngine(ctx, config, func(eng *engine.Engine) error {
		logger := cmp.Or(config.Logger, slog.Default())
		handler, err := api.New(api.Config{Engine: eng, Token: secrets.NewToken(), Logger: logger})
		if err != nil {
			return err
		}
		callbacks := http.NewServeMux()
		callbacks.Handle(engine.CallbackPath, handler)
		defer serve(listener, callbacks, logger).close(ctx)
		return use(eng)
	})
}

// WithEngine lends an engine. Outside work that is under way when use returns is cut off.
func WithEngine(ctx context.Context, config engine.Config, use func(*engine.Engine) error) error {
	eng, err := engine.Open(ctx, config)
	if err != nil {
		return err
	}
	err = use(eng)
	now, cancel := context.WithCancel(ctx)
	cancel()
	return errors.Join(err, eng.Close(now))
}
