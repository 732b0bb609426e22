package usage

import (
	"encoding/csv"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// exportedRow is a Row for other programs. Nil is unknown.
type exportedRow struct {
	Group
	Requests   int      `json:"requests"`
	Failed     int      `json:"failed_requests"`
	Input      *int64   `json:"input_tokens"`
	Cached     *int64   `json:"cached_tokens"`
	CacheWrite *int64   `json:"cache_write_tokens"`
	Output     *int64   `json:"output_tokens"`
	Reasoning  *int64   `json:"reasoning_tokens"`
	CacheShare *float64 `json:"cache_share"`
	Cost       *float64 `json:"cost_usd"`
	Unmetered  int      `json:"unmetered_requests"`
	Unpriced   int      `json:"unpriced_requests"`

	Estimated      int      `json:"estimated_requests"`
	FailedAttempts int      `json:"failed_attempts"`
	Repairs        int      `json:"repairs"`
	FirstToken     *float64 `json:"first_token_seconds"`
	Speed          *float64 `json:"tokens_per_second"`
}

func export(row Row) exportedRow {
	e := exportedRow{
		Group: row.Group, Requests: row.Requests, Failed: row.Failed, Unmetered: row.Unmetered, Unpriced: row.Unpriced(),
		Estimated: row.Estimated, FailedAttempts: row.FailedAttempts, Repairs: row.Repairs,
	}
	if mean, known := row.FirstToken(); known {
		e.FirstToken = new(float64(mean.Milliseconds()) / 1e3)
	}
	if perSecond, known := row.Speed(); known {
		e.Speed = new(math.Round(perSecond*10) / 10)
	}
	t := row.Tokens
	if row.TokensKnown() {
		e.Input, e.Output = &t.Input, &t.Output
		if !t.CacheUnknown {
			e.Cached, e.CacheWrite = &t.Cached, &t.CacheWrite
		}
		if !t.ReasoningUnknown {
			e.Reasoning = &t.Reasoning
		}
	}
	if share, known := row.CacheShare(); known {
		e.CacheShare = new(math.Round(share*1e4) / 1e4)
	}
	if dollars, known := row.Cost(); known {
		e.Cost = &dollars
	}
	return e
}

func exportAll(rows []Row) []exportedRow {
	exported := make([]exportedRow, len(rows))
	for i, row := range rows {
		exported[i] = export(row)
	}
	return exported
}

// WriteJSON writes the whole report. Unknown figures are null.
func (r Report) WriteJSON(w io.Writer) error {
	text, err := json.Marshal(struct {
		Total    exportedRow   `json:"total"`
		Days     []exportedRow `json:"days"`
		Gateways []exportedRow `json:"gateways"`
		Models   []exportedRow `json:"models"`
		Projects []exportedRow `json:"projects"`
		Roles    []exportedRow `json:"roles"`
		Rows     []exportedRow `json:"rows"`
	}{export(Row{Totals: r.Total}), exportAll(r.Days), exportAll(r.Gateways), exportAll(r.Models), exportAll(r.Projects), exportAll(r.Roles), exportAll(r.Rows)}, jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	_, err = w.Write(append(text, '\n'))
	return err
}

// WriteCSV writes one line for each day, gateway and model. Unknown figures are empty.
func (r Report) WriteCSV(w io.Writer) error {
	lines := [][]string{{
		"day", "gateway", "model", "requests", "failed_requests", "input_tokens", "cached_tokens", "cache_write_tokens",
		"output_tokens", "reasoning_tokens", "cache_share", "cost_usd", "unmetered_requests", "unpriced_requests",
		"estimated_requests", "failed_attempts", "repairs", "first_token_seconds", "tokens_per_second",
	}}
	for _, e := range exportAll(r.Rows) {
		lines = append(lines, []string{
			e.Day, textCell(e.Gateway), textCell(e.Model), strconv.Itoa(e.Requests), strconv.Itoa(e.Failed),
			numberCell(e.Input), numberCell(e.Cached), numberCell(e.CacheWrite), numberCell(e.Output), numberCell(e.Reasoning),
			numberCell(e.CacheShare), numberCell(e.Cost), strconv.Itoa(e.Unmetered), strconv.Itoa(e.Unpriced),
			strconv.Itoa(e.Estimated), strconv.Itoa(e.FailedAttempts), strconv.Itoa(e.Repairs), numberCell(e.FirstToken), numberCell(e.Speed),
		})
	}
	return csv.NewWriter(w).WriteAll(lines)
}

// textCell keeps a spreadsheet from running a name, which a gateway may have chosen, as a formula.
func textCell(text string) string {
	if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		return "'" + text
	}
	return text
}

func numberCell[T int64 | float64](number *T) string {
	if number == nil {
		return ""
	}
	return strconv.FormatFloat(float64(*number), 'f', -1, 64)
}
