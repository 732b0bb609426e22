package catalog

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"patchbay/proxy/profile"
)

// A gateway with up to showAllUpTo chat models shows them all; a larger one shows its best few.
const (
	showAllUpTo = 20
	bestFew     = 10
)

var (
	// sideVariant matches models that are smaller, far dearer or more limited than their family's main one.
	sideVariant = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)[-:](mini|nano|lite|flash|air|luna|terra|astra|spark|fast|highspeed|free|batch|chat|exp|distill|search|safeguard|non-reasoning|\d\d?b)\b|gpt-.*-pro\b`)
	})
	versionNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\d+)(?:-(\d\d?)(?:-|$))?`) })
)

// The tiers of a ranking, best first.
const (
	presetChoice = iota
	mainModel
	sideModel
	otherModel
	snapshot // a dated copy of a model that is also listed without the date
	withoutTools
	notForChat
)

// standing is a model's claim to a place in the picker. Lower is better.
type standing struct {
	listed Listed
	tier   int
	family int
	age    float64 // the negated version
	round  int     // how many of its family and tier come before it
}

// ranked orders models best first: the newest of each coding family, then the
// second newest of each, and so on. Unknown models keep the gateway's order.
func ranked(models []Listed, preset *profile.Preset) []Listed {
	ids := map[string]bool{}
	for _, listed := range models {
		ids[listed.ID] = true
	}
	standings := make([]standing, len(models))
	for i, listed := range models {
		standings[i] = standingOf(listed, preset)
		if alias := withoutDate(listed.ID); alias != listed.ID && ids[alias] {
			standings[i].tier = max(standings[i].tier, snapshot)
		}
	}
	slices.SortStableFunc(standings, func(a, b standing) int {
		return cmp.Or(a.tier-b.tier, a.family-b.family, cmp.Compare(a.age, b.age))
	})
	for i := 1; i < len(standings); i++ {
		if before := standings[i-1]; before.tier == standings[i].tier && before.family == standings[i].family {
			standings[i].round = before.round + 1
		}
	}
	slices.SortStableFunc(standings, func(a, b standing) int { return cmp.Or(a.tier-b.tier, a.round-b.round) })
	ordered := make([]Listed, len(models))
	for i, s := range standings {
		ordered[i] = s.listed
	}
	return ordered
}

func standingOf(listed Listed, preset *profile.Preset) standing {
	bareID := profile.BareID(listed.familyID())
	family := familyIndex(bareID)
	switch {
	case listed.NotForChat:
		return standing{listed: listed, tier: notForChat}
	case listed.Warning == noToolsWarning:
		return standing{listed: listed, tier: withoutTools}
	case preset != nil && slices.Contains(preset.Models, listed.ID):
		return standing{listed: listed, tier: presetChoice, family: slices.Index(preset.Models, listed.ID)}
	case family < 0:
		return standing{listed: listed, tier: otherModel}
	}
	s := standing{listed: listed, tier: mainModel, family: family}
	if sideVariant().MatchString(listed.familyID()) {
		s.tier = sideModel
	}
	if parts := versionNumber().FindStringSubmatch(bareID); parts != nil {
		s.age, _ = strconv.ParseFloat("-"+parts[1]+"."+parts[2], 64)
	}
	return s
}
