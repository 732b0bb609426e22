package usage

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
)

func TestVersion1AsCSV(t *testing.T) {
	var out strings.Builder
	if err := read(t, "testdata/v1", time.Time{}).WriteCSV(&out); err != nil {
		t.Fatal(err)
	}
	want := `day,gateway,model,requests,failed_requests,input_tokens,cached_tokens,cache_write_tokens,output_tokens,reasoning_tokens,cache_share,cost_usd,unmetered_requests,unpriced_requests,estimated_requests,failed_attempts,repairs,first_token_seconds,tokens_per_second
2027-01-01,home,silent,1,0,,,,,,,,1,1,0,0,0,,
2027-01-01,home,small,1,0,200,0,0,10,0,0,,0,1,0,0,0,,
2027-01-01,work,vendor/big,2,1,1000,800,100,50,20,0.8,0.001665,0,0,0,1,0,,
`
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Error(diff)
	}
}

func TestUnknownIsNeverZero(t *testing.T) {
	report := read(t, "testdata/v1", time.Time{})
	var shown []string
	for _, row := range append(report.Models, Row{Totals: report.Total}, Row{}) {
		shown = append(shown, strings.Join([]string{row.TokensText(), row.CacheText(), row.CostText()}, " "))
	}
	if diff := cmp.Diff([]string{"1.1k 80% $0.0017", "210 0% unknown", "unknown unknown unknown", "1.3k+ 67% $0.0017+", "0 unknown $0.00"}, shown); diff != "" {
		t.Error(diff)
	}

	var out bytes.Buffer
	var parsed struct {
		Models []exportedRow `json:"models"`
	}
	if err := report.WriteJSON(&out); err != nil || json.Unmarshal(out.Bytes(), &parsed) != nil {
		t.Fatal(err, out.String())
	}
	if m := parsed.Models; *m[0].Cost != 0.001665 || m[1].Cost != nil || *m[1].Input != 200 || m[2].Input != nil || !strings.Contains(out.String(), `"cost_usd": null`) {
		t.Error(out.String())
	}
}

func TestNamesStayText(t *testing.T) {
	dir := t.TempDir()
	recordAll(dir, request(noon(0), "-g", "=SUM(A1,\"b\")\t\n模型"))
	var out bytes.Buffer
	if err := read(t, dir, time.Time{}).WriteCSV(&out); err != nil {
		t.Fatal(err)
	}
	lines, err := csv.NewReader(&out).ReadAll()
	if err != nil || len(lines) != 2 || lines[1][1] != "'-g" || lines[1][2] != `'=SUM(A1,"b")  模型` {
		t.Errorf("%q, %v", lines, err)
	}
}

func TestAMissingStoreIsEmpty(t *testing.T) {
	if report := read(t, filepath.Join(t.TempDir(), "none"), time.Time{}); report.Total != (Totals{}) {
		t.Errorf("got %+v", report)
	}
}

func TestANewerFormatIsRefusedAndKept(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, segment{dayOf(noon(0)), 0, formatVersion + 1}.name())
	write(t, path, []byte("newer"))
	recordAll(dir, request(noon(0), "g", "m"))
	_, err := Read(dir, time.Time{})
	if kept, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), "newer Patchbay") || string(kept) != "newer" {
		t.Errorf("error %v; the file holds %q", err, kept)
	}
}

func TestFormats(t *testing.T) {
	got := []string{FormatTokens(999), FormatTokens(1000), FormatTokens(999_960), FormatTokens(2_540_000_000), FormatCost(0.00002), FormatCost(12.345678)}
	if diff := cmp.Diff([]string{"999", "1k", "1M", "2.5B", "<$0.0001", "$12.35"}, got); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkRead500000(b *testing.B) {
	dir := b.TempDir()
	for day := range 100 {
		var text []byte
		for i := range 5000 {
			text = append(text, formatLines(request(noon(day), fmt.Sprint("gateway-", i%4), fmt.Sprint("vendor/model-", i%20)))[0]...)
		}
		write(b, filepath.Join(dir, segment{dayOf(noon(day)), 0, formatVersion}.name()), text)
	}
	for b.Loop() {
		if requests := read(b, dir, time.Time{}).Total.Requests; requests != 500_000 {
			b.Fatal(requests)
		}
	}
}
