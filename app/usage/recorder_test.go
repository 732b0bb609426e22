package usage

import (
	"bytes"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"patchbay/proxy/catalog"
	"patchbay/proxy/record"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func quiet() *slog.Logger { return slog.New(slog.DiscardHandler) }

func priced() catalog.Prices { return catalog.Prices{Input: new(2.0), Output: new(10.0)} }

func noon(daysLater int) time.Time { return time.Date(2026, 3, 1+daysLater, 12, 0, 0, 0, time.Local) }

func attempt(gateway, model string, used record.Usage) record.Attempt {
	dollars, _ := priced().Cost(used)
	return record.Attempt{Gateway: gateway, Model: model, State: record.Completed, Usage: &used, Cost: &dollars}
}

func request(start time.Time, gateway, model string) record.Record {
	served := attempt(gateway, model, record.Usage{Input: 1000, Cached: 250, Output: 100})
	return record.Record{Start: start, Gateway: gateway, Model: model, Kind: record.Turn, State: record.Completed, Attempts: []record.Attempt{served}}
}

func recordAll(dir string, requests ...record.Record) {
	r := Open(dir, quiet())
	defer r.Close()
	for _, one := range requests {
		r.Add(one)
	}
}

func read(t testing.TB, dir string, since time.Time) Report {
	t.Helper()
	report, err := Read(dir, since)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func write(t testing.TB, path string, text []byte) {
	t.Helper()
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestTwoRecordersSumToWhatWasReported(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "usage")
	recorders := []*Recorder{Open(dir, quiet()), Open(dir, quiet())}
	random := rand.New(rand.NewPCG(1, 2))
	var want record.Usage
	var adders sync.WaitGroup
	for i := range 1000 {
		one := request(noon(i%3), fmt.Sprint("g", i%2), fmt.Sprint("m", i%5))
		used := record.Usage{Input: 1000 + random.Int64N(1e5), Cached: random.Int64N(500), CacheWrite: random.Int64N(500), Output: random.Int64N(4000), Reasoning: random.Int64N(9)}
		one.Attempts[0] = attempt(one.Gateway, one.Model, used)
		want.Add(used)
		adders.Go(func() { recorders[i%2].Add(one) })
	}
	adders.Wait()
	recorders[0].Close()
	recorders[1].Close()

	report := read(t, dir, time.Time{})
	dollars, _ := report.Total.Cost()
	if wantDollars, _ := priced().Cost(want); report.Total.Tokens != want || report.Total.Requests != 1000 || math.Abs(dollars-wantDollars) > 1e-6 {
		t.Errorf("total %+v, want %+v for $%v", report.Total, want, wantDollars)
	}
	if len(report.Days) != 3 || len(report.Gateways) != 2 || len(report.Models) != 10 || len(report.Rows) != 30 || report.Day(noon(0)).Requests != 334 {
		t.Errorf("days %+v, gateways %+v", report.Days, report.Gateways)
	}
	if later := read(t, dir, noon(1).Add(time.Hour)); later.Total.Requests != 666 {
		t.Errorf("%d requests since the second day", later.Total.Requests)
	}
}

func TestARecordTornAtAnyByteHarmsNoOther(t *testing.T) {
	line := formatLines(request(noon(0), "g", "m"))[0]
	for cut := range len(line) - 1 {
		dir := t.TempDir()
		write(t, filepath.Join(dir, segment{dayOf(noon(0)), 0, formatVersion}.name()), append(bytes.Clone(line), line[:cut]...))
		if whole := wholeLines(append([]byte{'\n'}, line...), 1+cut); whole != 0 {
			t.Fatalf("a line cut at %d counts as written", cut)
		}
		recordAll(dir, request(noon(0), "g", "m"))
		if total := read(t, dir, time.Time{}).Total; total.Requests != 2 || total.Tokens.Input != 2000 || total.nanodollars != 6e6 {
			t.Fatalf("cut at %d: %+v", cut, total)
		}
	}
}

func TestTodaySurvivesARestart(t *testing.T) {
	dir, start := t.TempDir(), time.Now()
	running, unrouted := request(start, "g", "m"), request(start, "", "")
	running.State, unrouted.Attempts = record.Running, nil
	recordAll(dir, request(start, "g", "m"), request(start.AddDate(0, 0, -1), "g", "m"), running, unrouted)
	r := Open(dir, quiet())
	defer r.Close()
	unpriced := request(start, "g", "m")
	unpriced.Attempts[0].Cost = nil
	r.Add(unpriced)
	today := r.Today()
	if dayOf(time.Now()) != dayOf(start) {
		t.Skip("midnight passed")
	}
	if today.Requests != 2 || today.TokensText() != "2.2k" || today.CostText() != "$0.0030+" {
		t.Errorf("today is %+v", today)
	}
}

func TestTheStoreIsBounded(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "notes.txt"), []byte("mine"))
	bounds := limits{file: 100 << 10, store: 500 << 10}
	r := open(dir, quiet(), bounds)
	for i := range 30_000 {
		r.Add(request(noon(i/20_000), "g", "m"))
	}
	r.Close()
	all, _ := segments(dir)
	var size int64
	for _, s := range all {
		size += r.size(s)
	}
	_, err := os.Stat(filepath.Join(dir, "notes.txt"))
	if size > bounds.store+bounds.file || size < bounds.store/2 || err != nil || all[0].day != dayOf(noon(1)) {
		t.Errorf("%d bytes in %v; the other file: %v", size, all, err)
	}
}

