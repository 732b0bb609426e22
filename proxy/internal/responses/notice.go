package responses

import (
	"strings"
	"time"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

// Notice shows a line in Codex's status while there is no output. It is sent as
// reasoning that is never finished, so Codex neither stores nor replays it.
func (w *Writer) Notice(text string) {
	w.QueueNotice(text)
	w.Flush()
}

// QueueNotice is a Notice that goes out with the next events, so that headers can still be set.
func (w *Writer) QueueNotice(text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.streams() || w.closed || w.open.kind != nothingOpen {
		return
	}
	// Codex shows the first bold text of a part, so a star in a name would end it early.
	bold := rawjson.Quote("**" + strings.ReplaceAll(text, "*", "") + "**")
	w.open = openItem{kind: openReasoning, id: rawjson.Text(conv.NewID("rs"))}
	send(w.event("response.output_item.added").Int("output_index", int64(len(w.output))).Raw("item", w.open.render("in_progress")))
	send(summaryPart(w.itemEvent("response.reasoning_summary_part.added").Int("summary_index", 0), "part", nil))
	send(w.itemEvent("response.reasoning_summary_text.delta").Int("summary_index", 0).Text("delta", bold))
	w.open = openItem{}
}

// KeepAlive sends a data event whenever the stream has been quiet for a while,
// until stop is called. Codex does not count comments as a sign of life.
func (w *Writer) KeepAlive(every time.Duration) (stop func()) {
	ticker, done := time.NewTicker(every), make(chan struct{})
	go func() {
		for {
			select {
			case <-ticker.C:
				w.heartbeat()
			case <-done:
				return
			}
		}
	}()
	return func() {
		ticker.Stop()
		close(done)
	}
}

func (w *Writer) heartbeat() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.quiet && !w.closed && w.streams() {
		w.progress("response.in_progress")
		w.flush()
	}
	w.quiet = true
}
