package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/uptrace/bun"

	"github.com/trellis-workflow/trellis/variables"
)

const envPurpose = "env"

// Variable is a value that workflows read as env.<name>.
type Variable struct {
	Name string
	// Value is text if Secret is set.
	Value     any
	Secret    bool
	UpdatedAt time.Time
}

type envRow struct {
	bun.BaseModel `bun:"table:env"`

	Name      string `bun:",pk"`
	Value     []byte
	Secret    bool
	UpdatedAt int64
}

// SetEnv stores a variable, sealed if it is a secret.
func (s *Store) SetEnv(ctx context.Context, variable Variable) error {
	value, err := variables.Encode(variable.Value)
	if err != nil {
		return fmt.Errorf("encoding variable %s: %w", variable.Name, err)
	}
	if variable.Secret {
		value = s.key.Seal(envPurpose, value)
	}
	row := envRow{Name: variable.Name, Value: value, Secret: variable.Secret, UpdatedAt: micros(variable.UpdatedAt)}
	return s.changeCatalog(ctx, "saving variable "+variable.Name, func(tx bun.Tx, _ int64) error {
		if _, err := tx.NewInsert().Model(&row).On("CONFLICT (name) DO UPDATE").Exec(ctx); err != nil || !variable.Secret {
			return err
		}
		digest := sha256.Sum256(value)
		_, err := tx.ExecContext(ctx, "INSERT INTO masked_values (digest, value) VALUES (?, ?) ON CONFLICT DO NOTHING", hex.EncodeToString(digest[:]), value)
		return err
	})
}

// DeleteEnv removes a variable. If it was a secret, its value stays masked.
func (s *Store) DeleteEnv(ctx context.Context, name string) error {
	return s.changeCatalog(ctx, "variable "+name, func(tx bun.Tx, _ int64) error {
		return orNoRows(tx.NewDelete().Model(&envRow{Name: name}).WherePK().Exec(ctx))
	})
}

// Env lists the variables by name, secrets with their real values.
func (s *Store) Env(ctx context.Context) ([]Variable, error) {
	var rows []envRow
	if err := s.reader.NewSelect().Model(&rows).Order("name").Scan(ctx); err != nil {
		return nil, s.wrap("reading variables", err)
	}
	list := make([]Variable, len(rows))
	for i, row := range rows {
		value, err := s.envValue(row)
		if err != nil {
			return nil, fmt.Errorf("reading variable %s: %w", row.Name, err)
		}
		list[i] = Variable{row.Name, value, row.Secret, timeOf(row.UpdatedAt)}
	}
	return list, nil
}

func (s *Store) envValue(row envRow) (_ any, err error) {
	if row.Secret {
		if row.Value, err = s.key.Open(envPurpose, row.Value); err != nil {
			return nil, err
		}
	}
	return variables.DecodeStored(row.Value)
}

func (s *Store) maskedValues(ctx context.Context) ([]string, error) {
	var rows []envRow
	if err := s.reader.NewRaw("SELECT value, true AS secret FROM masked_values").Scan(ctx, &rows); err != nil {
		return nil, s.wrap("reading secrets", err)
	}
	texts := make([]string, len(rows))
	for i, row := range rows {
		value, err := s.envValue(row)
		if err != nil {
			return nil, fmt.Errorf("reading secrets: %w", err)
		}
		texts[i] = variables.Text(value)
	}
	return texts, nil
}