func TestWhatTheDiskRefusesIsWrittenLater(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := filepath.Join(t.TempDir(), "usage")
		write(t, dir, []byte("a file where the folder should be"))
		var log bytes.Buffer
		r := Open(dir, slog.New(slog.NewTextHandler(&log, nil)))
		defer r.Close()
		for range 3 {
			r.Add(request(noon(0), "g", "m"))
			time.Sleep(time.Hour)
		}
		synctest.Wait()
		if err := os.Remove(dir); err != nil || strings.Count(log.String(), "cannot be saved yet") != 1 {
			t.Fatalf("logged %q; %v", log.String(), err)
		}
		time.Sleep(time.Hour)
		if total := read(t, dir, time.Time{}).Total; total.Requests != 3 {
			t.Errorf("once there is room: %+v", total)
		}
	})
}

func TestUsageThatIsLostAtTheEndIsLogged(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "usage")
	write(t, dir, []byte("a file where the folder should be"))
	var log bytes.Buffer
	r := Open(dir, slog.New(slog.NewTextHandler(&log, nil)))
	r.Add(request(noon(0), "g", "m"))
	r.Close()
	r.Add(request(noon(0), "g", "m"))
	if !strings.Contains(log.String(), "usage was not recorded") {
		t.Errorf("logged %q", log.String())
	}
}

// failover is the request that testdata/v2 was made from.
func failover() record.Record {
	broken, refused := attempt("a", "big", record.Usage{Input: 50_000}), record.Attempt{Gateway: "a", Model: "big", State: record.Failed}
	broken.State = record.Failed
	served := attempt("b", "small", record.Usage{Input: 50_000, Output: 200, CacheUnknown: true, Estimated: true})
	served.Cost, served.FirstToken, served.Duration = new(0.01), 500*time.Millisecond, 4500*time.Millisecond
	return record.Record{
		Start: noon(0), Gateway: "b", Model: "small", Kind: record.SubAgent, Project: "/home/me/shop", State: record.Completed,
		Attempts: []record.Attempt{broken, refused, served}, Notes: []record.Note{{Kind: record.Repair}, {Kind: record.Drop}},
	}
}

func TestEachModelOfARequestGetsItsOwnRow(t *testing.T) {
	fresh := t.TempDir()
	recordAll(fresh, failover())
	for _, dir := range []string{fresh, "testdata/v2"} {
		var out strings.Builder
		report := read(t, dir, time.Time{})
		if err := report.WriteCSV(&out); err != nil {
			t.Fatal(err)
		}
		want := "2026-03-01,a,big,1,1,50000,0,0,0,0,0,0.1,0,0,0,2,0,,\n2026-03-01,b,small,1,0,50000,,,200,0,,0.01,0,0,1,0,1,0.5,50\n"
		if _, rows, _ := strings.Cut(out.String(), "\n"); rows != want {
			t.Errorf("%s gives\n%s", dir, rows)
		}
		if got := report.Models[0].TokensText() + " " + report.Models[1].TokensText() + " " + report.Total.CostText(); got != "~50.2k 50k ~$0.11" {
			t.Errorf("%s shows %s", dir, got)
		}
		if report.Projects[0].Project != "/home/me/shop" || report.Roles[0].Role != "sub-agent" {
			t.Errorf("projects %+v, roles %+v", report.Projects, report.Roles)
		}
	}
}

func BenchmarkAdd(b *testing.B) {
	r := Open(b.TempDir(), quiet())
	defer r.Close()
	one := request(time.Now(), "openrouter", "vendor/model")
	for b.Loop() {
		r.Add(one)
	}
}
