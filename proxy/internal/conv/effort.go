package conv

import "slices"

// effortLadder lists the levels from least to most, each with its token budget.
var effortLadder = []effortLevel{
	{"none", 0}, {"minimal", 1024}, {"low", 4096}, {"medium", 10240},
	{"high", 20480}, {"xhigh", 28672}, {"max", 32768}, {"ultra", 32768},
}

type effortLevel struct {
	name   string
	budget int
}

func findEffort(name string) int {
	return slices.IndexFunc(effortLadder, func(level effortLevel) bool { return level.name == name })
}

// IsEffort reports whether a word is the name of a level.
func IsEffort(word string) bool { return findEffort(word) >= 0 }

func effortRank(effort string) int {
	if !IsEffort(effort) {
		effort = "medium"
	}
	return findEffort(effort)
}

// NearestEffort returns the level closest to wanted, the higher on a tie. It
// never turns reasoning off unasked. With no levels, wanted stands.
func NearestEffort(wanted string, levels []string) string {
	if len(levels) == 0 || wanted == "" || slices.Contains(levels, wanted) {
		return wanted
	}
	distance := func(level string) int {
		gap := effortRank(level) - effortRank(wanted)
		switch {
		case level == "none":
			return 2 * len(effortLadder)
		case gap < 0:
			return 1 - 2*gap
		}
		return 2 * gap
	}
	return slices.MinFunc(levels, func(a, b string) int { return distance(a) - distance(b) })
}

// ThinkingBudget returns the tokens that an effort is worth.
func ThinkingBudget(effort string) int { return effortLadder[effortRank(effort)].budget }

// Effort returns the client's effort as this model can take it: empty, "none" or one of its levels.
func (p *Prompt) Effort() string {
	effort := p.WantedEffort
	if effort == "none" && !p.Profile.AlwaysThinks {
		return effort
	}
	if effort == "none" && len(p.Profile.Efforts) == 0 {
		return "low"
	}
	return NearestEffort(effort, p.Profile.Efforts)
}
