package budget

import (
	"sync"
	"time"
)

// longestPeriod is in days.
const longestPeriod = 31

// Account is one day's use of one gateway by one project.
type Account struct {
	Day              string // the local date, as 2006-01-02
	Gateway, Project string
}

// Spending is what was charged to an account.
type Spending struct {
	Account
	Dollars float64
	Tokens  int64 // input and output
}

// Ledger holds the spending of the present periods. It does nothing until it is first
// asked about a budget. The zero value is ready, and safe for concurrent use.
type Ledger struct {
	// Past returns what was spent from the start of a day until now. If it is nil, nothing was.
	Past func(since time.Time) ([]Spending, error)

	mu       sync.Mutex
	accounts map[Account]Spending // nil until Past has been read
	today    string
}

// Standings returns how far each budget is spent.
func (l *Ledger) Standings(budgets []Budget, now time.Time) ([]Standing, error) {
	if len(budgets) == 0 {
		return nil, nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.open(now); err != nil {
		return nil, err
	}
	standings := make([]Standing, len(budgets))
	for i, b := range budgets {
		standings[i] = l.standing(b, now)
	}
	return standings, nil
}

// Charge counts spending on the present day, and returns the budgets that it has
// just made low. Since spending only grows, that happens once in each period.
func (l *Ledger) Charge(spent Spending, budgets []Budget, now time.Time) (justLow []Standing) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.accounts == nil {
		return nil // Past will report it.
	}
	spent.Day = now.Format(time.DateOnly)
	for _, b := range budgets {
		if !b.Covers(spent.Gateway, spent.Project) {
			continue
		}
		before := l.standing(b, now)
		after := Standing{Budget: b, Spent: before.Spent + spent.in(b.Limit)}
		if after.IsLow() && !before.IsLow() {
			justLow = append(justLow, after)
		}
	}
	l.add(spent)
	return justLow
}

func (s Spending) in(limit Limit) float64 {
	if limit.InTokens {
		return float64(s.Tokens)
	}
	return s.Dollars
}

// open reads the past once, and on each new day forgets what no period reaches back to.
func (l *Ledger) open(now time.Time) error {
	oldest := now.AddDate(0, 0, -longestPeriod)
	if l.accounts == nil {
		var past []Spending
		if l.Past != nil {
			var err error
			if past, err = l.Past(oldest); err != nil {
				return err
			}
		}
		l.accounts = map[Account]Spending{}
		for _, spent := range past {
			l.add(spent)
		}
	}
	if today := now.Format(time.DateOnly); today != l.today {
		l.today = today
		for account := range l.accounts {
			if account.Day < oldest.Format(time.DateOnly) {
				delete(l.accounts, account)
			}
		}
	}
	return nil
}

func (l *Ledger) add(spent Spending) {
	sum := l.accounts[spent.Account]
	l.accounts[spent.Account] = Spending{Account: spent.Account, Dollars: sum.Dollars + spent.Dollars, Tokens: sum.Tokens + spent.Tokens}
}

func (l *Ledger) standing(b Budget, now time.Time) Standing {
	standing, first := Standing{Budget: b}, b.Limit.Period.Start(now).Format(time.DateOnly)
	for account, spent := range l.accounts {
		if account.Day >= first && b.Covers(account.Gateway, account.Project) {
			standing.Spent += spent.in(b.Limit)
		}
	}
	return standing
}
