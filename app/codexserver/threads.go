package codexserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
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
	AttachedTo string `json:"attachedToThreadId"`
	Source     any    `json:"source"` // a word, or an object for a thread that Codex began by itself
}

// userSources are the ways in which a person begins a thread.
func userSources() []string { return []string{"cli", "vscode", "exec", "appServer"} }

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
	unlisted, err := s.readUnlisted(current)
	if err != nil {
		return nil, err
	}
	current = append(current, unlisted...)
	var threads []Thread
	for _, t := range current {
		if t.Provider != codexconfig.ID && t.Name+t.Preview != "" {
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
		SortKey   string   `json:"sortKey"`
		Limit     int      `json:"limit"`
		Cursor    string   `json:"cursor,omitzero"`
	}{Sources: userSources(), Archived: archived, Limit: 100}
	// In any other order, Codex 0.150 skips threads of the same moment at the end of a page.
	params.SortKey = "recency_at"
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

// readUnlisted asks for the threads that have a file but are not in Codex's list. It
// misses some that were copied from another computer, and in 0.150 forks with no turn yet.
func (s *Server) readUnlisted(listed []storedThread) (threads []storedThread, err error) {
	seen := map[string]bool{}
	for _, t := range listed {
		seen[t.ID] = true
	}
	idInName := regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	files, _ := fs.Glob(os.DirFS(s.home), "sessions/*/*/*/rollout-*")
	for _, file := range files {
		id := idInName.FindString(file)
		if id == "" || seen[id] {
			continue
		}
		seen[id] = true
		t, err := s.read(id)
		if err != nil {
			return nil, err
		}
		if source, _ := t.Source.(string); slices.Contains(userSources(), source) && t.AttachedTo == "" {
			threads = append(threads, t)
		}
	}
	return threads, nil
}

// read returns the zero value for a thread that Codex cannot read.
func (s *Server) read(id string) (storedThread, error) {
	var answer threadAnswer
	if err := s.call("thread/read", threadID{id}, &answer); err != nil && !isRefusal(err) {
		return storedThread{}, err
	}
	return answer.Thread, nil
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
		read, err := s.read(t.ID)
		if err != nil {
			return nil, err
		}
		copies[read.ForkedFrom] = t.ID
	}
	return copies, nil
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[*refusal](err)
	return refused
}
