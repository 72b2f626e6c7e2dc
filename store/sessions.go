package store

import (
	"context"
	"time"

	"github.com/uptrace/bun"

	"github.com/trellis-workflow/trellis/internal/access"
)

// Session is a browser's sign-in. It stands for a user, or else for a token.
type Session struct{ UserID, TokenDigest string }

// CreateUserSession stores a session, and forgets those that have run out. It gives
// ErrNotFound if the user has been disabled or given another password since they were read.
func (s *Store) CreateUserSession(ctx context.Context, digest string, user access.User, now, expires time.Time) error {
	return s.createSession(ctx, now, `INSERT INTO sessions (digest, user_id, token_digest, expires_at)
		SELECT ?, id, '', ? FROM users WHERE id = ? AND password_hash = ? AND NOT disabled `+s.dialect.lock(),
		digest, micros(expires), user.ID, user.PasswordHash)
}

// CreateTokenSession is CreateUserSession for a session that stands for a token.
func (s *Store) CreateTokenSession(ctx context.Context, digest, tokenDigest string, now, expires time.Time) error {
	return s.createSession(ctx, now, `INSERT INTO sessions (digest, user_id, token_digest, expires_at) VALUES (?, '', ?, ?)`,
		digest, tokenDigest, micros(expires))
}

func (s *Store) createSession(ctx context.Context, now time.Time, insert string, args ...any) error {
	return s.wrap("opening a session", s.writer.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		if err := orNoRows(tx.ExecContext(ctx, insert, args...)); err != nil {
			return err
		}
		return s.forgetExpired(ctx, tx, "sessions", now)
	}))
}

func (s *Store) forgetExpired(ctx context.Context, tx bun.Tx, table string, now time.Time) error {
	_, err := tx.ExecContext(ctx, "DELETE FROM ?0 WHERE digest IN (SELECT digest FROM ?0 WHERE expires_at <= ?1 "+s.dialect.skipLocked()+")",
		bun.Ident(table), micros(now))
	return err
}

// Session reads a session that has not run out.
func (s *Store) Session(ctx context.Context, digest string, now time.Time) (session Session, err error) {
	err = s.reader.NewRaw("SELECT user_id, token_digest FROM sessions WHERE digest = ? AND expires_at > ?", digest, micros(now)).Scan(ctx, &session)
	return session, s.wrap("reading a session", err)
}

// DeleteSession ends a session, and reports whether there was one.
func (s *Store) DeleteSession(ctx context.Context, digest string) (bool, error) {
	deleted, err := affected(s.writer.ExecContext(ctx, "DELETE FROM sessions WHERE digest = ?", digest))
	return deleted > 0, s.wrap("ending a session", err)
}

// CountAttempt adds one to a count that lasts for the window from its first
// attempt. It gives the count, and when that starts again.
func (s *Store) CountAttempt(ctx context.Context, digest string, now time.Time, window time.Duration) (attempts int, until time.Time, err error) {
	var expires int64
	err = s.writer.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		err := tx.NewRaw(`INSERT INTO sign_in_attempts AS a (digest, attempts, expires_at) VALUES (?0, 1, ?2) ON CONFLICT (digest) DO UPDATE
			SET attempts = CASE WHEN a.expires_at > ?1 THEN a.attempts + 1 ELSE 1 END,
				expires_at = CASE WHEN a.expires_at > ?1 THEN a.expires_at ELSE ?2 END
			RETURNING attempts, expires_at`, digest, micros(now), micros(now.Add(window))).Scan(ctx, &attempts, &expires)
		if err != nil {
			return err
		}
		return s.forgetExpired(ctx, tx, "sign_in_attempts", now)
	})
	return attempts, timeOf(expires), s.wrap("counting an attempt to sign in", err)
}

// ForgiveAttempts takes up to so many attempts off a count.
func (s *Store) ForgiveAttempts(ctx context.Context, digest string, attempts int) error {
	_, err := s.writer.ExecContext(ctx,
		"UPDATE sign_in_attempts SET attempts = CASE WHEN attempts > ?0 THEN attempts - ?0 ELSE 0 END WHERE digest = ?1", attempts, digest)
	return s.wrap("forgiving attempts to sign in", err)
}
