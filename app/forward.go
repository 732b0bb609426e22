package app

import (
	"context"

	"patchbay/app/editor"
	"patchbay/app/health"
	"patchbay/app/process"
	"patchbay/app/product"
	"patchbay/app/service"
	"patchbay/app/settings"
	"patchbay/app/store"
	"patchbay/proxy/catalog"
	"patchbay/proxy/profile"
)

// The names in this file keep the window compiling while it moves to the
// packages that they stand for. New code must not use them.

type (
	Notes       = editor.Notes
	Secrets     = editor.Secrets
	Verdict     = editor.Verdict
	State       = store.State
	Live        = health.Live
	Status      = health.Status
	Today       = health.Today
	Problem     = health.Problem
	ProblemKind = health.ProblemKind
)

const (
	Name            = product.Name
	Version         = product.Version
	ListenProblem   = health.ListenProblem
	SettingsProblem = health.SettingsProblem
	KeyProblem      = health.KeyProblem
	QuotaProblem    = health.QuotaProblem
	CodexProblem    = health.CodexProblem
)

func InferPreset(g *settings.Gateway)                          { editor.InferPreset(g) }
func (a *App) State() *State                                   { return a.Store.State() }
func (a *App) Watch(ctx context.Context, f func(*State)) error { return a.Store.Watch(ctx, f) }
func (a *App) Forget(f func(profile.Lesson) bool) (int, error) { return a.Store.Forget(f) }
func (a *App) Follow(ctx context.Context, f func(Live)) error  { return a.Client.Follow(ctx, f) }
func (a *App) UsageFolder() string                             { return a.Home.UsageFolder() }
func (a *App) CaptureFolder() string                           { return a.Home.CaptureFolder() }
func (a *App) LogFile() string                                 { return a.Home.LogFile() }
func (a *App) StartProxy(ctx context.Context) error            { return process.Start(ctx, a.Home) }
func (a *App) Quit(ctx context.Context) (bool, error)          { return process.Quit(ctx, a.Home) }
func (a *App) Start(stayUp bool) (*service.Service, error)     { return service.Start(a.Store, stayUp) }
func (a *App) AddGateway(ctx context.Context, g settings.Gateway, secrets Secrets) (Notes, error) {
	return a.Editor.AddGateway(ctx, g, secrets)
}
func (a *App) EditGateway(ctx context.Context, name string, secrets Secrets, edit func(*settings.Gateway)) (Notes, error) {
	return a.Editor.EditGateway(ctx, name, secrets, edit)
}
func (a *App) RemoveGateway(ctx context.Context, name string) (Notes, error) {
	return a.Editor.RemoveGateway(ctx, name)
}
func (a *App) MoveGateway(name string, index int) error { return a.Editor.MoveGateway(name, index) }
func (a *App) Probe(ctx context.Context, g settings.Gateway, secrets Secrets) (*catalog.Listing, error) {
	return a.Editor.Probe(ctx, g, secrets)
}
func (a *App) SetModel(ctx context.Context, slug string, typed map[string]string, reset ...string) (notes Notes, err error) {
	return a.Editor.SetModel(ctx, slug, typed, reset...)
}
func (a *App) ResetModel(slug string, fields ...string) error {
	return a.Editor.ResetModel(slug, fields...)
}
func (a *App) AddModel(slug string) error                      { return a.Editor.AddModel(slug) }
func (a *App) RemoveModel(slug string) error                   { return a.Editor.RemoveModel(slug) }
func (a *App) Discover(ctx context.Context, name string) error { return a.Editor.Discover(ctx, name) }
func (a *App) TestGateway(ctx context.Context, target string, report func(Verdict)) error {
	return a.Editor.TestGateway(ctx, target, report)
}
func (a *App) TestedModel(ctx context.Context, target string) (string, error) {
	return a.Editor.TestedModel(ctx, target)
}
func (a *App) Use(ctx context.Context, target string) (Notes, error) {
	return a.Editor.Use(ctx, target)
}
func (a *App) Set(ctx context.Context, name, value string) (Notes, error) {
	return a.Editor.Set(ctx, name, value)
}
func (a *App) SetSearchKey(ctx context.Context, key string) (Notes, error) {
	return a.Editor.SetSearchKey(ctx, key)
}
func (a *App) SetStartAtLogin(on bool) (err error) { return a.Editor.SetStartAtLogin(on) }
