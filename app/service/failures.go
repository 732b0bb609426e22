package service

import (
	"maps"
	"slices"
	"sync"

	"patchbay/app/health"
	"patchbay/app/remedy"
	"patchbay/app/settings"
)

// task is a job of the Service that can fail without stopping it.
type task string

const (
	listen         task = "listen"
	watchFiles     task = "watch files"
	updateCodex    task = "update Codex"
	publishAddress task = "publish address"
	writeLog       task = "write log"
	saveLessons    task = "save lessons"
	saveActivity   task = "save activity"
	saveTrails     task = "save threads' folders"
	saveOrigins    task = "save origins of reasoning"
	saveCaptures   task = "save captures"
)

func (t task) problem(text string, home settings.Home, serving bool) health.Problem {
	switch t {
	case listen:
		return health.CannotListen(text, serving)
	case watchFiles:
		return health.Problem{Kind: health.SettingsProblem, Text: text, Remedy: remedy.Remedy{Action: remedy.RestartProxy}}
	case updateCodex:
		return health.Problem{Kind: health.CodexProblem, Text: text, Remedy: remedy.Remedy{Action: remedy.ConfigureCodex}}
	}
	return health.Problem{Kind: health.StorageProblem, Text: text, Remedy: remedy.Remedy{Action: remedy.CheckFolder, Subject: string(home)}}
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

func (f *failures) problems(home settings.Home, serving bool) (problems []health.Problem) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, failed := range slices.Sorted(maps.Keys(f.errors)) {
		problems = append(problems, failed.problem(f.errors[failed], home, serving))
	}
	return problems
}
