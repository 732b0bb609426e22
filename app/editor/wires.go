package editor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"patchbay/app/settings"
	"patchbay/proxy/catalog"
	"patchbay/proxy/gateway"
	"patchbay/proxy/profile"
)

// WireCheck says whether a gateway has the endpoint that one of its models is sent to.
type WireCheck struct {
	Model  *catalog.Model
	Choice catalog.WireChoice
	// Missing is set if the gateway lacks the chosen wire. Cause then says what it has instead.
	Missing bool
	Cause   string
	// Better is the protocol that FixWire would set, or empty if none would help.
	Better profile.Wire
}

// CheckWire asks which endpoints a gateway has, at no cost, and remembers the
// answer for auto. The target is GATEWAY/MODEL, or GATEWAY for its chosen model.
func (e *Editor) CheckWire(ctx context.Context, target string) (WireCheck, error) {
	slug, err := e.TestedModel(ctx, target)
	if err != nil {
		return WireCheck{}, err
	}
	name, _, _ := strings.Cut(slug, "/")
	upstream := e.store.State().Gateways[name]
	if upstream == nil {
		return WireCheck{}, fmt.Errorf("no gateway is named %q", name)
	}
	probed := catalog.ProbeWires(ctx, upstream)
	if len(probed.Served) > 0 {
		// If this is not saved, the next request finds the same out.
		_ = e.store.SaveMissingWires(name, probed.Missing)
	}
	state := e.store.State()
	m, _, err := state.Catalog.Resolve(slug)
	if err != nil {
		return WireCheck{}, err
	}
	return judgeWire(m, state.WireOf(m), upstream, probed), nil
}

func judgeWire(m *catalog.Model, choice catalog.WireChoice, g *gateway.Gateway, probed catalog.Probed) WireCheck {
	check := WireCheck{Model: m, Choice: choice}
	if slices.ContainsFunc(choice.All(), func(wire profile.Wire) bool { return !slices.Contains(probed.Missing, wire) }) {
		return check
	}
	check.Missing, check.Cause = true, probed.Explain(choice.Wire)
	switch {
	case len(probed.Served) == 0:
	case g.Preset == nil || slices.Contains(g.Preset.Wires, probed.Served[0]):
		check.Better = profile.Auto
	default:
		check.Better = probed.Served[0]
	}
	return check
}

// FixWire sets the better protocol in the place where the missing one was set.
// That is safe, because requests still go to the same server with the same key.
func (e *Editor) FixWire(check WireCheck) error {
	return e.update(func(s *settings.Settings) error {
		g, err := s.Gateway(check.Model.Gateway)
		if err != nil {
			return err
		}
		if check.Model.Wire == "" {
			g.Protocol = string(check.Better)
		} else {
			g.Edits(check.Model.ID)["protocol"] = string(check.Better)
		}
		return nil
	})
}

// AddProbedGateway is AddGateway that keeps what Probe found out about the gateway's wires. The listing may be nil.
func (e *Editor) AddProbedGateway(ctx context.Context, g settings.Gateway, secrets Secrets, probed *catalog.Listing) (Notes, error) {
	notes, err := e.AddGateway(ctx, g, secrets)
	if err == nil && probed != nil && len(probed.Lacks) > 0 {
		// If this is not saved, the first request finds the same out.
		_ = e.store.SaveMissingWires(g.Name, probed.Lacks)
	}
	return notes, err
}

// checkDraftWire reports a gateway that is not saved yet and lacks the endpoint that its first model needs.
// It notes the missing wires in the listing.
func checkDraftWire(ctx context.Context, g *gateway.Gateway, listing *catalog.Listing) error {
	recognised := *g
	recognised.Preset = cmp.Or(g.Preset, listing.ServerPreset())
	m := catalog.Build(catalog.Input{Sources: []catalog.Source{{Gateway: &recognised, Listing: listing}}, Active: g.Name}).Active()
	if m == nil {
		return nil
	}
	probed := catalog.ProbeWires(ctx, &recognised)
	check := judgeWire(m, m.ChooseWire(nil), &recognised, probed)
	if len(probed.Served) > 0 {
		listing.Lacks = probed.Missing
	}
	switch {
	case !check.Missing:
		return nil
	case check.Better == "":
		return fmt.Errorf("gateway %s lists models, but %s; check the URL", g.Name, check.Cause)
	}
	return &settings.FieldError{Field: "protocol", Err: fmt.Errorf("the gateway answers, but %s; choose %s", check.Cause, check.Better)}
}
