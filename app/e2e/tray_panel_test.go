package e2e

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/godbus/dbus/v5"

	processes "patchbay/app/process"
	"patchbay/app/settings"
)

// panel plays the desktop on a private bus: it hosts the tray icon, clicks its
// menu and receives notifications. It also stands in for an open window, so that
// no real one starts and looks for local servers.
type panel struct {
	*home
	bus *dbus.Conn

	mu            sync.Mutex
	owner         string // of the icon
	notifications []string
	windowAsked   map[processes.WindowRequest]bool
}

func (h *home) startPanel() *panel {
	h.t.Helper()
	p := &panel{home: h, bus: h.startBus(), windowAsked: map[processes.WindowRequest]bool{}}
	p.provide("org.kde.StatusNotifierWatcher", "/StatusNotifierWatcher", "RegisterStatusNotifierItem", func(sender dbus.Sender, _ string) *dbus.Error {
		p.locked(func() { p.owner = string(sender) })
		return nil
	})
	p.provide("org.freedesktop.Notifications", "/org/freedesktop/Notifications", "Notify",
		func(_ string, _ uint32, _, title, _ string, _ []string, _ map[string]dbus.Variant, _ int32) (uint32, *dbus.Error) {
			p.locked(func() { p.notifications = append(p.notifications, title) })
			return 1, nil
		})
	window, err := processes.ClaimWindow(settings.Home(h.data))
	check(h.t, err)
	h.t.Cleanup(window.Release)
	go window.Serve(func(r processes.WindowRequest) { p.locked(func() { p.windowAsked[r] = true }) })
	h.env = append(h.env, "DISPLAY=none") // the software driver never opens it
	return p
}

func (p *panel) provide(name string, path dbus.ObjectPath, method string, handler any) {
	check(p.t, p.bus.ExportMethodTable(map[string]any{method: handler}, path, name))
	_, err := p.bus.RequestName(name, dbus.NameFlagDoNotQueue)
	check(p.t, err)
}

func (p *panel) locked(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	f()
}

func (p *panel) object(path dbus.ObjectPath) dbus.BusObject {
	p.t.Helper()
	var owner string
	eventually(p.t, "the icon", func() bool {
		p.locked(func() { owner = p.owner })
		return owner != ""
	})
	return p.bus.Object(owner, path)
}

func (p *panel) icon() string {
	p.t.Helper()
	pixels, err := p.object("/StatusNotifierItem").GetProperty("org.kde.StatusNotifierItem.IconPixmap")
	check(p.t, err)
	return fmt.Sprint(pixels.Value())
}

func (p *panel) notified(title string) (times int) {
	p.locked(func() {
		for _, shown := range p.notifications {
			if shown == title {
				times++
			}
		}
	})
	return times
}

// asksWindow waits for a request that has not been waited for before.
func (p *panel) asksWindow(request processes.WindowRequest) {
	p.t.Helper()
	eventually(p.t, "the window to be asked to "+string(request), func() (asked bool) {
		p.locked(func() { asked, p.windowAsked[request] = p.windowAsked[request], false })
		return asked
	})
}

// menuLine is a visible line of the menu. One in a submenu is named "Parent > Child".
type menuLine struct {
	id      int32
	name    string
	checked bool
}

type menuNode struct {
	ID         int32
	Properties map[string]dbus.Variant
	Children   []dbus.Variant
}

func (p *panel) menu() []menuLine {
	p.t.Helper()
	var revision uint32
	var root menuNode
	check(p.t, p.object("/StatusNotifierItem/menu").Call("com.canonical.dbusmenu.GetLayout", 0, int32(0), int32(-1), []string{}).Store(&revision, &root))
	return p.linesUnder(root, "")
}

func (p *panel) linesUnder(parent menuNode, prefix string) (lines []menuLine) {
	for _, child := range parent.Children {
		var node menuNode
		check(p.t, dbus.Store([]any{child.Value()}, &node))
		if label, ok := node.Properties["label"].Value().(string); ok && node.Properties["visible"].Value() != false {
			lines = append(lines, menuLine{node.ID, prefix + label, node.Properties["toggle-state"].Value() == int32(1)})
			lines = append(lines, p.linesUnder(node, label+" > ")...)
		}
	}
	return lines
}

// line waits for a line whose name starts with prefix.
func (p *panel) line(prefix string) (found menuLine) {
	p.t.Helper()
	eventually(p.t, fmt.Sprintf("the menu line %q", prefix), func() bool {
		lines := p.menu()
		i := slices.IndexFunc(lines, func(l menuLine) bool { return strings.HasPrefix(l.name, prefix) })
		if i >= 0 {
			found = lines[i]
		}
		return i >= 0
	})
	return found
}

func (p *panel) click(prefix string) {
	p.t.Helper()
	check(p.t, p.object("/StatusNotifierItem/menu").Call("com.canonical.dbusmenu.Event", 0, p.line(prefix).id, "clicked", dbus.MakeVariant(""), uint32(0)).Err)
}

func (p *panel) showsChecked(prefix string, checked bool) {
	p.t.Helper()
	eventually(p.t, fmt.Sprintf("%q to have checked=%v", prefix, checked), func() bool { return p.line(prefix).checked == checked })
}
