// Package window is Patchbay's settings window. It runs in a process of its
// own, and changes things only through the operations of package app.
package window

import (
	"context"
	"errors"

	"fyne.io/fyne/v2"
	fyneapp "fyne.io/fyne/v2/app"

	"patchbay/app"
	"patchbay/app/process"
	"patchbay/app/product"
	"patchbay/assets"
	"patchbay/proxy/catalog"
)

// appID is also in FyneApp.toml and the packages.
const appID = "dev.patchbay.Patchbay"

// Run shows the window until it is closed or ctx ends. If it is open already,
// Run raises it and returns. It must be called on the main goroutine.
func Run(ctx context.Context, a *app.App) error {
	request := process.FirstWindowRequest()
	claim, err := process.ClaimWindow(a.Home)
	if errors.Is(err, process.ErrWindowOpen) {
		return process.AskWindow(a.Home, request)
	} else if err != nil {
		return err
	}
	defer claim.Release()
	fyneapp.SetMetadata(fyne.AppMetadata{
		ID: appID, Name: product.Name, Version: product.Version, Migrations: map[string]bool{"fyneDo": true},
		Icon: fyne.NewStaticResource("icon.png", assets.Icon),
	})
	toolkit := fyneapp.NewWithID(appID)
	watching, stop := context.WithCancel(ctx)
	w := newWindow(watching, a, toolkit, fyne.Do, catalog.LocalAddresses())
	w.openRequestedPage(request)
	go claim.Serve(func(request process.WindowRequest) { w.work.thread.run(func() { w.serve(request) }) })
	// Fyne quits on the same signals, and only the driver's Quit is safe to repeat.
	release := context.AfterFunc(ctx, func() { fyne.Do(toolkit.Driver().Quit) })
	w.native.SetOnClosed(stop)
	w.native.SetMaster()
	w.native.CenterOnScreen()
	w.native.ShowAndRun()
	release()
	stop()
	w.work.running.Wait()
	return nil
}

func (w *window) serve(request process.WindowRequest) {
	if request == process.CloseWindow {
		w.close()
	}
	w.openRequestedPage(request)
	if request != process.CloseWindow || w.hasUnsaved() {
		w.native.RequestFocus()
	}
}

func (w *window) openRequestedPage(request process.WindowRequest) {
	switch request {
	case process.ShowModels:
		w.open(w.models())
	case process.ShowActivity:
		w.open(w.activity())
	case process.ShowProjects:
		w.open(w.projects())
	case process.ShowProblem:
		w.leave(func() {
			w.show(w.home())
			w.nextStepWanted = true
			w.update()
		})
	}
}
