package service

import (
	"maps"
	"slices"
	"sync"

	"patchbay/app/health"
)

// task is a job of the Service that can fail without stopping it.
type task int

const (
	listen task = iota
	watchFiles
	updateCodex
	publishAddress
	writeLog
	saveLessons
	saveCaptures
)

func (t task) kind() health.ProblemKind {
	switch t {
	case listen:
		return health.ListenProblem
	case watchFiles:
		return health.SettingsProblem
	case updateCodex:
		return health.CodexProblem
	}
	return health.StorageProblem
}

// failures holds the error of each task that is failing. The zero value is
// ready, and safe for concurrent use.
type failures struct {
	mu     sync.Mutex
	errors map[task]string
}

func (f *failures) set(t task, err error) (changed bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.errors == nil {
		f.errors = map[task]string{}
	}
	old := f.errors[t]
	delete(f.errors, t)
	if err != nil {
		f.errors[t] = err.Error()
	}
	return old != f.errors[t]
}

func (f *failures) problems() (problems []health.Problem) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, failed := range slices.Sorted(maps.Keys(f.errors)) {
		problems = append(problems, health.Problem{Kind: failed.kind(), Text: f.errors[failed]})
	}
	return problems
}
