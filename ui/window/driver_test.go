package window

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/test"
	"github.com/zalando/go-keyring"

	"patchbay/app"
	"patchbay/app/editor"
	"patchbay/app/keychain"
	"patchbay/app/service"
	"patchbay/app/settings"
	"patchbay/proxy/catalog"
	"patchbay/proxy/proxytest"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
)

const (
	testKey = "sk-scripted-0123456789abcdef"
	// patience bounds every wait. It is long because it only matters on failure.
	patience = 60 * time.Second
)

func TestMain(m *testing.M) {
	keyring.MockInit()
	m.Run()
}

// breakKeychain makes every use of the keychain fail until the test ends. Call it before newUser.
func breakKeychain(t *testing.T, failure error) {
	// Calls take turns, so a probe outwaits those that a closed window has abandoned.
	drain := func() { _ = keychain.Probe(context.Background()) }
	drain()
	keyring.MockInitWithError(failure)
	t.Cleanup(func() {
		drain()
		keyring.MockInit()
	})
}

// user drives a window on a scratch installation. The test's goroutine is the UI thread.
type user struct {
	testing.TB
	*window
	install *app.App
	queue   chan func()
	closed  bool
}

func newUser(t testing.TB) *user {
	dir := t.TempDir()
	for name, value := range map[string]string{
		"HOME": dir, "USERPROFILE": dir, "XDG_CONFIG_HOME": filepath.Join(dir, ".config"), "CODEX_HOME": filepath.Join(dir, ".codex"),
		"DBUS_SESSION_BUS_ADDRESS": "unix:path=" + filepath.Join(dir, "no-bus"),
	} {
		t.Setenv(name, value)
	}
	if os.Getenv(screenshotsVariable) == "" {
		t.Setenv("PATH", dir) // The checkup must not find a real Codex.
	}
	u := &user{TB: t, install: app.New(settings.Home(filepath.Join(dir, ".config", "patchbay"))), queue: make(chan func(), 1024)}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	u.check(err)
	u.check(listener.Close())
	u.must(u.install.Editor.Set(t.Context(), "listen", listener.Addr().String()))
	u.must(u.install.Editor.Set(t.Context(), "language", "en"))
	return u
}

func (u *user) check(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *user) must(_ editor.Notes, err error) {
	u.Helper()
	u.check(err)
}

// launch opens the window. It looks for local servers at the given addresses only.
func (u *user) launch(nearby ...catalog.LocalServer) *user {
	ctx, cancel := context.WithCancel(context.Background())
	u.window = newWindow(ctx, u.install, test.NewTempApp(u.TB), func(f func()) {
		select {
		case u.queue <- f:
		case <-ctx.Done():
		}
	}, nearby)
	u.native.SetOnClosed(func() { u.closed = true })
	u.Cleanup(func() {
		cancel()
		u.work.running.Wait()
	})
	u.until("the first status", func() bool { return u.data.heard })
	return u
}

// addGateway starts a scripted gateway and adds it as the command line would.
func (u *user) addGateway(name string, g *proxytest.Gateway) *proxytest.Gateway {
	return u.addPreset(name, "", g)
}

func (u *user) addPreset(name, preset string, g *proxytest.Gateway) *proxytest.Gateway {
	u.Helper()
	g.Key = testKey
	proxytest.Start(u.TB, g)
	u.must(u.install.Editor.AddGateway(u.Context(), settings.Gateway{Name: name, Preset: preset, URL: g.URL, Protocol: "chat"}, editor.Secrets{Key: testKey}))
	return g
}

func (u *user) startService() {
	running, err := service.Start(u.install.Store, false)
	u.check(err)
	u.Cleanup(func() { running.Stop(context.Background()) })
}

