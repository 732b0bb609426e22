package whereabouts

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"patchbay/proxy/project"
)

// memoryTrail is the name under which the memory's sources are kept among the threads.
const memoryTrail = "Codex's memory"

// CodexMemory finds the folders from which Codex has made its memory. It is safe for concurrent use.
type CodexMemory struct {
	CodexHome string
	// Trails keeps the sources whose summaries Codex has since dropped, unless it is nil.
	Trails project.Trails

	mu       sync.Mutex
	changed  map[string]time.Time // when each folder of summaries had last changed, as of the last reading
	isMerged bool
	sources  []project.Place
}

// Sources returns the folder of each thread that has gone into Codex's memory since that was last reset.
func (m *CodexMemory) Sources() []project.Place {
	changed, isMerged := map[string]time.Time{}, false
	for _, version := range []string{"memories", "memories_v2"} {
		summaries, merged := filepath.Join(m.CodexHome, version, "rollout_summaries"), filepath.Join(m.CodexHome, version, "memory_summary.md")
		if info, err := os.Stat(summaries); err == nil {
			changed[summaries] = info.ModTime()
		}
		if _, err := os.Stat(merged); err == nil {
			isMerged = true
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.changed != nil && maps.EqualFunc(changed, m.changed, time.Time.Equal) && isMerged == m.isMerged {
		return m.sources
	}
	m.changed, m.isMerged, m.sources = changed, isMerged, nil
	var kept project.Trail
	if m.Trails != nil {
		kept, _ = m.Trails.Load(memoryTrail) // While trails cannot be read, no request is placed at all.
	}
	if isMerged {
		// What was merged from a summary may outlive it.
		m.sources = slices.Clone(kept.Remembers)
	}
	for _, folder := range slices.Sorted(maps.Keys(changed)) {
		m.read(folder)
	}
	if !slices.Equal(kept.Remembers, m.sources) {
		m.save()
	}
	return m.sources
}

// Add counts a folder among the sources until the memory is reset.
func (m *CodexMemory) Add(place project.Place) {
	m.Sources() // This makes sure that the kept ones have been read.
	m.mu.Lock()
	defer m.mu.Unlock()
	if !slices.Contains(m.sources, place) {
		m.sources = append(slices.Clip(m.sources), place)
		m.save()
	}
}

func (m *CodexMemory) save() {
	if m.Trails != nil {
		m.Trails.Save(memoryTrail, project.Trail{Remembers: m.sources, Confined: true})
	}
}

func (m *CodexMemory) read(summaries string) {
	files, _ := os.ReadDir(summaries) // What Patchbay cannot read, the same user's Codex cannot either.
	known := map[string]bool{}
	for _, source := range m.sources {
		known[source.Folder] = true
	}
	for _, file := range files {
		start := startOf(filepath.Join(summaries, file.Name()))
		if start == "" {
			m.changed = nil // Codex may be about to write it, so it is read again next time.
		}
		_, rest, found := strings.Cut("\n"+start, "\ncwd: ")
		folder, _, _ := strings.Cut(rest, "\n")
		folder = strings.TrimSuffix(folder, "\r")
		if found && !known[folder] {
			m.sources, known[folder] = append(m.sources, Locate(folder)), true
		}
	}
}
