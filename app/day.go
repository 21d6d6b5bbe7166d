package app

import (
	"context"
	"fmt"
	"time"
)

// day is the tally of tokens that every worker shares.
type day struct{ db *database }

const tallyTimeout = 30 * time.Second

func today() string { return time.Now().UTC().Format(time.DateOnly) }

func (d day) Today() (tokens int64, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), tallyTimeout)
	defer cancel()
	err = d.db.QueryRowContext(ctx, `SELECT coalesce(max(tokens), 0) FROM gauntlet_day WHERE day = $1`, today()).Scan(&tokens)
	if err != nil {
		return 0, fmt.Errorf("reading the day's tokens: %w", err)
	}
	return tokens, nil
}

func (d day) Add(tokens int64) error {
	ctx, cancel := context.WithTimeout(context.Background(), tallyTimeout)
	defer cancel()
	_, err := d.db.ExecContext(ctx, `
		INSERT INTO gauntlet_day (day, tokens) VALUES ($1, $2)
		ON CONFLICT (day) DO UPDATE SET tokens = gauntlet_day.tokens + excluded.tokens`, today(), tokens)
	if err != nil {
		return fmt.Errorf("counting the day's tokens: %w", err)
	}
	return nil
}
