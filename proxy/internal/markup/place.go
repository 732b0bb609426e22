package markup

import "unicode/utf8"

// place follows Markdown as it streams, to know whether the next character would be in code or a quotation.
type place struct {
	// fence is the character of the open code fence, and fenceLength its length.
	fence       rune
	fenceLength int
	// run is the present run of backticks or tildes.
	run          rune
	runLength    int
	runOpensLine bool

	indent      int
	lineHasText bool
	last        rune
	// These last until the end of the paragraph.
	span       int // the length of the run that opened inline code
	blockQuote bool
	// quotes counts the quotation marks that are open on this line.
	quotes   int
	straight bool
}

func (p *place) read(text []byte) {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		p.readRune(r)
		text = text[size:]
	}
}

func (p *place) readRune(r rune) {
	if r != p.run {
		p.endRun()
	}
	switch r {
	case '\n':
		if !p.lineHasText {
			p.span, p.blockQuote = 0, false
		}
		p.indent, p.lineHasText, p.quotes, p.straight, p.last = 0, false, 0, false, r
		return
	case ' ', '\t', '\r':
		if !p.lineHasText {
			p.indent += indentOf(r)
		}
		p.last = r
		return
	case '`', '~':
		if p.runLength == 0 {
			p.run, p.runOpensLine = r, !p.lineHasText
		}
		p.runLength++
	case '>':
		p.blockQuote = p.blockQuote || !p.lineHasText && p.fence == 0
	case '"':
		p.straight = p.straight != (p.span == 0)
	case '“', '「', '『', '«':
		p.quotes++
	case '”', '」', '』', '»':
		p.quotes--
	}
	p.lineHasText, p.last = true, r
}

func indentOf(r rune) int {
	if r == '\t' {
		return 4
	}
	return 1
}

func (p *place) endRun() {
	switch {
	case p.runLength == 0:
	case p.fence != 0:
		if p.run == p.fence && p.runLength >= p.fenceLength && p.runOpensLine {
			p.fence = 0
		}
	case p.runLength >= 3 && p.runOpensLine:
		p.fence, p.fenceLength, p.span = p.run, p.runLength, 0
	case p.run != '`':
	case p.span == 0:
		p.span = p.runLength
	case p.span == p.runLength:
		p.span = 0
	}
	p.run, p.runLength = 0, 0
}

// quoted reports whether markup that starts here is being shown rather than used.
func (p *place) quoted() bool {
	p.endRun()
	indented := !p.lineHasText && p.indent >= 4
	if indented {
		p.blockQuote = true // the markup's later lines belong to it, however they are indented
	}
	return p.fence != 0 || p.span > 0 || p.blockQuote || p.quotes > 0 || p.straight || p.last == '\'' || p.last == '‘'
}
