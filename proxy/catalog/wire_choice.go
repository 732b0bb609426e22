package catalog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"patchbay/proxy/profile"
)

// WireChoice is the wire that a model is reached over, and why.
type WireChoice struct {
	Wire   profile.Wire
	Reason string
	// Others are tried in order if the gateway turns out to lack Wire. There are none unless the protocol is auto.
	Others []profile.Wire
	// Guessed is set while nothing shows that the gateway serves this model over Wire.
	Guessed bool
}

// All returns Wire and then Others, in a new slice.
func (c WireChoice) All() []profile.Wire { return slices.Concat([]profile.Wire{c.Wire}, c.Others) }

// String names the wire with its reason, as part of a sentence.
func (c WireChoice) String() string { return string(c.Wire) + ", because " + c.Reason }

// The reasons for a choice of wire.
const (
	setForModel    = "it is set for this model"
	setForGateway  = "it is set for this gateway"
	bestOfPreset   = "it is the best that this gateway has for the model"
	bestOfServer   = "it is the most complete one on this kind of server"
	bestOfListed   = "it is the best of those that the gateway lists for the model"
	listedMessages = "the gateway lists its models in Anthropic's way"
	claudesOwnAPI  = "it keeps Claude's thinking and prompt cache"
	modelsOwnAPI   = "it is the model's own API"
	widestSupport  = "gateways translate it with the least loss"
	bestOfServed   = "it is the best that the gateway was found to serve"
)

var (
	claudeModels    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`claude`) })
	responsesModels = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(gpt-([4-9]|daybreak)|o[134](-|$)|codex-|grok-)`)
	})
)

// wiresByLoss orders the wires for a model, starting with the one that loses least of what it can do.
func wiresByLoss(id string) (wires []profile.Wire, reason string) {
	switch bareID := profile.BareID(id); {
	case claudeModels().MatchString(bareID):
		return []profile.Wire{profile.Anthropic, profile.Chat, profile.Responses}, claudesOwnAPI
	case isGemini(id):
		// Few relays have Gemini's own API, and many answer its path with an error that hides their lack of it.
		return []profile.Wire{profile.Chat, profile.Anthropic, profile.Responses, profile.Gemini}, widestSupport
	case responsesModels().MatchString(bareID):
		return []profile.Wire{profile.Responses, profile.Chat, profile.Anthropic}, modelsOwnAPI
	}
	return []profile.Wire{profile.Chat, profile.Anthropic, profile.Responses}, widestSupport
}

func isGemini(id string) bool { return strings.HasPrefix(profile.BareID(id), "gemini") }

// ChooseWire returns the model's wire, given what has been learned about the model.
func (m *Model) ChooseWire(lessons []profile.Lesson) WireChoice {
	g := m.source.Gateway
	set := cmp.Or(m.Wire, g.Wire)
	switch {
	case set == "" && g.Preset != nil && !g.Preset.Local:
		return WireChoice{Wire: g.Preset.WireFor(m.FamilyID()), Reason: bestOfPreset}
	case set == "", set == profile.Auto:
	case m.Wire != "":
		return WireChoice{Wire: set, Reason: setForModel}
	default:
		return WireChoice{Wire: set, Reason: setForGateway}
	}
	choice := m.automaticWire()
	for _, lesson := range lessons {
		if lesson.Flag == profile.WireFlag && (lesson.Model == "" || lesson.Model == m.ID) {
			choice = choice.preferring([]profile.Wire{profile.Wire(lesson.Value)}, bestOfServed)
			choice.Guessed = false
		}
	}
	return choice
}

func (m *Model) automaticWire() WireChoice {
	wires, reason := wiresByLoss(m.FamilyID())
	choice := WireChoice{Wire: wires[0], Others: wires[1:], Reason: reason, Guessed: true}
	preset, listing := m.source.Gateway.Preset, cmp.Or(m.source.Listing, &Listing{})
	switch {
	case preset != nil:
		choice = WireChoice{Wire: preset.WireFor(m.FamilyID()), Reason: bestOfPreset}
		if slices.Contains(m.listedWires, preset.NewWire) {
			choice.Wire = preset.NewWire
		}
		choice.Others = slices.DeleteFunc(slices.Clone(preset.Wires), func(wire profile.Wire) bool { return wire == choice.Wire })
		if preset.Local {
			choice.Reason = bestOfServer
		}
	case slices.Contains(m.listedWires, profile.Gemini) && (isGemini(m.FamilyID()) || len(m.listedWires) == 1):
		others := slices.DeleteFunc(wires, func(wire profile.Wire) bool { return wire == profile.Gemini })
		choice = WireChoice{Wire: profile.Gemini, Others: others, Reason: modelsOwnAPI}
	case len(m.listedWires) > 0:
		choice = choice.preferring(m.listedWires, bestOfListed)
		choice.Guessed = false
	case listing.MessagesList:
		choice = choice.preferring([]profile.Wire{profile.Anthropic}, listedMessages)
	}
	served := slices.DeleteFunc(choice.All(), func(wire profile.Wire) bool { return slices.Contains(listing.Lacks, wire) })
	return choice.preferring(served, bestOfServed)
}

// preferring moves the wires that are known to be served to the front. The rest
// stay behind them, because what is known may be out of date.
func (c WireChoice) preferring(served []profile.Wire, reason string) WireChoice {
	var front, back []profile.Wire
	for _, wire := range c.All() {
		if slices.Contains(served, wire) {
			front = append(front, wire)
		} else {
			back = append(back, wire)
		}
	}
	if len(front) == 0 {
		return c
	}
	if front[0] == c.Wire {
		reason = c.Reason
	}
	return WireChoice{Wire: front[0], Others: slices.Concat(front[1:], back), Reason: reason, Guessed: c.Guessed}
}

// listedWires reads the endpoints that new-api and similar relays name for each model.
func (e entry) listedWires() (wires []profile.Wire) {
	if e.isGoogles() {
		return []profile.Wire{profile.Gemini}
	}
	names, _ := e.list("supported_endpoint_types", "supported_endpoints")
	for _, name := range names {
		switch name {
		case "openai", "/chat/completions", "/v1/chat/completions":
			wires = append(wires, profile.Chat)
		case "anthropic", "/messages", "/v1/messages":
			wires = append(wires, profile.Anthropic)
		case "openai-response", "/responses", "/v1/responses":
			wires = append(wires, profile.Responses)
		case "gemini":
			wires = append(wires, profile.Gemini)
		}
	}
	return wires
}
