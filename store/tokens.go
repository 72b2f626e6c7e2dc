package store

import (
	"context"
	"strings"

	"github.com/uptrace/bun"

	"github.com/trellis-workflow/trellis/internal/access"
)

type tokenRow struct {
	bun.BaseModel `bun:"table:tokens"`

	ID                   string `bun:",pk"`
	Digest, Name         string
	Role                 access.Role
	Workflows            string
	UserID, MadeBy       string
	CreatedAt, ExpiresAt int64
}

func (r *tokenRow) token() access.Token {
	token := access.Token{
		ID: r.ID, Name: r.Name, Role: r.Role, User: r.UserID, MadeBy: r.MadeBy,
		CreatedAt: timeOf(r.CreatedAt), ExpiresAt: timeOf(r.ExpiresAt),
	}
	if r.Workflows != "" {
		token.Workflows = strings.Split(r.Workflows, " ")
	}
	return token
}

// CreateToken stores a token under the digest of its credential.
func (s *Store) CreateToken(ctx context.Context, t access.Token, digest string) error {
	_, err := s.writer.NewInsert().Model(&tokenRow{
		ID: t.ID, Digest: digest, Name: t.Name, Role: t.Role, Workflows: strings.Join(t.Workflows, " "),
		UserID: t.User, MadeBy: t.MadeBy, CreatedAt: micros(t.CreatedAt), ExpiresAt: micros(t.ExpiresAt),
	}).Exec(ctx)
	return s.wrap("adding a token", err)
}

// Token reads the token whose credential has the digest.
func (s *Store) Token(ctx context.Context, digest string) (access.Token, error) {
	var row tokenRow
	err := s.reader.NewSelect().Model(&row).Where("digest = ?", digest).Scan(ctx)
	return row.token(), s.wrap("reading a token", err)
}

// Tokens lists up to limit tokens by id, after the given one.
func (s *Store) Tokens(ctx context.Context, after string, limit int) ([]access.Token, error) {
	var rows []tokenRow
	err := s.reader.NewSelect().Model(&rows).Where("id > ?", after).Order("id").Limit(int64(limit)).Scan(ctx)
	tokens := make([]access.Token, len(rows))
	for i := range rows {
		tokens[i] = rows[i].token()
	}
	return tokens, s.wrap("listing tokens", err)
}

// DeleteToken removes a token, and gives it as it was.
func (s *Store) DeleteToken(ctx context.Context, id string) (access.Token, error) {
	var row tokenRow
	err := s.writer.NewRaw("DELETE FROM tokens WHERE id = ? RETURNING *", id).Scan(ctx, &row)
	return row.token(), s.wrap("revoking a token", err)
}
