package threads

import (
	"cmp"
	"context"
	"slices"

	"patchbay/proxy/catalog"
	"patchbay/proxy/internal/clues"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/route"
	"patchbay/proxy/project"
)

// mostFolders bounds the work that one request can ask of the disk.
const mostFolders = 256

// Why a request cannot be placed, each with its way out.
const (
	namesNoFolder = "Codex did not say which folder it works in. Remove include_environment_context = false from Codex's config.toml"
	unseenThread  = "Patchbay has not seen the thread that it is about since it started. Send that thread a message first"
	tooMany       = "its thread has worked in too many folders. Start a new thread"
)

// Placement is where a request comes from.
type Placement struct {
	route.Whereabouts
	// About is the id of the thread that a job describes, if that is known.
	About string
}

// placer gathers the places of one request. Evidence only ever adds places, so
// that nothing in a request can take its thread out of a project.
type placer struct {
	memory *Memory
	rules  project.Rules
	found  Placement
}

// Place finds every folder whose code a request may hold, and adds them to its thread's trail.
func (m *Memory) Place(ctx context.Context, caller route.Caller, request *conv.Request, rules project.Rules) Placement {
	p := placer{memory: m, rules: rules}
	switch caller.Job {
	case route.NoJob:
		p.placeTurn(caller, request)
	case route.MemoryExtraction:
		p.placeRollout(clues.RolloutOf(request.Items))
	case route.MemoryMerge:
		p.placeMerge(request)
	default:
		p.placeJob(ctx, caller, request)
	}
	if rules.Confine() && clues.AnyHasMemory(request.Items) {
		if clues.JustTouchedMemoryNotes(request.Items) {
			// The model is told not to write there. If it does, the memory is confined with the project.
			for _, place := range p.confined(p.found.Places) {
				m.disk.AddMemorySource(place)
			}
		}
		p.found.Remembers = withLatest(p.found.Remembers, p.confined(m.disk.MemorySources())...)
	}
	if caller.Job == route.NoJob {
		m.keep(caller, p.found.Whereabouts, rules)
		m.noteMessages(caller, p.present(), request.Items)
	}
	return p.found
}

func (p *placer) placeTurn(caller route.Caller, request *conv.Request) {
	p.inherit(caller.Parents...)
	blocks := clues.Blocks(request.Items)
	if caller.IsChild && len(p.found.Places) > 0 {
		// A model wrote the child's prompt, and may have been talked into starting it like a block.
		blocks = blocks[:min(len(blocks), 1)]
	} else {
		p.visit(clues.Marked(request.Items)...)
	}
	p.inherit(caller.Thread)
	p.visitBlocks(blocks)
	switch {
	case len(p.found.Places) > 0:
		p.addOtherWorkspaces(caller.Workspaces)
	case caller.IsCodex:
		p.cannotTell(namesNoFolder)
	}
}

// addOtherWorkspaces catches a thread that has moved while Codex was set to send no blocks.
func (p *placer) addOtherWorkspaces(roots []string) {
	known := p.found.Places
	others := slices.DeleteFunc(slices.Clone(roots), func(root string) bool {
		return !project.IsAbsolute(root) || slices.ContainsFunc(known, func(place project.Place) bool {
			return project.Within(place.Folder, root) || project.Within(place.Real, root)
		})
	})
	p.found.Places = nil
	p.visit(others...)
	p.found.Places = withLatest(p.found.Places, known...)
}

func (p *placer) placeRollout(rollout clues.Rollout) {
	for _, thread := range rollout.Threads {
		p.inherit(thread)
		if len(p.found.Places) > 0 {
			p.found.About = cmp.Or(p.found.About, thread)
		}
	}
	if p.found.About == "" {
		p.visit(rollout.Mentioned...)
	}
	if rollout.Folder != "" {
		p.visit(rollout.Folder)
	} else if p.found.About == "" {
		p.cannotTell("it does not say which thread it makes a memory of")
	}
}

