package meter

import (
	"errors"
	"fmt"
	"sync"

	"gauntlet/internal/run"
)

// The two ways to run out of tokens.
var (
	ErrBudget = errors.New("the round's token budget is spent")
	ErrDay    = errors.New("the operator's token ceiling for the day is reached")
)

// heldBack is the share of a limit that only judging may use: one part in this many.
const heldBack = 4

// Limits are counted in [run.Spend.Tokens]. A limit of zero is none.
type Limits struct {
	// Round is the round's limit, and Spent what it had used before it was interrupted.
	Round, Spent int64
	// Daily is the operator's ceiling, and Day the tally that it is checked against.
	Daily int64
	Day   Day
	// Unjudged is set for work that has no critics, so nothing is held back for them.
	Unjudged bool
	// Allowed, if set, can forbid any request.
	Allowed func() error
}

// A Budget is what the calls of one round may spend between them. It is safe for concurrent use.
//
// A request's cost is known only afterwards, so each call in flight can
// overshoot by one request. What builders overshoot is not taken from the critics.
type Budget struct {
	limits Limits

	mu        sync.Mutex
	spent     int64
	overshoot int64
}

// NewBudget returns a budget with the given limits.
func NewBudget(limits Limits) *Budget { return &Budget{limits: limits, spent: limits.Spent} }

// Spent returns the round's tokens so far.
func (b *Budget) Spent() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.spent
}

// Check returns nil if role may send another request. Otherwise the error is
// [ErrDay], [ErrBudget], the reason why the day's tally cannot be read, or what Allowed said.
func (b *Budget) Check(role run.Role) error {
	if b.limits.Allowed != nil {
		if err := b.limits.Allowed(); err != nil {
			return err
		}
	}
	if err := b.checkDay(); err != nil {
		return err
	}
	return b.checkRound(role)
}

// DaySpent reports whether the operator's ceiling is reached.
func (b *Budget) DaySpent() bool { return errors.Is(b.checkDay(), ErrDay) }

func (b *Budget) checkRound(role run.Role) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch limit := b.limits.Round; {
	case limit == 0:
	case b.whole(role) && b.spent >= limit+b.overshoot:
		return fmt.Errorf("%w (%d of %d)", ErrBudget, b.spent, limit)
	case !b.whole(role) && b.spent >= b.buildingLimit():
		return fmt.Errorf("%w (%d of %d, of which %d are kept for critics)", ErrBudget, b.spent, limit, limit/heldBack)
	}
	return nil
}

func (b *Budget) checkDay() error {
	if b.limits.Daily == 0 {
		return nil
	}
	today, err := b.limits.Day.Today()
	if err == nil && today >= b.limits.Daily {
		return fmt.Errorf("%w (%d of %d): wait for midnight UTC, or raise GAUNTLET_MAX_DAY_TOKENS", ErrDay, today, b.limits.Daily)
	}
	return err
}

func (b *Budget) charge(role run.Role, tokens int64) error {
	b.mu.Lock()
	b.spent += tokens
	if !b.whole(role) {
		b.overshoot += min(tokens, max(0, b.spent-b.buildingLimit()))
	}
	b.mu.Unlock()
	if b.limits.Day == nil {
		return nil
	}
	return b.limits.Day.Add(tokens)
}

func (b *Budget) buildingLimit() int64 { return b.limits.Round - b.limits.Round/heldBack }

// whole reports whether role may spend the whole of the limit.
func (b *Budget) whole(role run.Role) bool {
	return b.limits.Unjudged || role == run.Critic || role == run.Visual || role == run.Judge
}
