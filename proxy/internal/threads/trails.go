package threads

import (
	"reflect"
	"slices"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"patchbay/proxy/internal/route"
	"patchbay/proxy/project"
	"patchbay/proxy/record"
)

// keptPlaces is how many of its latest places a trail keeps, beside one for each rule that holds.
const keptPlaces = 16

// withDefaults stands in for a disk that has no symlinks, and keeps trails until the process ends.
func withDefaults(disk project.Disk) project.Disk {
	if disk.Locate == nil {
		disk.Locate = func(folder string) project.Place { return project.Place{Folder: folder} }
	}
	if disk.MemorySources == nil {
		disk.MemorySources = func() []project.Place { return nil }
	}
	if disk.AddMemorySource == nil {
		disk.AddMemorySource = func(project.Place) {}
	}
	if disk.Trails == nil {
		cache, _ := lru.New[string, project.Trail](mostThreads) // It fails only for a size below one.
		disk.Trails = trailCache{cache}
	}
	return disk
}

type trailCache struct {
	byThread *lru.Cache[string, project.Trail]
}

func (c trailCache) Load(thread string) (project.Trail, error) {
	trail, _ := c.byThread.Get(thread)
	return trail, nil
}

func (c trailCache) Save(thread string, trail project.Trail) { c.byThread.Add(thread, trail) }

func (m *Memory) trail(thread string) (project.Trail, error) {
	if thread == "" {
		return project.Trail{}, nil
	}
	return m.disk.Trails.Load(thread)
}

// changeTrail saves a trail only if it has changed, so that most requests write nothing.
func (m *Memory) changeTrail(thread string, change func(*project.Trail)) {
	m.saving.Lock()
	defer m.saving.Unlock()
	before, err := m.trail(thread)
	after := before
	change(&after)
	if err == nil && thread != "" && !reflect.DeepEqual(before, after) {
		m.disk.Trails.Save(thread, after)
	}
}

// hasTrail is false for the threads that nobody comes back to.
func hasTrail(caller route.Caller) bool {
	return caller.IsCodex && caller.Job == route.NoJob && caller.Role != record.Guardian
}

// keep adds a request's places to the trail of its thread.
func (m *Memory) keep(caller route.Caller, where route.Whereabouts, rules project.Rules) {
	if len(where.Places) == 0 || caller.Role == record.Guardian {
		return
	}
	m.changeTrail(caller.Thread, func(trail *project.Trail) {
		trail.Places = trimmed(withLatest(trail.Places, where.Places...), rules)
		trail.Remembers = trimmed(withLatest(trail.Remembers, where.Remembers...), rules)
		trail.Day, trail.Confined = time.Now().Format(time.DateOnly), rules.For(trail.Places).Confine()
	})
	if !caller.IsChild || len(caller.Parents) == 0 || !rules.For(where.Places).Confine() {
		return
	}
	// What a child finds goes back into the threads that started it.
	for _, parent := range caller.Parents {
		m.changeTrail(parent, func(trail *project.Trail) {
			trail.Places, trail.Confined = trimmed(withLatest(where.Places, trail.Places...), rules), true
		})
	}
}

// trimmed drops old places, but none that a rule would be lost with.
func trimmed(places []project.Place, rules project.Rules) []project.Place {
	old := max(len(places)-keptPlaces, 0)
	kept := slices.Clone(places[old:])
	holding := rules.For(kept)
	wouldBeLost := func(rule *project.Rule) bool { return !slices.Contains(holding, rule) }
	for _, place := range slices.Backward(places[:old]) {
		if own := rules.For([]project.Place{place}); slices.ContainsFunc(own, wouldBeLost) {
			kept, holding = slices.Insert(kept, 0, place), append(holding, own...)
		}
	}
	if len(kept) == 0 {
		return nil
	}
	return kept
}