// placeMerge counts the other folders of its block, which are those of the thread that started it, only if they are confined.
func (p *placer) placeMerge(request *conv.Request) {
	if p.rules.Confine() {
		p.found.Places = p.confined(p.memory.disk.MemorySources())
	}
	blocks := clues.Blocks(request.Items)
	p.visitBlocks(blocks)
	p.found.Places = p.confined(p.found.Places)
	if len(blocks) > 0 {
		p.visit(blocks[0].Working)
	} else {
		p.cannotTell(namesNoFolder)
	}
}

func (p *placer) placeJob(ctx context.Context, caller route.Caller, request *conv.Request) {
	var quotes clues.Quotes
	switch caller.Job {
	case route.TitleJob:
		quotes = clues.TitleQuotes(request.Items)
	case route.RecapJob:
		quotes = clues.RecapQuotes(request.Items)
	}
	blocks, folder := clues.Blocks(request.Items), ""
	if len(blocks) > 0 {
		folder = blocks[0].Working
	}
	threadMatters := p.rules.Confine() || catalog.IsCodexModel(request.Model)
	quoted := p.memory.quotedBy(ctx, quotes, folder, threadMatters)
	if about := slices.Concat(quoted, caller.Parents); len(about) > 0 {
		p.found.About = about[0]
		p.inherit(about...)
	}
	if quotes.IsFirstPrompt && request.Model == catalog.ActiveSlug {
		// It names what its thread names at this moment, and an older thread may have begun with the same words.
		p.found.About = ""
	}
	p.visitBlocks(blocks)
	quotesAnUnseenThread := len(quotes.Openings) > 0 && len(quoted) == 0 && !quotes.IsFirstPrompt
	if len(p.found.Places) == 0 || quotesAnUnseenThread {
		p.cannotTell(unseenThread)
	}
}

func (p *placer) cannotTell(why string) { p.found.Unknown = cmp.Or(p.found.Unknown, why) }

func (p *placer) present() string {
	if len(p.found.Places) == 0 {
		return ""
	}
	return p.found.Places[len(p.found.Places)-1].Folder
}

// inherit adds the trails of threads, the first of them last.
func (p *placer) inherit(threads ...string) {
	for _, thread := range slices.Backward(threads) {
		trail, err := p.memory.trail(thread)
		if err != nil {
			p.cannotTell("the folders of earlier threads cannot be read: " + err.Error())
		}
		p.found.Places = withLatest(p.found.Places, trail.Places...)
		p.found.Remembers = withLatest(p.found.Remembers, trail.Remembers...)
	}
}

func (p *placer) visitBlocks(blocks []clues.Block) {
	var folders []string
	for _, block := range blocks {
		folders = append(folders, block.Folders...)
	}
	p.visit(folders...)
}

// visit adds folders in order, and asks the disk about each only once.
func (p *placer) visit(folders ...string) {
	var distinct []string
	for _, folder := range slices.Backward(folders) {
		if slices.Contains(distinct, folder) {
			continue
		}
		if len(distinct) == mostFolders {
			p.cannotTell(tooMany)
			break
		}
		distinct = append(distinct, folder)
	}
	for _, folder := range slices.Backward(distinct) {
		p.found.Places = withLatest(p.found.Places, p.memory.disk.Locate(folder))
	}
}

func (p *placer) confined(places []project.Place) []project.Place {
	return slices.DeleteFunc(slices.Clone(places), func(place project.Place) bool {
		return !p.rules.For([]project.Place{place}).Confine()
	})
}

// withLatest returns a new list that ends in latest, and has no place twice.
func withLatest(places []project.Place, latest ...project.Place) []project.Place {
	older := slices.DeleteFunc(slices.Clone(places), func(place project.Place) bool { return slices.Contains(latest, place) })
	return append(older, latest...)
}
