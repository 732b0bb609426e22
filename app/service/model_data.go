package service

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"patchbay/app/editor"
	"patchbay/app/settings"
	"patchbay/app/store"
)

const (
	modelDataLifetime = 24 * time.Hour
	// modelDataRetryAfter keeps a computer that is offline from trying at every request.
	modelDataRetryAfter = time.Hour
)

// modelDataUpdater fetches public model data once a day, if the user has asked
// for that. Only the goroutine in Service.run calls it.
type modelDataUpdater struct {
	store   *store.Store
	log     *slog.Logger
	tried   time.Time
	running sync.WaitGroup
}

func (u *modelDataUpdater) startIfDue(ctx context.Context, s *settings.Settings) {
	if !s.ModelData.Daily() || time.Since(u.tried) < modelDataRetryAfter || time.Since(u.store.ModelDataFetchedAt()) < modelDataLifetime {
		return
	}
	u.tried = time.Now()
	u.running.Go(func() {
		if _, err := editor.New(u.store).UpdateModelData(ctx); err != nil && ctx.Err() == nil {
			u.log.Warn("the model data was not updated", "error", err)
		}
	})
}

func (u *modelDataUpdater) wait() { u.running.Wait() }
