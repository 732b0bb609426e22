package codexconfig

import (
	"errors"
	"fmt"

	"patchbay/app/codexconfig/internal/splice"
)

// What Patchbay sets aside stays in the file, as comments with these marks.
const (
	catalogMarker  = "# off while Patchbay is on: "
	providerMarker = "# replaced by Patchbay: "
)

// A patch is one edit of config.toml, checked before its text is given out.
type patch struct {
	*splice.Document
	path   string
	source string
	before splice.Table
	wanted []setting
}

func newPatch(path, text string) (*patch, error) {
	document := splice.New(text)
	before, err := document.Decode()
	if err != nil {
		return nil, fmt.Errorf("%s is not valid TOML and was left alone: %w", path, err)
	}
	return &patch{Document: document, path: path, source: text, before: before}, nil
}

func (p *patch) set(settings ...setting) {
	for _, s := range settings {
		if !s.holdsIn(p.before) {
			p.Set(s.key, splice.Format(s.value))
			s.isDefault = false
			p.wanted = append(p.wanted, s)
		}
	}
}

// result returns the new text, once parsing has shown that it holds the wanted
// values and differs in nothing that is not ours.
func (p *patch) result() (content, error) {
	if p.String() == p.source {
		return content{text: p.source, exists: true}, nil
	}
	after, err := p.Decode()
	if err == nil && (!allHold(after, p.wanted) || !p.before.EqualExcept(after, modelKey, effortKey, providerKey, catalogKey, tableKey)) {
		err = errors.New("other settings would change")
	}
	if err != nil {
		return content{}, fmt.Errorf("%s was left alone, because its model, model_provider or model_providers has a form that Codex does not expect: after the edit, %w", p.path, err)
	}
	return content{text: p.String(), exists: true}, nil
}

// connect points the file at Patchbay, and notes in was the user's values that
// it replaces. Our own values never count as those.
func (p *patch) connect(c Config, was *original) error {
	// Beside a table that the user wrote, values that look like ours are theirs too.
	theirs := hasForeignTable(p.before) && was.Model == "" && was.Provider == ""
	if theirs || !hasOurModel(p.before) {
		was.Model, was.Effort = p.Raw(modelKey), new(p.Raw(effortKey))
	}
	if theirs || !isActive(p.before) {
		was.Provider = p.Raw(providerKey)
	}
	p.set(selection()...)
	// A static catalog would stop Codex from asking for our models.
	if err := p.setAside(catalogKey, catalogMarker); err != nil {
		return err
	}
	if hasForeignTable(p.before) {
		if err := p.setAside(tableKey, providerMarker); err != nil {
			return err
		}
	}
	p.set(c.keepingLink(p.before).provider()...)
	p.set(c.planTools()...)
	return nil
}

func (p *patch) setAside(key splice.Key, marker string) error {
	if p.before.Get(key) == nil {
		return nil
	}
	if err := p.CommentOut(key, marker); err != nil {
		return fmt.Errorf("%s was left alone: %w", p.path, err)
	}
	p.before = p.before.Without(key)
	return nil
}

// disconnect undoes connect for each key that still holds our value.
func (p *patch) disconnect(was original, purge bool) {
	if purge && shimArgs(p.before) != nil {
		p.Remove(tableKey)
		p.uncommentSetAside(providerMarker)
	}
	p.uncommentSetAside(catalogMarker)
	if isActive(p.before) {
		p.putBack(providerKey, was.Provider)
	}
	if hasOurModel(p.before) {
		p.putBack(modelKey, was.Model)
		p.putBackEffort(was.Effort)
	}
}

// putBackEffort undoes an effort that was chosen for a model of Patchbay's, as
// /model does whenever a model is picked.
func (p *patch) putBackEffort(was *string) {
	switch {
	case was != nil && *was != p.Raw(effortKey):
		p.putBack(effortKey, *was)
	case was == nil && p.before.Text(effortKey) == "none":
		// The earlier value is unknown, but this one would turn thinking off for the earlier model.
		p.Remove(effortKey)
	}
}

func (p *patch) putBack(key splice.Key, raw string) {
	if raw == "" {
		p.Remove(key)
		return
	}
	p.Set(key, raw)
}

// uncommentSetAside uncomments what was set aside, unless a later edit took its place.
func (p *patch) uncommentSetAside(marker string) {
	kept := *p.Document
	p.Uncomment(marker)
	if *p.Document == kept {
		return
	}
	if _, err := p.result(); err != nil {
		*p.Document = kept
	}
}
