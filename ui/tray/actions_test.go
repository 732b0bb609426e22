package tray

import (
	"context"
	"testing"

	"patchbay/app"
	"patchbay/app/editor"
	"patchbay/app/settings"
	"patchbay/proxy/proxytest"
)

func TestClicksDoNotWaitForTheSettingsAndKeepTheirOrder(t *testing.T) {
	t.Setenv("CODEX_HOME", t.TempDir())
	install := app.New(settings.Home(t.TempDir()))
	names := []string{"one", "two", "three"}
	for _, name := range names {
		g := settings.Gateway{Name: name, URL: proxytest.Start(t, &proxytest.Gateway{}).URL}
		if _, err := install.Editor.AddGateway(t.Context(), g, editor.Secrets{}); err != nil {
			t.Fatal(err)
		}
	}
	menu := &tray{ctx: context.Background(), app: install}
	err := install.Home.Update(func(*settings.Settings) error {
		for _, name := range names {
			menu.use(name)
		}
		return nil
	})
	<-menu.acting
	if active := install.Store.State().Settings.Active; err != nil || active != "three" {
		t.Errorf("active %q, error %v", active, err)
	}
}
