package threads

import (
	"context"
	"slices"
	"time"

	"patchbay/proxy/internal/clues"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/responses"
	"patchbay/proxy/internal/route"
	"patchbay/proxy/project"
	"patchbay/proxy/record"
)

const (
	mostQuotable = 256
	keptOpenings = 192
	// titleHeadStart is how long a title may wait for its thread, as Codex sends both at once.
	titleHeadStart = time.Second
)

// quotable is what a title or a recap of a thread can be recognised by.
type quotable struct {
	folder   string
	openings []clues.Opening // the latest first
}

// NoteAnswer adds a finished answer to the messages by which its thread can be recognised.
func (m *Memory) NoteAnswer(caller route.Caller, answer *responses.Writer) {
	if isQuotable(caller) {
		m.noteMessages(caller, "", answer.ItemsSince(responses.Mark{}))
	}
}

func isQuotable(caller route.Caller) bool {
	return caller.IsCodex && caller.Role == record.Turn && caller.Thread != ""
}

// noteMessages remembers how the messages of a user's thread begin. Folder may be empty if it has not changed.
func (m *Memory) noteMessages(caller route.Caller, folder string, items []conv.Item) {
	if !isQuotable(caller) {
		return
	}
	latest := clues.Openings(items)
	m.mu.Lock()
	defer m.mu.Unlock()
	known, _ := m.quotable.Get(caller.Thread)
	// A recap also quotes messages that a compaction has taken out of the history.
	older := slices.DeleteFunc(slices.Clone(known.openings), func(opening clues.Opening) bool { return slices.Contains(latest, opening) })
	known.openings = slices.Concat(latest, older)
	known.openings = known.openings[:min(len(known.openings), keptOpenings)]
	if folder != "" {
		known.folder = folder
	}
	m.quotable.Add(caller.Thread, known)
	close(m.noted)
	m.noted = make(chan struct{})
}

// quotedBy returns the threads that have every message that a job quotes, the latest
// first. If the job names a folder, those that work in it come before all others.
func (m *Memory) quotedBy(ctx context.Context, quotes clues.Quotes, folder string, mayWait bool) []string {
	if len(quotes.Openings) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, titleHeadStart)
	defer cancel()
	for {
		found, noted := m.having(quotes.Openings, folder)
		if len(found) > 0 || !mayWait || !quotes.IsFirstPrompt {
			return found
		}
		select {
		case <-noted:
		case <-ctx.Done():
			found, _ = m.having(quotes.Openings, "") // The thread may have yet to say that it has moved.
			return found
		}
	}
}

func (m *Memory) having(openings []clues.Opening, folder string) (found []string, noted <-chan struct{}) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, name := range slices.Backward(m.quotable.Keys()) {
		thread, _ := m.quotable.Peek(name)
		lacksOne := slices.ContainsFunc(openings, func(opening clues.Opening) bool { return !slices.Contains(thread.openings, opening) })
		if !lacksOne && (folder == "" || project.SamePath(folder, thread.folder)) {
			found = append(found, name)
		}
	}
	return found, m.noted
}
