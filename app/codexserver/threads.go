package codexserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"patchbay/app/codexconfig"
)

// Thread is a conversation that is bound to a provider other than Patchbay.
type Thread struct {
	ID       string    `json:"id"`
	Title    string    `json:"title"`
	Provider string    `json:"provider"`
	Folder   string    `json:"folder"`
	Updated  time.Time `json:"updated"`
	// Copy is the id of its fork on Patchbay, or empty if it has none yet.
	Copy string `json:"copy,omitzero"`

	name string // the title, if the thread has one of its own
}

type storedThread struct {
	ID         string `json:"id"`
	Name       string `json:"name"`
	Preview    string `json:"preview"`
	Provider   string `json:"modelProvider"`
	Folder     string `json:"cwd"`
	Updated    int64  `json:"updatedAt"`
	ForkedFrom string `json:"forkedFromId"`
}

type threadAnswer struct {
	Thread storedThread `json:"thread"`
}

// OtherThreads lists the threads on other providers, newest first, without
// archived ones and those of sub-agents.
func (p Program) OtherThreads(ctx context.Context) ([]Thread, error) {
	s, err := p.Start(ctx)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	current, err := s.list(false)
	if err != nil {
		return nil, err
	}
	var threads []Thread
	for _, t := range current {
		if t.Provider != codexconfig.ID {
			title := fmt.Sprintf("%.200s", strings.Join(strings.Fields(cmp.Or(t.Name, t.Preview)), " "))
			threads = append(threads, Thread{ID: t.ID, Title: title, Provider: t.Provider, Folder: t.Folder, Updated: time.Unix(t.Updated, 0), name: t.Name})
		}
	}
	if len(threads) == 0 {
		return nil, nil
	}
	// A copy that the user has archived still counts.
	archived, err := s.list(true)
	if err != nil {
		return nil, err
	}
	copies, err := s.copies(slices.Concat(current, archived))
	for i := range threads {
		threads[i].Copy = copies[threads[i].ID]
	}
	slices.SortStableFunc(threads, func(a, b Thread) int { return b.Updated.Compare(a.Updated) })
	return threads, err
}

func (s *Server) list(archived bool) (threads []storedThread, err error) {
	params := struct {
		Providers []string `json:"modelProviders"` // empty means all
		Sources   []string `json:"sourceKinds"`
		Archived  bool     `json:"archived"`
		Limit     int      `json:"limit"`
		Cursor    string   `json:"cursor,omitzero"`
	}{Sources: []string{"cli", "vscode", "exec", "appServer"}, Archived: archived, Limit: 100}
	for {
		var page struct {
			Data []storedThread `json:"data"`
			Next string         `json:"nextCursor"`
		}
		if err := s.call("thread/list", params, &page); err != nil {
			return nil, err
		}
		threads = append(threads, page.Data...)
		if page.Next == "" || page.Next == params.Cursor {
			return threads, nil
		}
		params.Cursor = page.Next
	}
}

type threadID struct {
	ID string `json:"threadId"`
}

// copies maps the id of each forked thread to that of its fork on Patchbay. Codex
// is the only record of this, so an interrupted run can never copy a thread twice.
func (s *Server) copies(threads []storedThread) (map[string]string, error) {
	copies := map[string]string{}
	for _, t := range threads {
		if t.Provider != codexconfig.ID {
			continue
		}
		// The list leaves out where a thread was forked from.
		var read threadAnswer
		if err := s.call("thread/read", threadID{t.ID}, &read); err != nil && !isRefusal(err) {
			return nil, err
		}
		copies[read.Thread.ForkedFrom] = t.ID
	}
	return copies, nil
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[*refusal](err)
	return refused
}
