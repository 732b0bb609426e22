package splice

import "strings"

// A line is inserted together with the line end before it, and removed the
// same way. That keeps a missing final newline missing, with no record of it.

func (d *Document) replace(start, end int, text string) {
	d.text = d.text[:start] + text + d.text[end:]
}

// newline returns the line end that the document uses first.
func (d *Document) newline() string {
	if strings.HasPrefix(d.text[d.lineEnd(0):], "\r\n") {
		return "\r\n"
	}
	return "\n"
}

func (d *Document) lineStart(at int) int {
	return strings.LastIndexByte(d.text[:at], '\n') + 1
}

func (d *Document) lineEnd(at int) int {
	line, _, found := strings.Cut(d.text[at:], "\n")
	if found {
		line = strings.TrimSuffix(line, "\r")
	}
	return at + len(line)
}

// beforeNewline steps back over the line end that finishes at the offset, if one does.
func (d *Document) beforeNewline(at int) int {
	if text, found := strings.CutSuffix(d.text[:at], "\n"); found {
		return len(strings.TrimSuffix(text, "\r"))
	}
	return at
}

func (d *Document) insertLineAfter(at int, line string) {
	end := d.lineEnd(at)
	d.replace(end, end, d.newline()+line)
}

// removeLines removes the whole lines from start to end.
func (d *Document) removeLines(start, end int) {
	if start == 0 {
		_, d.text, _ = strings.Cut(d.text[end:], "\n")
		return
	}
	d.replace(d.beforeNewline(start), end, "")
}

// AppendLine adds a last line. Like RemoveLines, it suits any text file.
func (d *Document) AppendLine(line string) {
	if d.text == "" {
		d.text = line + "\n"
		return
	}
	d.insertLineAfter(d.beforeNewline(len(d.text)), line)
}

// RemoveLines removes the lines that match, undoing AppendLine.
func (d *Document) RemoveLines(match func(line string) bool) {
	for next := len(d.text); next > 0; {
		start := d.lineStart(next - 1)
		end := d.lineEnd(start)
		next = start
		if !match(d.text[start:end]) {
			continue
		}
		if start > 0 && end == len(d.text) {
			// A carriage return before the last line is the user's own, unless the file's lines end in both.
			d.text = d.text[:start-1]
			d.text = strings.TrimSuffix(d.text, strings.TrimSuffix(d.newline(), "\n"))
		} else {
			d.removeLines(start, end)
		}
		next = min(next, len(d.text))
	}
}
