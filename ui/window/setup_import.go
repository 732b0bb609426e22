package window

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"patchbay/app/editor"
	"patchbay/app/transfer"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
	"patchbay/ui/words"
)

// importPage offers the gateways that the user has elsewhere. On the first run
// it comes before the presets, if there is anything to find.
type importPage struct {
	flow    *setupFlow
	editor  *editor.Editor
	work    *worker
	dialogs *dialogs

	rows          []*offerRow
	list, failure *kit.Slot
	source        *kit.Entry
	submit        *kit.Button
	reading       *job
	saver         *saver
}

// offerRow is one gateway that can be imported, with the user's answers.
type offerRow struct {
	offers  []transfer.Offer // holds one, so that missing can point into it
	wanted  *kit.Check
	allow   *kit.Check // nil if nothing needs the user's yes
	missing []transfer.MissingSecret
	secrets []*kit.Entry // one for each of missing
}

func hasOwnOffers(ctx context.Context, e *editor.Editor) bool {
	offers, _ := e.OwnOffers(ctx) // The page shows the error, if the user opens it.
	return slices.ContainsFunc(offers, func(o transfer.Offer) bool { return o.IsNew() })
}

// build reads a link or a file's path, or with neither the user's own providers.
func (p *importPage) build(source string) page {
	p.list, p.failure = kit.NewSlot(), kit.NewSlot()
	p.submit = kit.Primary(i18n.T("Import"), p.save)
	p.submit.Disable()
	p.saver, p.reading = p.work.newSaver(p.submit), p.work.newJob(nil)
	p.source = kit.NewEntry(i18n.T("Link or file"), i18n.T("A ccswitch:// link, or the path of a file"))
	p.source.OnEdit = func(text string) {
		if isWholeLink(text) {
			p.readSource() // The link holds a key, so it does not stay on the screen.
		}
	}
	back := func() { p.flow.nav.open(p.flow.start) }
	body := kit.Column(14, p.list, p.failure,
		kit.Row(8, kit.Grow(p.source), kit.Secondary(i18n.T("Read"), p.readSource)),
		kit.Row(8, kit.Grow(p.reading.progress, p.saver.progress), kit.Secondary(i18n.T("Choose another gateway"), back), p.submit))
	view := p.flow.step(0, i18n.T("Import your gateways"), i18n.T("Their sources stay as they are."), back, kit.Scroll(p.flow.column(2, pageMargin, body)))
	started := false
	view.update = func() {
		if !started {
			started = true
			p.read(source)
		}
	}
	view.enter = func() {
		if p.source.Text != "" {
			p.readSource()
		} else {
			p.submit.Tapped(nil)
		}
	}
	return view
}

// isWholeLink tells a pasted link from the start of one that is being typed.
func isWholeLink(text string) bool { return transfer.IsLink(text) && strings.Count(text, "=") > 2 }

func (p *importPage) readSource() {
	source := p.source.Text
	p.source.Set("")
	p.read(strings.Trim(source, " \"'"))
}

func (p *importPage) read(source string) {
	startJob(p.reading, "", func(ctx context.Context) ([]transfer.Offer, error) {
		if source == "" {
			return p.editor.OwnOffers(ctx)
		}
		offers, err := transfer.ReadLinkOrFile(source)
		if err != nil {
			return nil, err
		}
		return p.editor.PlanImport(ctx, offers)
	}, p.show)
}

func (p *importPage) show(offers []transfer.Offer, err error) {
	p.rows = nil
	var drawn []kit.Object
	for _, offer := range offers {
		if offer.IsNew() {
			row := &offerRow{offers: []transfer.Offer{offer}}
			p.rows, drawn = append(p.rows, row), append(drawn, row.view())
		} else {
			drawn = append(drawn, skippedOffer(offer))
		}
	}
	if len(drawn) == 0 {
		drawn = append(drawn, kit.Note(i18n.T("No gateway was found.")))
	}
	p.list.Set(kit.List(drawn...))
	p.submit.SetEnabled(len(p.rows) > 0)
	p.showError(err)
}

func (p *importPage) showError(err error) {
	p.failure.Set(nil)
	if err != nil {
		p.failure.Set(errorBanner(words.Error(err)))
	}
}

func skippedOffer(o transfer.Offer) kit.Object {
	reason := i18n.T("Already here as %s.", o.Present)
	if o.Unusable != "" {
		reason = i18n.T("Skipped: %s.", i18n.Message(o.Unusable))
	}
	return kit.Lines(kit.Body(o.Gateway.Name).In(kit.Muted), reason)
}

func (r *offerRow) view() kit.Object {
	o := &r.offers[0]
	r.wanted = kit.NewCheck(o.Gateway.Name, func(bool) {})
	r.wanted.Mark(true)
	detail := kit.Small(joined(o.Gateway.URL, o.Gateway.Model, i18n.T("from %s", i18n.Lookup(o.Source)))).Wrap()
	view := kit.Column(8, kit.Row(12, kit.Avatar(o.Gateway.Name, 36), kit.Grow(kit.Column(1, kit.Strong(o.Gateway.Name), detail)), r.wanted))
	if !o.Allowed && !o.Local.IsZero() {
		question := i18n.T("Send %s to %s", o.Local.Words(i18n.T), hostOf(o.Gateway.URL))
		r.allow = kit.NewCheck(question, func(bool) {})
		view.Add(kit.Inset(0, 0, 0, 48, kit.Row(12, kit.Grow(kit.Body(question).Wrap()), r.allow)))
	}
	r.missing = transfer.MissingSecrets(r.offers)
	for _, secret := range r.missing {
		name := cmp.Or(secret.Header, i18n.T("API key"))
		entry := kit.NewSecret(name+" "+o.Gateway.Name, i18n.T("%s: paste it now, or give it later", name))
		r.secrets = append(r.secrets, entry)
		view.Add(kit.Inset(0, 0, 0, 48, entry))
	}
	return view
}

func (r *offerRow) answered() transfer.Offer {
	for i, secret := range r.missing {
		secret.Give(r.secrets[i].Text)
	}
	if r.allow != nil {
		r.offers[0].Allowed = r.allow.Checked
	}
	return r.offers[0]
}

func (p *importPage) save() {
	var offers []transfer.Offer
	for _, row := range p.rows {
		if row.wanted.Checked {
			offers = append(offers, row.answered())
		}
	}
	var added []string
	p.saver.run(func(ctx context.Context) (notes editor.Notes, err error) {
		added, notes, err = p.editor.Import(ctx, offers)
		return notes, err
	}, func(err error) {
		outcome := i18n.T("Added %s.", strings.Join(added, ", "))
		switch {
		case err != nil || len(added) == 0:
			p.rows = slices.DeleteFunc(p.rows, func(row *offerRow) bool { return slices.Contains(added, row.offers[0].Gateway.Name) })
			p.showError(err)
		default:
			p.flow.afterAdding(outcome)
		}
	})
}
