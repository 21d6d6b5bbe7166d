package meter

import (
	"errors"
	"os"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"gauntlet/internal/run"
)

func TestTheLastQuarterIsForJudging(t *testing.T) {
	t.Parallel()
	for spent, want := range map[int64]string{
		749: "lead builder critic visual judge smoother devil advocate mediator", 750: "critic visual judge", 1000: "",
	} {
		budget := NewBudget(Limits{Round: 1000, Spent: spent})
		var may []string
		for _, role := range run.Roles {
			if err := budget.Check(role); !errors.Is(err, ErrBudget) {
				may = append(may, string(role))
			}
		}
		if got := strings.Join(may, " "); got != want || budget.DaySpent() {
			t.Errorf("after %d tokens %q may go on, want %q", spent, got, want)
		}
	}
}

func TestBuildersCannotEatTheCriticsShare(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.Int64Range(4, 10_000).Draw(t, "limit")
		budget, cost := NewBudget(Limits{Round: limit}), rapid.Int64Range(1, 2*limit)
		for budget.Check(run.Builder) == nil {
			// Several builders were admitted before any of them was charged.
			for _, tokens := range rapid.SliceOfN(cost, 1, 10).Draw(t, "requests") {
				_ = budget.charge(run.Builder, tokens)
			}
		}
		_ = budget.charge(run.Critic, limit/heldBack-1)
		if err := budget.Check(run.Critic); err != nil {
			t.Fatalf("within their share: %v", err)
		}
		_ = budget.charge(run.Critic, 1)
		if budget.Check(run.Critic) == nil {
			t.Fatal("critics may spend more than their share")
		}
	})
}

func TestADayFileLosesNothingAndForgetsYesterday(t *testing.T) {
	t.Parallel()
	path := t.TempDir() + "/day.json"
	if err := os.WriteFile(path, []byte(`{"date": "2020-01-01", "tokens": 5000}`), 0o600); err != nil {
		t.Fatal(err)
	}
	var rounds sync.WaitGroup
	for range 20 {
		rounds.Go(func() {
			if err := NewBudget(Limits{Day: DayFile(path)}).charge(run.Builder, 5); err != nil {
				t.Error(err)
			}
		})
	}
	rounds.Wait()
	for ceiling, want := range map[int64]bool{100: true, 101: false} {
		if got := NewBudget(Limits{Daily: ceiling, Day: DayFile(path)}).DaySpent(); got != want {
			t.Errorf("100 tokens against a ceiling of %d: spent is %v", ceiling, got)
		}
	}
}

func TestAnUnreadableTallyIsNoLicenceToSpend(t *testing.T) {
	t.Parallel()
	if err := NewBudget(Limits{Daily: 100, Day: DayFile(t.TempDir())}).Check(run.Critic); err == nil || errors.Is(err, ErrDay) {
		t.Errorf("got %v", err)
	}
}
