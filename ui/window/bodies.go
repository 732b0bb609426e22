package window

import (
	"context"
	"strings"

	"fyne.io/fyne/v2"

	"patchbay/app/capture"
	"patchbay/proxy/record"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
	"patchbay/ui/words"
)

// bodiesPage shows what was captured of one request, to read, search and copy.
type bodiesPage struct {
	data    *snapshot
	dialogs *dialogs
	reading *job
	request record.Record
	bodies  []capture.Body
	back    func()

	viewer  *kit.Viewer
	search  *kit.Entry
	matches *kit.Text
	text    string // the body as Copy gives it
}

func (p *bodiesPage) build() page {
	p.viewer, p.matches = kit.NewViewer(), kit.Small("").Right()
	p.search = kit.NewSearch(i18n.T("Search"), func(string) { p.find() })
	p.search.Keys = func(e *fyne.KeyEvent) bool {
		if kit.IsEnter(e) {
			p.step(1)
			return true
		}
		return p.viewer.Steer(e)
	}
	// What the gateway was last sent is what a user most often looks for.
	first := p.bodies[0].Path
	for _, body := range p.bodies {
		if body.Part == capture.UpstreamRequest {
			first = body.Path
		}
	}
	part := kit.NewSelect(i18n.T("Body"), bodyOptions(p.bodies), first, p.read)
	tools := kit.Row(6, kit.Sized(200, 0, part), kit.Grow(p.search), p.matches,
		kit.IconButton(i18n.T("Previous match"), kit.Back, func() { p.step(-1) }),
		kit.IconButton(i18n.T("Next match"), kit.Forward, func() { p.step(1) }))
	head := subpageHead(p.back, kit.Title(i18n.T("Request %d", p.request.ID)), momentText(p.request.Start),
		kit.Secondary(i18n.T("Copy"), func() { p.dialogs.copy(i18n.T("Body copied"), p.text) }).With(kit.Copy),
		curlButton(p.data, p.dialogs, p.request, p.bodies))
	return page{
		section: activitySection,
		view:    fixedPage(head, kit.Column(10, tools, kit.Grow(kit.Panel(kit.Inset(10, 2, 10, 12, p.viewer))))),
		escape:  p.back,
		first:   p.search,
		update: func() {
			if p.text == "" && !p.reading.busy() {
				p.read(part.Value())
			}
		},
	}
}

// bodyOptions numbers the bodies by attempt, if there was more than one.
func bodyOptions(bodies []capture.Body) (all []kit.Option) {
	attempt := 0
	for _, body := range bodies {
		label := i18n.T("Gateway's answer")
		switch body.Part {
		case "request":
			label = i18n.T("From Codex")
		case capture.UpstreamRequest:
			label = i18n.T("Sent to the gateway")
			attempt++
		}
		if attempt > 1 {
			label = i18n.T("%s (%d)", label, attempt)
		}
		all = append(all, kit.Option{Value: body.Path, Label: label})
	}
	return all
}

func (p *bodiesPage) read(path string) {
	startJob(p.reading, "", func(context.Context) (string, error) { return capture.Body{Path: path}.Text() }, func(text string, err error) {
		if err != nil {
			text = words.Error(err)
		}
		p.text = text
		p.viewer.SetText(unescapeStrings(text))
		p.find()
	})
}

// unescapeStrings shows the prompts in indented JSON as the model read them, with real line breaks and quotes.
func unescapeStrings(text string) string {
	if !strings.HasPrefix(text, "{\n") {
		return text
	}
	var readable strings.Builder
	for line := range strings.Lines(text) {
		if strings.Contains(line, `\`) {
			indent := line[:len(line)-len(strings.TrimLeft(line, " "))] + "  "
			line = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\t`, "\t", `\r`, "", `\n`, "\n"+indent).Replace(line)
		}
		readable.WriteString(line)
	}
	return readable.String()
}

func (p *bodiesPage) find() {
	p.viewer.Find(p.search.Text)
	p.step(0)
}

func (p *bodiesPage) step(by int) {
	p.viewer.Step(by)
	switch current, total := p.viewer.Matches(); {
	case p.search.Text == "":
		p.matches.Say("")
	case total == 0:
		p.matches.Say(i18n.T("No match"))
	default:
		p.matches.Say(i18n.T("%d of %d", current, total))
	}
}

func curlButton(data *snapshot, dialogs *dialogs, r record.Record, bodies []capture.Body) kit.Object {
	return kit.Secondary(i18n.T("Copy as curl"), func() {
		command, err := capture.Curl(data.state, r, bodies)
		if err != nil {
			dialogs.showError(err)
			return
		}
		dialogs.copy(i18n.T("Copied, with a variable in place of the key"), command)
	})
}
