package catalog

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"patchbay/proxy/gateway"
	"patchbay/proxy/record"
)

const (
	messagesMember = "model_messages"
	templateMember = "instructions_template"
)

// OwnEntry is the part of a ChatGPT account's catalog entry that no field holds.
// Codex gets it back, so that it drives the model as it would without Patchbay.
type OwnEntry struct {
	Levels []reasoningLevel          `json:"levels,omitempty"`
	Tiers  []serviceTier             `json:"tiers,omitempty"`
	Rest   map[string]jsontext.Value `json:"rest,omitempty"`
}

// listPlan asks for the models that the account has with the user's release of Codex.
func listPlan(ctx context.Context, g *gateway.Gateway) (*Listing, *DiscoveryError) {
	version, err := g.CodexVersion(ctx)
	if err != nil && ctx.Err() != nil {
		return nil, transportError(err)
	} else if err != nil {
		return nil, &DiscoveryError{record.BadKey, err.Error()}
	}
	version, _, _ = strings.Cut(version, "-") // as Codex does for a pre-release
	body, failure := fetch(ctx, g, g.Endpoint(listWire(g), "/models?client_version="+url.QueryEscape(version)), nil)
	if failure != nil {
		return nil, failure
	}
	page, ok := parsePage(body)
	if !ok {
		return nil, &DiscoveryError{record.Outage, "its answer to /models is not a list of models"}
	}
	slices.SortStableFunc(page.entries, func(a, b entry) int { return cmp.Compare(a.planRank(), b.planRank()) })
	hasReviewer := slices.ContainsFunc(page.entries, func(e entry) bool { return e.id() == ReviewSlug })
	listing := &Listing{URL: g.URL}
	for _, e := range page.entries {
		listed := e.listed()
		inputs, _ := e.list(modalitiesField)
		listed.report(modalitiesField, strings.Join(inputs, ",")) // Other lists are read for images only.
		listed.Own = e.ownEntry()
		if hasReviewer {
			listed.Reported[reviewField] = cmp.Or(listed.Reported[reviewField], ReviewSlug)
		}
		listing.Models = append(listing.Models, listed)
	}
	return listing, nil
}

// planRank puts first the model that Codex itself would start with.
func (e entry) planRank() int {
	const afterEveryVisible = 1 << 20
	priority, _ := strconv.Atoi(e.text("priority"))
	if e.text(visibilityField) != "list" {
		priority += afterEveryVisible
	}
	return priority
}

func (e entry) ownEntry() *OwnEntry {
	own := &OwnEntry{Rest: maps.Clone(e.object)}
	own.Levels, _ = decode[[]reasoningLevel](e.object[levelsField])
	own.Tiers, _ = decode[[]serviceTier](e.object["service_tiers"])
	maps.DeleteFunc(own.Rest, isWrittenByUs)
	// An upgrade names its model without the gateway, and would lead Codex away from the plan.
	delete(own.Rest, "upgrade")
	// The prompt is held as base_instructions, unless it has blanks that only Codex can fill.
	if messages, _ := decode[object](own.Rest[messagesMember]); messages != nil && !strings.Contains(messages.text(templateMember), "{{") {
		delete(messages, templateMember)
		own.Rest[messagesMember], _ = json.Marshal(messages, json.Deterministic(true))
	}
	return own
}

var writtenMembers = sync.OnceValue(func() (names []string) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[codexEntry]()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names = append(names, name)
	}
	return names
})

func isWrittenByUs(member string, _ jsontext.Value) bool {
	return slices.Contains(writtenMembers(), member)
}

// addOwn completes an entry with the account's own words and members. The user's edits stay in force.
func (m *Model) addOwn(entry *codexEntry) {
	if m.own == nil {
		return
	}
	if m.origin(levelsField) == FromGateway {
		entry.Levels = m.own.Levels
	}
	if m.origin("service_tiers") == FromGateway {
		entry.Tiers = m.own.Tiers
	}
	if m.origin(compactField) == FromFamily {
		entry.AutoCompactTokenLimit = 0 // The account's window leaves room for the output already.
	}
	// The stored entry may be from a release that wrote fewer members.
	entry.Rest = maps.Clone(m.own.Rest)
	maps.DeleteFunc(entry.Rest, isWrittenByUs)
	if m.origin(promptField) == FromUser && object(entry.Rest).text(messagesMember+"."+templateMember) != "" {
		delete(entry.Rest, messagesMember)
	}
}

// OnPlan reports whether the model is served by the user's ChatGPT plan.
func (m *Model) OnPlan() bool { return m.source != nil && m.source.Gateway.Preset.IsPlan() }
