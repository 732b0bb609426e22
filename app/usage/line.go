package usage

import (
	"bytes"
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	"patchbay/app/activity"
	"patchbay/proxy/record"
)

// The columns of a line. Version 1 has those before projectColumn. In every
// version a last column holds endMark, which a torn line lacks.
const (
	timeColumn = iota
	gatewayColumn
	modelColumn
	kindColumn
	stateColumn
	inputColumn // This and the next five are empty when unknown.
	cachedColumn
	cacheWriteColumn
	outputColumn
	reasoningColumn
	costColumn // billionths of a US dollar
	projectColumn
	estimatedColumn      // 1 if Patchbay made the counts
	failedAttemptsColumn // This and the rest are empty when zero.
	repairsColumn
	firstTokenColumn  // microseconds
	timedOutputColumn // the output tokens that were written in the time of the next column
	writingColumn     // microseconds
	columnCount
)

const endMark = "."

// formatLines returns a line for each model that a request was sent to, so that
// each gateway is charged its own tokens at its own prices.
func formatLines(r record.Record) (lines [][]byte) {
	for rest := r.Attempts; len(rest) > 0; {
		var own, others []record.Attempt
		for _, a := range rest {
			if a.Gateway == rest[0].Gateway && a.Model == rest[0].Model {
				own = append(own, a)
			} else {
				others = append(others, a)
			}
		}
		lines, rest = append(lines, formatLine(r, own)), others
	}
	return lines
}

// formatLine sums attempts that went to one model.
func formatLine(r record.Record, attempts []record.Attempt) []byte {
	plain := strings.NewReplacer("\t", " ", "\n", " ", "\r", " ").Replace
	last := attempts[len(attempts)-1]
	columns := [columnCount]string{
		timeColumn: strconv.FormatInt(r.Start.Unix(), 10), gatewayColumn: plain(last.Gateway), modelColumn: plain(last.Model),
		kindColumn: plain(string(r.Kind)), stateColumn: string(last.State), projectColumn: plain(r.Project),
	}
	formatTokens(&columns, attempts)
	if dollars, known := activity.Cost(attempts); known {
		columns[costColumn] = strconv.FormatFloat(math.Round(dollars*1e9), 'f', 0, 64)
	}
	var figures [columnCount]int64
	for _, a := range attempts {
		figures[firstTokenColumn] = cmp.Or(figures[firstTokenColumn], a.FirstToken.Microseconds())
		if a.State == record.Failed {
			figures[failedAttemptsColumn]++
		}
	}
	if last.Gateway == r.Gateway && last.Model == r.Model {
		figures[repairsColumn] = int64(activity.Repairs(r))
	}
	output, writing := activity.Writing(attempts)
	figures[timedOutputColumn], figures[writingColumn] = output, writing.Microseconds()
	for column, figure := range figures {
		if figure > 0 {
			columns[column] = strconv.FormatInt(figure, 10)
		}
	}
	return []byte(strings.Join(columns[:], "\t") + "\t" + endMark + "\n")
}

func formatTokens(columns *[columnCount]string, attempts []record.Attempt) {
	var sum *record.Usage
	for _, a := range attempts {
		if a.Usage != nil {
			sum = cmp.Or(sum, &record.Usage{})
			sum.Add(*a.Usage)
		}
	}
	if sum == nil {
		return
	}
	for i, count := range []int64{sum.Input, sum.Cached, sum.CacheWrite, sum.Output, sum.Reasoning} {
		columns[inputColumn+i] = strconv.FormatInt(max(count, 0), 10)
	}
	if sum.CacheUnknown {
		columns[cachedColumn], columns[cacheWriteColumn] = "", ""
	}
	if sum.ReasoningUnknown {
		columns[reasoningColumn] = ""
	}
	if sum.Estimated {
		columns[estimatedColumn] = "1"
	}
}

// line is a stored line, cut into columns.
type line struct {
	text    []byte
	starts  [columnCount + 1]int // A column ends one byte before the next starts.
	present int                  // how many columns its version has
	damaged bool                 // A column that should be a count is not.
}

// parse reports whether text is a whole line of that version. It makes one pass,
// because a report reads up to a million lines.
func (l *line) parse(text []byte, version int) bool {
	l.text, l.damaged = bytes.TrimRight(text, "\r\n"), false
	l.present = columnCount
	if version == 1 {
		l.present = projectColumn
	}
	tabs := 0
	for i, b := range l.text {
		if b == '\t' && tabs < l.present {
			tabs++
			l.starts[tabs] = i + 1
		}
	}
	return tabs == l.present && string(l.text[l.starts[tabs]:]) == endMark
}

// column is empty for a column that the line's version lacks.
func (l *line) column(index int) []byte {
	if index >= l.present {
		return nil
	}
	return l.text[l.starts[index] : l.starts[index+1]-1]
}

func (l *line) has(column int) bool { return len(l.column(column)) > 0 }

func (l *line) number(column int) int64 {
	if !l.has(column) {
		return 0
	}
	value, err := strconv.ParseInt(string(l.column(column)), 10, 64)
	l.damaged = l.damaged || err != nil || value < 0
	return value
}

// appendKey appends what tells the line's group from others of the same day.
func (l *line) appendKey(key []byte) []byte {
	for _, column := range [...]int{gatewayColumn, modelColumn, kindColumn, projectColumn} {
		key = append(append(key, l.column(column)...), '\t')
	}
	return key
}

func (l *line) group(day string) Group {
	text := func(column int) string { return strings.ToValidUTF8(string(l.column(column)), "?") }
	return Group{Day: day, Gateway: text(gatewayColumn), Model: text(modelColumn), Project: text(projectColumn), Role: text(kindColumn)}
}

func (l *line) totals() (request Totals, ok bool) {
	request = Totals{
		Requests: 1, FailedAttempts: int(l.number(failedAttemptsColumn)), Repairs: int(l.number(repairsColumn)),
		firstTokenSum: time.Duration(l.number(firstTokenColumn)) * time.Microsecond,
		timedOutput:   l.number(timedOutputColumn), writing: time.Duration(l.number(writingColumn)) * time.Microsecond,
	}
	if l.has(firstTokenColumn) {
		request.firstTokens = 1
	}
	if string(l.column(stateColumn)) == string(record.Failed) {
		request.Failed, request.FailedAttempts = 1, max(1, request.FailedAttempts)
	}
	if !l.has(inputColumn) {
		// Gateways do not charge for what they refuse, so a failure leaves no gap in the count.
		request.Unmetered = 1 - request.Failed
		return request, !l.damaged
	}
	if l.has(costColumn) {
		request.Priced, request.nanodollars = 1, l.number(costColumn)
	}
	request.Metered, request.Estimated = 1, int(l.number(estimatedColumn))
	request.Tokens = record.Usage{
		Input: l.number(inputColumn), Cached: l.number(cachedColumn), CacheWrite: l.number(cacheWriteColumn),
		Output: l.number(outputColumn), Reasoning: l.number(reasoningColumn),
		CacheUnknown: !l.has(cachedColumn), ReasoningUnknown: !l.has(reasoningColumn), Estimated: l.has(estimatedColumn),
	}
	return request, !l.damaged
}

// totalsOf reads a line that formatLine has just made, so that the totals in
// memory are those that the file will give.
func totalsOf(text []byte) Totals {
	var l line
	l.parse(text, formatVersion)
	request, _ := l.totals()
	return request
}

// Sum returns the totals of one request, as the store would give them.
func Sum(r record.Record) (sum Totals) {
	for _, text := range formatLines(r) {
		sum.add(totalsOf(text))
	}
	return sum
}
