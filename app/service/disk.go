package service

import (
	"patchbay/app/codexconfig"
	"patchbay/app/whereabouts"
	"patchbay/proxy/project"
)

// disk gives the proxy the means to place threads.
func (s *Service) disk() project.Disk {
	trails := s.store.Trails()
	trails.Report = func(err error) { s.report(saveTrails, err) }
	disk := project.Disk{Locate: whereabouts.Locate, Trails: trails}
	if codexHome, err := codexconfig.Home(); err == nil { // Without a home, Codex has no memory.
		memory := &whereabouts.CodexMemory{CodexHome: codexHome, Trails: trails}
		disk.MemorySources, disk.AddMemorySource = memory.Sources, memory.Add
	}
	return disk
}
