// Package project says which of the user's rules covers a folder. It reads no
// disk: what symlinks and git worktrees make of a folder comes in as a Place.
package project

import (
	"cmp"
	"slices"
)

// AnyGateway among a rule's gateways leaves the project unconfined.
const AnyGateway = "*"

// Place is a folder under each of its names.
type Place struct {
	Folder string `json:"folder"`        // as it was named
	Real   string `json:"real,omitzero"` // without symlinks, if that differs
	// Worktree is the root of the linked git worktree that holds the folder, if one
	// does, and Main is the same folder in the repository's main checkout.
	Worktree string `json:"worktree,omitzero"`
	Main     string `json:"main,omitzero"`
}

// RealPath returns the folder without symlinks.
func (p Place) RealPath() string { return cmp.Or(p.Real, p.Folder) }

// Rule says where the threads of one folder may go.
type Rule struct {
	Place
	// Model is the slug that serves the project. It is empty if its gateway was removed.
	Model string
	// Gateways names every gateway that may get the project's threads.
	Gateways []string
	// Search is set if the project's threads may search the web.
	Search bool
}

// Confines reports whether there is anywhere that the project's threads may not go.
func (r *Rule) Confines() bool { return !slices.Contains(r.Gateways, AnyGateway) }

// Allows reports whether a gateway may get the project's threads.
func (r *Rule) Allows(gateway string) bool {
	return !r.Confines() || slices.Contains(r.Gateways, gateway)
}

// AllowsSearch reports whether the project's threads may search the web.
func (r *Rule) AllowsSearch() bool { return r.Search || !r.Confines() }

// Rules is every project's rule.
type Rules []*Rule

// Confine reports whether any of the projects is confined.
func (rules Rules) Confine() bool { return slices.ContainsFunc(rules, (*Rule).Confines) }

// For returns the rules that hold for a thread that has been in places, that of the last place first.
func (rules Rules) For(places []Place) (holding Rules) {
	for _, place := range slices.Backward(places) {
		for _, rule := range rules.at(place) {
			if !slices.Contains(holding, rule) {
				holding = append(holding, rule)
			}
		}
	}
	return holding
}

// at returns the deepest rule for each name of a place. There are several only
// if a symlink or a worktree joins unrelated projects, and then all of them hold.
func (rules Rules) at(place Place) Rules {
	direct := rules.deepest(place.RealPath())
	found := Rules{direct}
	hasOwnRule := direct != nil && Within(direct.RealPath(), place.Worktree)
	if !hasOwnRule {
		found = slices.Insert(found, 0, rules.deepest(place.Main))
	}
	if place.Real != "" {
		found = append(found, rules.deepest(place.Folder))
	}
	found = slices.DeleteFunc(found, func(rule *Rule) bool { return rule == nil })
	if len(found) == 0 {
		return rules.ofOtherWorktrees(cmp.Or(place.Main, place.RealPath()))
	}
	return slices.DeleteFunc(slices.Clone(found), func(outer *Rule) bool {
		return slices.ContainsFunc(found, func(inner *Rule) bool { return outer.encloses(inner) && !inner.encloses(outer) })
	})
}

func (r *Rule) encloses(inner *Rule) bool { return Within(inner.RealPath(), r.RealPath()) }

func (rules Rules) deepest(path string) (deepest *Rule) {
	if path == "" {
		return nil
	}
	inner, depth := Key(path), 0
	for _, rule := range rules {
		for _, folder := range []string{Key(rule.Folder), Key(rule.RealPath())} {
			if keyWithin(inner, folder) && len(folder) > depth {
				deepest, depth = rule, len(folder)
			}
		}
	}
	return deepest
}

// ofOtherWorktrees returns the rules that were made for the same folder in another checkout.
func (rules Rules) ofOtherWorktrees(main string) Rules {
	return slices.DeleteFunc(slices.Clone(rules), func(rule *Rule) bool { return !Within(main, rule.Main) })
}
