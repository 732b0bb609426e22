package usage

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// Group says which requests a Row sums. Parts that it does not divide by are empty.
type Group struct {
	Day     string `json:"day,omitzero"` // local date, as 2006-01-02
	Gateway string `json:"gateway,omitzero"`
	Model   string `json:"model,omitzero"`   // the gateway's own id
	Project string `json:"project,omitzero"` // the folder; empty if it is not known
	Role    string `json:"role,omitzero"`    // a record.Kind
}

// Row is the totals of one group.
type Row struct {
	Group
	Totals
}

// Report sums the store in several ways.
type Report struct {
	Total    Totals
	Days     []Row // oldest first; days with no request are absent
	Gateways []Row // most tokens first
	Models   []Row // by gateway and model, most tokens first
	Projects []Row // most tokens first
	Roles    []Row // most tokens first
	Accounts []Row // by day, gateway and project, as budgets are kept
	Rows     []Row // by day, gateway and model, in that order
}

// Day returns the totals of the local day that t falls in.
func (r Report) Day(t time.Time) Totals {
	if i := slices.IndexFunc(r.Days, func(row Row) bool { return row.Day == dayOf(t) }); i >= 0 {
		return r.Days[i].Totals
	}
	return Totals{}
}

// Read sums the store in dir from the start of since's day; the zero time means
// all of it. It works while another process records.
func Read(dir string, since time.Time) (Report, error) {
	all, err := segments(dir)
	if err != nil {
		return Report{}, err
	}
	all = slices.DeleteFunc(all, func(s segment) bool { return s.day < dayOf(since) })
	parts := make([][]Row, len(all))
	var readers errgroup.Group
	readers.SetLimit(min(runtime.GOMAXPROCS(0), 4))
	for i, s := range all {
		readers.Go(func() (err error) {
			parts[i], err = readSegment(dir, s)
			return err
		})
	}
	if err := readers.Wait(); err != nil {
		return Report{}, err
	}
	return summarise(slices.Concat(parts...)), nil
}

func readSegment(dir string, s segment) ([]Row, error) {
	path := filepath.Join(dir, s.name())
	if s.version > formatVersion {
		return nil, fmt.Errorf("%s was written by a newer Patchbay; update Patchbay to read it", path)
	}
	// A file may be deleted to make room between listing and reading.
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read usage: %w", err)
	}
	var rows []Row
	positions := map[string]int{}
	var l line
	var key []byte
	for lineText := range bytes.Lines(text) {
		if !l.parse(lineText, s.version) {
			continue
		}
		request, ok := l.totals()
		if !ok {
			continue
		}
		key = l.appendKey(key[:0])
		i, seen := positions[string(key)]
		if !seen {
			i, rows = len(rows), append(rows, Row{Group: l.group(s.day)})
			positions[string(key)] = i
		}
		rows[i].add(request)
	}
	return rows, nil
}

func summarise(rows []Row) Report {
	report := Report{
		Rows:     regroup(rows, func(g Group) Group { return Group{Day: g.Day, Gateway: g.Gateway, Model: g.Model} }),
		Accounts: regroup(rows, func(g Group) Group { return Group{Day: g.Day, Gateway: g.Gateway, Project: g.Project} }),
		Projects: regroup(rows, func(g Group) Group { return Group{Project: g.Project} }),
		Roles:    regroup(rows, func(g Group) Group { return Group{Role: g.Role} }),
		Days:     regroup(rows, func(g Group) Group { return Group{Day: g.Day} }),
		Gateways: regroup(rows, func(g Group) Group { return Group{Gateway: g.Gateway} }),
		Models:   regroup(rows, func(g Group) Group { return Group{Gateway: g.Gateway, Model: g.Model} }),
	}
	mostTokens := func(a, b Row) int {
		return cmp.Compare(b.Tokens.Input+b.Tokens.Output, a.Tokens.Input+a.Tokens.Output)
	}
	for _, grouped := range [][]Row{report.Gateways, report.Models, report.Projects, report.Roles} {
		slices.SortStableFunc(grouped, mostTokens)
	}
	for _, day := range report.Days {
		report.Total.add(day.Totals)
	}
	return report
}

// regroup sums rows under a coarser group, and sorts them by it.
func regroup(rows []Row, coarser func(Group) Group) []Row {
	var sums []Row
	positions := map[Group]int{}
	for _, row := range rows {
		group := coarser(row.Group)
		if _, seen := positions[group]; !seen {
			positions[group], sums = len(sums), append(sums, Row{Group: group})
		}
		sums[positions[group]].add(row.Totals)
	}
	slices.SortFunc(sums, func(a, b Row) int {
		return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(a.Gateway, b.Gateway), cmp.Compare(a.Model, b.Model), cmp.Compare(a.Project, b.Project), cmp.Compare(a.Role, b.Role))
	})
	return sums
}
