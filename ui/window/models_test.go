package window

import (
	"fmt"
	"slices"
	"testing"

	"fyne.io/fyne/v2"

	"patchbay/proxy/catalog"
	"patchbay/proxy/proxytest"
)

func manyModels(n int) *proxytest.Gateway {
	g := &proxytest.Gateway{}
	for i := range n {
		g.Models = append(g.Models, proxytest.Model{ID: fmt.Sprintf("vendor%d/model-%04d", i%40, i), Window: 131072})
	}
	return g
}

func (u *user) model(slug string) *catalog.Model {
	u.Helper()
	u.idle()
	m, err := u.install.Store.State().Model(slug)
	u.check(err)
	return m
}

func TestModelsAreFoundShownAndUsed(t *testing.T) {
	u := newUser(t)
	u.addGateway("big", manyModels(2000))
	u.launch().click("Models")
	u.sees("2,000 models")
	u.fill("Search", "no such thing")
	u.sees("Nothing matches")
	u.fill("Search", "1234 VENDOR")
	u.sees("1 model ", "128k")
	const slug = "big/vendor34/model-1234"
	was := u.model(slug).Visible()
	u.click("Show in Codex")
	if u.model(slug).Visible() == was {
		t.Error("the switch did nothing")
	}
	u.clickText("vendor34/model-1234")
	u.click("Use this model")
	if u.model("patchbay").Slug != slug {
		t.Error("the model is not active")
	}
	u.press(fyne.KeyEscape)
	u.sees("1234 VENDOR", "Active")
}

func TestModelFieldsShowTheirOriginAndReset(t *testing.T) {
	u := newUser(t)
	u.addGateway("one", &proxytest.Gateway{})
	u.addGateway("spare", &proxytest.Gateway{})
	u.launch().click("Edit")
	u.sees("Context window | Not detected")
	u.fill("Context window", "lots")
	u.click("Gateways") // Leaving saves, and the page stays if that fails.
	u.sees("Discard your changes?")
	u.click("Cancel")
	u.sees(`"lots" is not`)
	u.fill("Context window", "200k")
	u.press(fyne.KeyReturn)
	u.sees("Context window | Yours", "200000")

	u.click("Add a fallback")
	u.press(fyne.KeyReturn)
	u.click("Advanced", "Skills instructions")
	u.choose("Sub-agents", "v2")
	u.click("Edit…")
	u.fill("System prompt", "Be brief.")
	u.press(fyne.KeyEscape)
	u.click("Cancel", "Save")
	u.idle()
	u.click("Quirks", "No images")
	m := u.model("one/coder")
	if m.ContextWindow != 200_000 || !slices.Equal(m.Fallback, []string{"spare/coder"}) || m.IncludeSkills ||
		m.MultiAgentVersion != "v2" || m.BaseInstructions != "Be brief." || m.Flags["no_images"] != "true" {
		t.Errorf("the edits are %v", u.stored().Find("one").Models)
	}

	u.click("Reset Context window")
	u.sees("Context window | Not detected")
	if u.model("one/coder").MultiAgentVersion != "v2" {
		t.Error("resetting one field reset another")
	}
	u.must(u.install.Editor.SetModel(t.Context(), "one/coder", map[string]string{"display_name": "From the CLI"}))
	u.sees("From the CLI | one/coder")
	u.click("More")
	u.clickText("Reset every field…")
	u.click("Reset")
	if u.model("one/coder").Edited {
		t.Error("edits are left")
	}
}

func TestAModelIsAddedAndRemovedByHand(t *testing.T) {
	u := newUser(t)
	u.addGateway("one", &proxytest.Gateway{})
	u.launch().click("Models", "Add model")
	u.fill("Model id", " secret/preview ")
	u.press(fyne.KeyReturn)
	u.sees("one/secret/preview")
	u.click("More")
	u.clickText("Remove…")
	u.click("Remove", "Refresh")
	u.sees("The list is up to date", "1 model ")
}

// The software renderer's painting is left out: the desktop paints on the GPU.
func BenchmarkModelsPage(b *testing.B) {
	u := newUser(b)
	u.addGateway("big", manyModels(2000))
	u.launch().idle()
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			u.show(u.models())
		}
	})
	b.Run("keystroke", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			u.fill("Search", fmt.Sprint("model-", i%20))
		}
	})
	b.Run("page down", func(b *testing.B) {
		u.fill("Search", "")
		for i := 0; b.Loop(); i++ {
			u.press([]fyne.KeyName{fyne.KeyPageDown, fyne.KeyPageUp}[i/240%2])
		}
	})
	b.Run("show or hide", func(b *testing.B) {
		u.fill("Search", "1234")
		visible := func() bool {
			m, _ := u.data.state.Model("big/vendor34/model-1234")
			return m.Visible()
		}
		for b.Loop() {
			before := visible()
			u.click("Show in Codex")
			u.idle()
			if visible() == before {
				b.Fatal("the switch did nothing")
			}
		}
	})
}
