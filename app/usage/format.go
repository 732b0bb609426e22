// Package usage keeps a count of tokens and estimated cost on disk, and sums it.
//
// The store is a folder of append-only files named DAY.PART.vVERSION.tsv, with
// one request on each line. It holds no prompt, answer or key.
package usage

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"strconv"
	"strings"
	"time"

	"patchbay/proxy/catalog"
	"patchbay/proxy/record"
)

const (
	formatVersion = 1
	fileName      = "%10s.%04d.v%d.tsv"
)

// The columns of a line. The last holds endMark, which a torn line lacks.
const (
	timeColumn = iota
	gatewayColumn
	modelColumn
	kindColumn
	stateColumn
	inputColumn // this and the next five are empty when unknown
	cachedColumn
	cacheWriteColumn
	outputColumn
	reasoningColumn
	costColumn // billionths of a US dollar
	endColumn
	columnCount
)

const endMark = "."

// segment is one file of the store.
type segment struct {
	day           string
	part, version int
}

func (s segment) name() string { return fmt.Sprintf(fileName, s.day, s.part, s.version) }

// segments lists the store's files, oldest first.
func segments(dir string) ([]segment, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read usage: %w", err)
	}
	var all []segment
	for _, entry := range entries {
		var s segment
		if _, err := fmt.Sscanf(entry.Name(), fileName, &s.day, &s.part, &s.version); err == nil && s.name() == entry.Name() {
			all = append(all, s)
		}
	}
	return all, nil
}

// dayOf names the local calendar day.
func dayOf(t time.Time) string { return t.Local().Format(time.DateOnly) }

func formatLine(r record.Record, prices catalog.Prices) []byte {
	plain := strings.NewReplacer("\t", " ", "\n", " ", "\r", " ").Replace
	columns := [columnCount]string{
		timeColumn: strconv.FormatInt(r.Start.Unix(), 10), gatewayColumn: plain(r.Gateway), modelColumn: plain(r.Model),
		kindColumn: plain(string(r.Kind)), stateColumn: string(r.State), endColumn: endMark,
	}
	if u := r.Usage; u != nil {
		for i, count := range []int64{u.Input, u.Cached, u.CacheWrite, u.Output, u.Reasoning} {
			columns[inputColumn+i] = strconv.FormatInt(max(count, 0), 10)
		}
		if u.CacheUnknown {
			columns[cachedColumn], columns[cacheWriteColumn] = "", ""
		}
		if u.ReasoningUnknown {
			columns[reasoningColumn] = ""
		}
		if dollars, known := prices.Cost(*u); known {
			columns[costColumn] = strconv.FormatFloat(math.Round(dollars*1e9), 'f', 0, 64)
		}
	}
	return []byte(strings.Join(columns[:], "\t") + "\n")
}

// parseLine returns one request, and its gateway and model with a tab between them.
func parseLine(line []byte) (model []byte, request Totals, ok bool) {
	var columns [columnCount][]byte
	rest := bytes.TrimRight(line, "\r\n")
	for i := range endColumn {
		columns[i], rest, _ = bytes.Cut(rest, []byte{'\t'})
	}
	if string(rest) != endMark {
		return nil, Totals{}, false
	}
	ok = true
	count := func(column int) int64 {
		value, err := strconv.ParseInt(string(columns[column]), 10, 64)
		ok = ok && (err == nil || len(columns[column]) == 0)
		return value
	}
	request.Requests = 1
	if string(columns[stateColumn]) == string(record.Failed) {
		request.Failed = 1
	}
	switch {
	case len(columns[inputColumn]) == 0:
		// Gateways do not charge for what they refuse, so a failure leaves no gap in the count.
		request.Unmetered = 1 - request.Failed
	case len(columns[costColumn]) > 0:
		request.Priced, request.nanodollars = 1, count(costColumn)
		fallthrough
	default:
		request.Metered = 1
		request.Tokens = record.Usage{
			Input: count(inputColumn), Cached: count(cachedColumn), CacheWrite: count(cacheWriteColumn),
			Output: count(outputColumn), Reasoning: count(reasoningColumn),
			CacheUnknown: len(columns[cachedColumn]) == 0, ReasoningUnknown: len(columns[reasoningColumn]) == 0,
		}
	}
	start := len(columns[timeColumn]) + 1
	return line[start : start+len(columns[gatewayColumn])+1+len(columns[modelColumn])], request, ok
}
