package window

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"fyne.io/fyne/v2"

	"patchbay/app/editor"
	"patchbay/app/settings"
	"patchbay/proxy/project"
	"patchbay/proxy/proxytest"
)

// workIn makes a folder, and a record that a thread has worked there.
func (u *user) workIn(name string) string {
	folder := filepath.Join(u.TempDir(), name)
	u.check(os.Mkdir(folder, 0o700))
	u.install.Store.Trails().Save(name, project.Trail{Places: []project.Place{{Folder: folder}}})
	return folder
}

func TestAFolderSeenLatelyBecomesAProject(t *testing.T) {
	u := newUser(t)
	u.addGateway("personal", &proxytest.Gateway{})
	u.addGateway("work", &proxytest.Gateway{})
	folder := u.workIn("shop")
	u.launch().click("Projects")
	u.sees("No projects yet", "Folders seen lately", folder)

	u.click("Add rule", "Save")
	u.sees("needs a model")
	u.click("Model")
	u.fill("Search", "work")
	u.press(fyne.KeyReturn)
	u.fill("Budget", "5/day")
	u.click("Save")
	u.sees("has no price")
	u.fill("Budget", "2m tokens per day")
	u.click("Save")
	u.sees("Only work")
	u.idle()
	u.seesNo("Folders seen lately")

	u.click("Edit", "personal", "Web search", "Save")
	u.sees("Only work, personal and web search")
	if p := u.stored().Projects[0]; p.Folder != folder || p.Model != "work/coder" || p.Budget != "2M tokens/day" || !slices.Equal(p.Allow, []string{"personal"}) {
		t.Errorf("stored %+v", p)
	}
	u.click("More for shop")
	u.clickText("Remove…")
	u.click("Remove")
	u.sees("No projects yet", "Folders seen lately")
}

func TestASpentBudgetLeadsToItsField(t *testing.T) {
	u := newUser(t)
	u.addGateway("one", &proxytest.Gateway{Script: proxytest.InOrder(proxytest.Reply{Text: "ok", Usage: &proxytest.Usage{Input: 900, Output: 100}})})
	u.must(u.install.Editor.EditGateway(t.Context(), "one", editor.Secrets{}, func(g *settings.Gateway) { g.Budget = "1k tokens/month" }))
	u.startService()
	u.launch().send("patchbay")
	u.click("Raise budget")
	u.fill("Budget", "5k tokens/month")
	u.click("Save", "Usage")
	u.sees("Gateway one", "1k of 5k tokens this month", "By project", "By role")
}

// projects is the tour's visit to the Projects page.
func (r tour) projects() {
	shop := r.workIn("shop")
	r.workIn("weekend-game")
	r.click("Projects")
	r.sees("weekend-game")
	r.stop("projects-empty")
	r.must(r.install.Editor.AddProject(r.Context(), settings.Project{Folder: shop, Model: r.gateways[0], Allow: r.gateways[2:], Budget: "2M tokens/day"}))
	r.must(r.install.Editor.Set(r.Context(), "budget", "400M tokens/month"))
	r.until("the budgets", func() bool { return len(r.data.live.Status.Budgets) == 2 })
	r.stop("projects")
	r.click("Edit")
	r.stop("project-editor")
	r.click("Cancel", "Usage")
	r.stop("usage-budgets")
	r.dialogs.reveal(r.findText("By role"))
	r.stop("usage-projects")
	// The rest of the tour sends requests that name no folder.
	r.check(r.install.Editor.RemoveProject(shop))
}
