package service

import (
	"context"
	"fmt"
	"time"

	"patchbay/app/codexsync"
	"patchbay/app/editor"
	"patchbay/app/health"
	"patchbay/app/process"
	"patchbay/app/settings"
	"patchbay/app/store"
	"patchbay/proxy/profile"
	"patchbay/proxy/record"
)

// relistenAfter is the wait between attempts on a taken port.
const relistenAfter = 2 * time.Second

// Current returns the State that the proxy is using.
func (s *Service) Current() *store.State { return s.state.Load() }

// reload hands the proxy what the files now say. Running requests keep what they had.
func (s *Service) reload() {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	state, old := s.store.State(), s.Current()
	if old != nil && state.SettingsErr != nil {
		// Memory has the last good settings even if their copy could not be saved.
		invalid := state.SettingsErr
		state = s.store.StateOf(old.Settings)
		state.SettingsErr = invalid
	}
	if token, err := s.store.Home.Token(); err == nil {
		s.token = token
	}
	s.lessons.withUnsaved(func(unsaved []profile.Lesson) {
		s.proxy.SetConfig(s.store.ProxyConfig(state, s.token, unsaved))
	})
	s.codex.Store(new(health.ReadCodexSetup(s.store.Home)))
	s.state.Store(state)
	if state.SettingsErr != nil && (old == nil || old.SettingsErr == nil) {
		s.log.Warn("the settings are invalid", "error", state.SettingsErr)
	}
	if old != nil {
		s.forgetOutdated(old, state)
	}
	s.memory.afterHousekeeping()
	s.notifier.notify()
}

// forgetOutdated drops what held only for the old settings.
func (s *Service) forgetOutdated(old, now *store.State) {
	for _, g := range old.Settings.Gateways {
		if current := now.Settings.Find(g.Name); current == nil || store.Fingerprint(current) != store.Fingerprint(g) {
			s.board.Forget(g.Name)
		}
	}
	if old.ActiveSlug() != now.ActiveSlug() {
		s.board.ForgetFallback()
	}
	if old.Catalog.ETag() != now.Catalog.ETag() {
		_, _ = codexsync.Apply(s.store.Home, codexsync.Change{ModelList: true}) // This change cannot fail.
	}
}

// followAddress listens where the settings say, and tells other processes and
// Codex where that is.
func (s *Service) followAddress() error {
	state := s.Current()
	if state.SettingsErr != nil && len(state.Settings.Gateways) == 0 {
		return state.SettingsErr // There are no good settings to take an address from.
	}
	if s.former.address() == state.Settings.Listen {
		s.former.shutDownServer() // The user has gone back to it. The listener gets it at its next attempt at the latest.
	}
	err := s.listener.moveTo(state.Settings.Listen)
	s.report(listen, err)
	now := process.Info{Address: s.listener.address()}
	if err != nil {
		now.Problem = err.Error()
		s.relisten.Reset(relistenAfter)
	}
	before := s.published.Swap(&now)
	if before == nil || *before != now {
		s.report(publishAddress, s.claim.Publish(now))
	}
	if now.Address != "" && (before == nil || before.Address != now.Address) {
		_, syncErr := codexsync.Apply(s.store.Home, codexsync.Change{Address: now.Address})
		s.codex.Store(new(health.ReadCodexSetup(s.store.Home)))
		s.report(updateCodex, syncErr)
	}
	return err
}

// discover asks a gateway for its models, and logs a failure that is new.
func (s *Service) discover(ctx context.Context, g *settings.Gateway) record.Fault {
	defer s.memory.afterHousekeeping()
	found, err := editor.New(s.store).DiscoverGateway(ctx, g)
	if err != nil && ctx.Err() == nil && found.Error != s.Current().Discoveries[g.Name].Error {
		s.log.Warn("discovery failed", "gateway", g.Name, "error", err)
	}
	return found.Fault
}

// rediscover serves a request that is about to be refused over a gateway's last list.
func (s *Service) rediscover(ctx context.Context, gateway string) {
	if g := s.Current().Settings.Find(gateway); g != nil {
		s.discover(ctx, g)
		s.reload()
	}
}

// findModel serves a request that needs the active gateway's first model, which
// it lacked because it was down or slow when last asked.
func (s *Service) findModel(ctx context.Context) (err error) {
	if g := s.Current().Settings.ActiveGateway(); g != nil {
		if _, err = editor.New(s.store).DiscoverGateway(ctx, g); err != nil {
			err = fmt.Errorf("%w. You can name a model with `patchbay use %s`", err, g.Slug("MODEL")) // Codex shows this.
		}
	}
	s.reload()
	if s.Current().Catalog.Active() != nil {
		return nil
	}
	return err
}