// send makes a request through the proxy, as Codex would, and reads the whole answer.
func (u *user) send(model string) {
	token, _ := u.install.Home.Token()
	body := fmt.Sprintf(`{"model":%q,"input":"hello","stream":true}`, model)
	request, _ := http.NewRequestWithContext(u.Context(), http.MethodPost, "http://"+u.stored().Listen+"/v1/responses", strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Thread-Id", fmt.Sprint("pinned-", model != catalog.ActiveSlug))
	request.Header.Set("Content-Type", "application/json")
	if response, err := http.DefaultClient.Do(request); err == nil {
		_, _ = io.Copy(io.Discard, response.Body)
		response.Body.Close()
	}
}

func (u *user) stored() *settings.Settings { return u.install.Store.State().Settings }

// until runs the UI thread until ready returns true.
func (u *user) until(what string, ready func() bool) {
	u.Helper()
	for deadline := time.After(patience); !ready(); {
		select {
		case f := <-u.queue:
			f()
		case <-time.After(20 * time.Millisecond):
		case <-deadline:
			u.Fatalf("timed out waiting for %s; the window says:\n%s", what, u.text())
		}
	}
}

// idle waits for saves and jobs to end.
func (u *user) idle() {
	u.Helper()
	u.until("work to end", func() bool { return !u.work.saving && len(u.work.jobs) == 0 && len(u.queue) == 0 })
}

// holdSaves makes saves wait, as a slow disk or keychain would, until release is called.
func (u *user) holdSaves() (release func()) {
	held, release := context.WithCancel(u.Context())
	u.work.save(plain(func() error { <-held.Done(); return nil }), func(error) {})
	return release
}

// walk visits what is visible under o, with each object's position in the window.
func walk(o kit.Object, at fyne.Position, visit func(kit.Object, fyne.Position)) {
	if !o.Visible() {
		return
	}
	at = at.Add(o.Position())
	visit(o, at)
	var children []kit.Object
	switch o := o.(type) {
	case *fyne.Container:
		children = o.Objects
	case fyne.Widget:
		children = test.WidgetRenderer(o).Objects()
	}
	for _, child := range children {
		walk(child, at, visit)
	}
}

// front is the dialog or menu on top, or else the page.
func (u *user) front() kit.Object {
	if top := u.native.Canvas().Overlays().Top(); top != nil {
		return top
	}
	return u.native.Canvas().Content()
}

func (u *user) text() string {
	var all []string
	walk(u.front(), fyne.Position{}, func(o kit.Object, _ fyne.Position) {
		switch o := o.(type) {
		case *kit.Text:
			all = append(all, o.Text)
		case *kit.Button:
			all = append(all, o.Text)
		case *kit.Link:
			all = append(all, o.Text)
		case *kit.Select:
			all = append(all, o.Selected)
		case *kit.Entry:
			all = append(all, o.Text, o.PlaceHolder)
		}
	})
	return strings.Join(slices.DeleteFunc(all, func(s string) bool { return s == "" }), " | ")
}

func (u *user) sees(texts ...string) {
	u.Helper()
	for _, text := range texts {
		u.until(fmt.Sprintf("%q to show", text), func() bool { return strings.Contains(u.text(), i18n.Lookup(text)) })
	}
}

func (u *user) seesNo(text string) {
	u.Helper()
	u.until(fmt.Sprintf("%q to go", text), func() bool { return !strings.Contains(u.text(), i18n.Lookup(text)) })
}

func nameOf(o kit.Object) string {
	switch o := o.(type) {
	case *kit.Button:
		return o.Name
	case *kit.Link:
		return o.Text
	case *kit.Check:
		return o.Name
	case *kit.Select:
		return o.Name
	case *kit.Entry:
		return o.Name
	}
	return ""
}

// find waits for the first control with that name, in the language in use.
func (u *user) find(name string) (found kit.Object) {
	u.Helper()
	name = i18n.Lookup(name)
	u.until(fmt.Sprintf("a control named %q", name), func() bool {
		walk(u.front(), fyne.Position{}, func(o kit.Object, _ fyne.Position) {
			if found == nil && nameOf(o) == name {
				found = o
			}
		})
		return found != nil
	})
	return found
}

// click scrolls to a control and taps the canvas there, so one that is covered or clipped fails.
func (u *user) click(names ...string) {
	u.Helper()
	for _, name := range names {
		u.clickOn(u.find(name))
	}
}

func (u *user) clickOn(target kit.Object) {
	kit.Reveal(u.native.Canvas(), target)
	at := u.toolkit.Driver().AbsolutePositionForObject(target)
	test.TapCanvas(u.native.Canvas(), at.AddXY(target.Size().Width/2, target.Size().Height/2))
}

// clickText clicks the words in a table's row or in a menu.
func (u *user) clickText(text string) {
	u.Helper()
	u.clickOn(u.findText(text))
}

func (u *user) findText(text string) kit.Object {
	u.Helper()
	text = i18n.Lookup(text)
	var found kit.Object
	u.until(fmt.Sprintf("the words %q", text), func() bool {
		walk(u.front(), fyne.Position{}, func(o kit.Object, _ fyne.Position) {
			if words, ok := o.(*kit.Text); ok && found == nil && words.Text == text {
				found = o
			}
			if words, ok := o.(*canvas.Text); ok && found == nil && words.Text == text {
				found = o
			}
		})
		return found != nil
	})
	return found
}

func (u *user) choose(selectName, label string) {
	u.Helper()
	choices := u.find(selectName).(*kit.Select)
	index := slices.Index(choices.Options, i18n.Lookup(label))
	if index < 0 {
		u.Fatalf("%s offers %q, not %q", selectName, choices.Options, label)
	}
	u.clickOn(choices)
	for range index + 1 {
		u.press(fyne.KeyDown)
	}
	u.press(fyne.KeyReturn)
}

// fill replaces a box's text, and leaves the cursor in it.
func (u *user) fill(name, text string) {
	u.Helper()
	entry := u.find(name).(*kit.Entry)
	u.native.Canvas().Focus(entry)
	entry.SetText(text)
}

// press sends a key where the desktop driver would.
func (u *user) press(key fyne.KeyName) {
	event := &fyne.KeyEvent{Name: key}
	if focused := u.native.Canvas().Focused(); focused != nil {
		focused.TypedKey(event)
		return
	}
	u.native.Canvas().OnTypedKey()(event)
}
