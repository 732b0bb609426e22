// Package window is Patchbay's settings window. It runs in a process of its
// own, and changes things only through the operations of package app.
package window

import (
	"context"
	"errors"
	"os"

	"fyne.io/fyne/v2"
	fyneapp "fyne.io/fyne/v2/app"

	"patchbay/app"
	"patchbay/app/solo"
	"patchbay/assets"
	"patchbay/proxy/catalog"
)

// appID is also in FyneApp.toml and the packages.
const appID = "dev.patchbay.Patchbay"

// Run shows the window until it is closed or ctx ends. If it is open already,
// Run raises it and returns. It must be called on the main goroutine.
func Run(ctx context.Context, a *app.App) error {
	request := solo.Raise
	if os.Getenv(solo.RequestVariable) == string(solo.ShowModels) {
		request = solo.ShowModels
	}
	claim, err := solo.Acquire(string(a.Home))
	if errors.Is(err, solo.ErrOpen) {
		return solo.Ask(string(a.Home), request)
	} else if err != nil {
		return err
	}
	defer claim.Release()
	fyneapp.SetMetadata(fyne.AppMetadata{
		ID: appID, Name: app.Name, Version: app.Version, Migrations: map[string]bool{"fyneDo": true},
		Icon: fyne.NewStaticResource("icon.png", assets.Icon),
	})
	toolkit := fyneapp.NewWithID(appID)
	watching, stop := context.WithCancel(ctx)
	w := newWindow(watching, a, toolkit, fyne.Do, catalog.LocalAddresses())
	if request == solo.ShowModels {
		w.show(w.models())
	}
	go claim.Serve(func(request solo.Request) { w.onUI(func() { w.serve(request) }) })
	// Fyne quits on the same signals, and only the driver's Quit is safe to repeat.
	release := context.AfterFunc(ctx, func() { fyne.Do(toolkit.Driver().Quit) })
	w.native.SetOnClosed(stop)
	w.native.SetMaster()
	w.native.CenterOnScreen()
	w.native.ShowAndRun()
	release()
	stop()
	w.workers.Wait()
	return nil
}

func (w *window) serve(request solo.Request) {
	switch request {
	case solo.Close:
		w.close()
	case solo.ShowModels:
		w.open(w.models())
	}
	if request != solo.Close || w.hasUnsaved() {
		w.native.RequestFocus()
	}
}
