// Package server runs an engine and its HTTP API as one process: the address,
// the first token, and an orderly stop.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"

	"github.com/trellis-workflow/trellis/api"
	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/secrets"
)

// Where a server is, and keeps its files, unless it is told otherwise.
const (
	DefaultAddress = "127.0.0.1:7420"
	DefaultDataDir = "./trellis-data"
)

// TokenFile is the file in the data folder that holds a token the server made.
const TokenFile = engine.TokenFile

// Config is all that an operator can set.
type Config struct {
	// Engine needs a DataDir. Its PublicURL defaults to the address listened on.
	Engine engine.Config
	Listen string
	// Token defaults to the one in TokenFile.
	Token   string
	OIDC    api.OIDCConfig
	Version string
}

// Run serves until ctx is done, and then stops without losing work.
func Run(ctx context.Context, config Config) error {
	logger := cmp.Or(config.Engine.Logger, slog.Default())
	if config.Engine.DataDir == "" {
		return errors.New("--data is empty; name a folder")
	}
	database, err := describeDatabase(config.Engine)
	if err != nil {
		return err
	}
	listener, publicURL, err := listen(ctx, config.Listen, config.Engine.PublicURL)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }() // closed already, if it was served

	stopTracing, err := startTracing(ctx, &config)
	if err != nil {
		return err
	}
	defer stopTracing()

	config.Engine.PublicURL = publicURL
	eng, err := engine.Open(ctx, config.Engine)
	if errors.Is(err, context.Canceled) {
		return nil // it was told to stop, and has
	}
	if err != nil {
		return fmt.Errorf("cannot start on %s: %w", database, err)
	}
	handler, err := newHandler(ctx, eng, config, logger)
	if err != nil {
		return errors.Join(err, eng.Close(ctx))
	}

	if config.Engine.TracerProvider != nil {
		handler = joinTraces(handler)
	}
	front := serve(listener, handler, logger)
	logger.InfoContext(ctx, "listening", "address", listener.Addr().String(), "url", publicURL, "database", database, "version", config.Version)
	select {
	case <-ctx.Done():
	case err = <-front.failed:
	}
	logger.InfoContext(ctx, "stopping; a second signal exits at once", "grace", gracePeriod.String())
	if err := errors.Join(err, front.stopWith(context.WithoutCancel(ctx), eng)); err != nil {
		return err
	}
	logger.InfoContext(ctx, "stopped")
	return nil
}

func newHandler(ctx context.Context, eng *engine.Engine, config Config, logger *slog.Logger) (http.Handler, error) {
	if config.Token == "" {
		path := filepath.Join(config.Engine.DataDir, TokenFile)
		err := os.MkdirAll(config.Engine.DataDir, 0o700)
		if err == nil {
			config.Token, _, err = secrets.ReadOrCreateFile(path)
		}
		if err != nil {
			return nil, fmt.Errorf("TRELLIS_TOKEN is not set, and the token file cannot be used: %w", err)
		}
		logger.Info("the admin token is in a file, since TRELLIS_TOKEN is not set", "file", path)
		if err := offerSignIn(ctx, eng, config.Token, logger); err != nil {
			return nil, err
		}
	}
	return api.New(api.Config{Engine: eng, Token: config.Token, OIDC: config.OIDC, Version: config.Version, Logger: logger})
}

// offerSignIn logs a sign-in link at each start, until there is a user.
func offerSignIn(ctx context.Context, eng *engine.Engine, token string, logger *slog.Logger) error {
	ctx = context.WithoutCancel(ctx) // a stop just now is no failure
	if users, err := eng.Accounts().Users(ctx, "", 1); err != nil || len(users) > 0 {
		return err
	}
	link, err := eng.Accounts().Gate(token).SignInLink(ctx)
	if err == nil {
		logger.InfoContext(ctx, "there are no users yet; this link signs you in once, within an hour", "link", link)
	}
	return err
}
