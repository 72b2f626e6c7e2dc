package store

import (
	"context"
	"errors"
	"strings"

	"github.com/uptrace/bun"

	"github.com/trellis-workflow/trellis/internal/access"
)

// Errors for a change to users that is not made.
var (
	ErrUserExists = errors.New("another user has this id or email address")
	ErrLastAdmin  = errors.New("this is the last admin; make another user an admin first")
)

type userRow struct {
	bun.BaseModel `bun:"table:users"`

	ID           string `bun:",pk"`
	Email, Name  string
	Role         access.Role
	GroupNames   string
	Disabled     bool
	PasswordHash string
	CreatedAt    int64
}

func rowOfUser(u access.User) *userRow {
	return &userRow{
		ID: u.ID, Email: u.Email, Name: u.Name, Role: u.Role, GroupNames: strings.Join(u.Groups, " "),
		Disabled: u.Disabled, PasswordHash: u.PasswordHash, CreatedAt: micros(u.CreatedAt),
	}
}

func (r *userRow) user() access.User {
	return access.User{
		ID: r.ID, Email: r.Email, Name: r.Name, Role: r.Role, Groups: strings.Fields(r.GroupNames),
		Disabled: r.Disabled, PasswordHash: r.PasswordHash, CreatedAt: timeOf(r.CreatedAt),
	}
}

func (r *userRow) administers() bool { return r.Role == access.Admin && !r.Disabled }

// CreateUser stores a new user.
func (s *Store) CreateUser(ctx context.Context, user access.User) error {
	inserted, err := affected(s.writer.NewInsert().Model(rowOfUser(user)).On("CONFLICT DO NOTHING").Exec(ctx))
	if err == nil && inserted == 0 {
		return ErrUserExists
	}
	return s.wrap("adding a user", err)
}

// User reads the user who has an id or, if it holds an @, an email address.
func (s *Store) User(ctx context.Context, name string) (access.User, error) {
	row, err := readUser(ctx, s.reader, name)
	return row.user(), s.wrap("reading a user", err)
}

func readUser(ctx context.Context, db bun.IDB, name string) (*userRow, error) {
	row := &userRow{}
	if strings.Contains(name, "@") {
		return row, db.NewSelect().Model(row).Where("email = ?", access.FoldEmail(name)).Scan(ctx)
	}
	return row, db.NewSelect().Model(row).Where("id = ?", name).Scan(ctx)
}

// Users lists up to limit users by email address, after the given one.
func (s *Store) Users(ctx context.Context, after string, limit int) ([]access.User, error) {
	return s.listUsers(ctx, limit, "email > ?", after)
}

// UsersNamed lists the users who have one of the names as their id or email address.
func (s *Store) UsersNamed(ctx context.Context, names []string) ([]access.User, error) {
	return s.listUsers(ctx, len(names), "id IN (?0) OR email IN (?0)", bun.List(names))
}

// UsersInRole lists up to limit users who have just this role and are not disabled.
func (s *Store) UsersInRole(ctx context.Context, role access.Role, limit int) ([]access.User, error) {
	return s.listUsers(ctx, limit, "NOT disabled AND role = ?", role)
}

// UsersInGroup lists up to limit members of a group who are not disabled. The
// group's name must hold no space, % or _.
func (s *Store) UsersInGroup(ctx context.Context, group string, limit int) ([]access.User, error) {
	return s.listUsers(ctx, limit, "NOT disabled AND ' ' || group_names || ' ' LIKE ?", "% "+group+" %")
}

func (s *Store) listUsers(ctx context.Context, limit int, where string, args ...any) ([]access.User, error) {
	var rows []userRow
	err := s.reader.NewSelect().Model(&rows).Where(where, args...).Order("email").Limit(int64(limit)).Scan(ctx)
	users := make([]access.User, len(rows))
	for i := range rows {
		users[i] = rows[i].user()
	}
	return users, s.wrap("listing users", err)
}

// UpdateUser changes a user. One who is disabled, or whose password changes, is
// signed out everywhere.
func (s *Store) UpdateUser(ctx context.Context, name string, change func(*access.User)) (user access.User, err error) {
	err = s.changeUser(ctx, name, func(tx bun.Tx, old *userRow) error {
		user = old.user()
		change(&user)
		row := rowOfUser(user)
		if _, err := tx.NewUpdate().Model(row).WherePK().Exec(ctx); err != nil {
			if s.dialect.refused(err) {
				return ErrUserExists
			}
			return err
		}
		if !row.Disabled && row.PasswordHash == old.PasswordHash {
			return nil
		}
		_, err := tx.ExecContext(ctx, "DELETE FROM sessions WHERE user_id = ?", row.ID)
		return err
	})
	return user, err
}

// DeleteUser removes a user with their sessions, and the tokens that they made or that act for them.
func (s *Store) DeleteUser(ctx context.Context, name string) error {
	return s.changeUser(ctx, name, func(tx bun.Tx, old *userRow) error {
		for _, statement := range []string{
			"DELETE FROM users WHERE id = ?0",
			"DELETE FROM sessions WHERE user_id = ?0",
			"DELETE FROM tokens WHERE user_id = ?0 OR made_by = ?0",
		} {
			if _, err := tx.ExecContext(ctx, statement, old.ID); err != nil {
				return err
			}
		}
		return nil
	})
}

// changeUser runs a change that must leave an admin, if there was one. Such changes
// take turns, or two admins could each see the other stay, and both go.
func (s *Store) changeUser(ctx context.Context, name string, change func(tx bun.Tx, old *userRow) error) error {
	err := s.writer.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		if _, err := tx.ExecContext(ctx, "SELECT id FROM installation "+s.dialect.lock()); err != nil {
			return err
		}
		old, err := readUser(ctx, tx, name)
		if err == nil {
			err = change(tx, old)
		}
		if err != nil || !old.administers() {
			return err
		}
		left, err := tx.NewSelect().Table("users").Where("role = ? AND NOT disabled", access.Admin).Exists(ctx)
		if err == nil && !left {
			return ErrLastAdmin
		}
		return err
	})
	if errors.Is(err, ErrLastAdmin) || errors.Is(err, ErrUserExists) {
		return err
	}
	return s.wrap("changing a user", err)
}
