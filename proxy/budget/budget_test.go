package budget

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func TestLimitsAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"5/day": "5/day", " $0.50 per Week\r\n": "0.5/week", ".5/d": "0.5/day", "1,000 USD / month": "1000/month", "$2k/month": "2000/month", "5$ a day": "5/day",
		"2M tokens/month": "2M tokens/month", "2mtokens/mo": "2M tokens/month", "1.5m Tokens/day": "1500k tokens/day", "1_234 tokens/day": "1234 tokens/day",
		"1000001 tokens/day": "1000001 tokens/day", "off": "", "": "",
	} {
		limit, err := Parse(typed)
		again, _ := Parse(limit.String())
		if err != nil || limit.String() != want || again != limit {
			t.Errorf("%q gave %q, %v; want %q", typed, limit, err, want)
		}
	}
	for typed, want := range map[string]string{
		"5": "not a budget", "/day": "not a budget", "-5/day": "not a budget", "0,500/day": "not a budget", "5/year": "not a budget", "NaN/day": "not a budget",
		"2M/month": "dollars or tokens", "$2 tokens/day": "dollars or tokens", "0/day": "more than nothing", strings.Repeat("9", 400) + "/day": "too large",
	} {
		if _, err := Parse(typed); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q gave %v; want %q", typed, err, want)
		}
	}
}

func TestEachBudgetCountsItsOwnPeriodAndScope(t *testing.T) {
	wednesday := time.Date(2026, 4, 1, 9, 0, 0, 0, time.Local)
	ledger := Ledger{Past: func(time.Time) ([]Spending, error) {
		return []Spending{
			{Account{"2026-03-29", "work", "/a"}, 1, 1000}, {Account{"2026-03-30", "old-work", "/a"}, 2, 2000}, {Account{"2026-04-01", "home", "/b"}, 4, 4000},
		}, nil
	}}
	budgets := []Budget{
		{Limit: Limit{100, false, Month}}, {Limit: Limit{100, false, Week}},
		{Gateway: "work", FormerNames: []string{"old-work"}, Limit: Limit{1e6, true, Week}}, {Project: "/b", Limit: Limit{100, false, Day}},
	}
	want := func(now time.Time, spent ...float64) {
		t.Helper()
		standings, err := ledger.Standings(budgets, now)
		for i, standing := range standings {
			if err != nil || standing.Spent != spent[i] {
				t.Errorf("on %s, %s has %v spent (%v), want %v", now.Format(time.DateOnly), standing.Name(), standing.Spent, err, spent[i])
			}
		}
	}
	want(wednesday, 4, 6, 2000, 4)
	ledger.Charge(Spending{Account{Gateway: "work", Project: "/b"}, 8, 8000}, budgets, wednesday)
	want(wednesday, 12, 14, 10_000, 12)
	want(wednesday.AddDate(0, 0, 5), 12, 0, 0, 0)
}

func TestABudgetRunsLowOnce(t *testing.T) {
	var ledger Ledger
	now, budgets := time.Now(), []Budget{{Limit: Limit{1, false, Day}}}
	for charge := 1; charge <= 12; charge++ {
		before, _ := ledger.Standings(budgets, now)
		if before[0].IsSpent() != (charge > 10) {
			t.Errorf("before charge %d, %v is spent", charge, before[0].Spent)
		}
		if low := ledger.Charge(Spending{Dollars: 0.1}, budgets, now); (len(low) == 1) != (charge == 8) {
			t.Errorf("charge %d made %v low", charge, low)
		}
	}
}

func TestAPastThatCannotBeReadIsNotTakenForNothing(t *testing.T) {
	ledger := Ledger{Past: func(time.Time) ([]Spending, error) { return nil, errors.New("no disk") }}
	if _, err := ledger.Standings(nil, time.Now()); err != nil {
		t.Errorf("with no budget: %v", err)
	}
	if _, err := ledger.Standings([]Budget{{Limit: Limit{1, false, Day}}}, time.Now()); err == nil {
		t.Error("there was no error")
	}
}
