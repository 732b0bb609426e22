package app

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"patchbay/app/activity"
	"patchbay/app/instance"
	"patchbay/app/usage"
	"patchbay/proxy"
	"patchbay/proxy/profile"
)

// Service is the running proxy. One goroutine, in run, follows the files.
type Service struct {
	*App
	claim     *instance.Claim
	proxy     *proxy.Server
	log       *slog.Logger
	logFile   *logFile
	usage     *usage.Recorder
	board     activity.Board
	state     atomic.Pointer[State]
	published atomic.Pointer[instance.Info]

	changed   chan struct{}
	followers sync.Map      // of chan struct{}
	wake      chan struct{} // there are lessons to save, or lists to refresh

	mu       sync.Mutex
	problems map[duty]string
	unsaved  []profile.Lesson

	reloading sync.Mutex
	token     string

	// Owned by run.
	server   *http.Server
	relisten *time.Timer

	refresher refresher
	idle      idler

	stop         context.CancelFunc
	patience     context.Context // ends when old servers must cut their streams
	losePatience context.CancelFunc
	workers      sync.WaitGroup
	servers      sync.WaitGroup
	handlers     sync.RWMutex // held for reading by each request
}

// Start runs the proxy until Stop. It returns instance.ErrRunning if this home
// has one already. With stayUp, a taken port or unusable settings are not an
// error but a Problem, for a tray to show.
func (a *App) Start(stayUp bool) (*Service, error) {
	claim, err := instance.Acquire(a.Home)
	if err != nil {
		return nil, err
	}
	token, err := a.Home.Token()
	if err != nil {
		claim.Release()
		return nil, err
	}
	s := a.newService(claim, token)
	var ctx context.Context
	ctx, s.stop = context.WithCancel(context.Background())
	changes, err := a.watchState(ctx)
	s.setProblem(watching, err)
	s.reload()
	if err := s.followAddress(); err != nil && !stayUp {
		s.Stop(ctx)
		return nil, err
	}
	s.workers.Go(func() { s.run(ctx, changes) })
	return s, nil
}

func (a *App) newService(claim *instance.Claim, token string) *Service {
	s := &Service{
		App: a, claim: claim, token: token, problems: map[duty]string{},
		changed: make(chan struct{}, 1), wake: make(chan struct{}, 1), relisten: time.NewTimer(time.Hour),
	}
	s.relisten.Stop()
	s.refresher.hurried = map[string]time.Time{}
	s.patience, s.losePatience = context.WithCancel(context.Background())
	s.logFile = newLogFile(a.LogFile(), func(err error) { s.noteProblem(logging, err) })
	s.log = slog.New(slog.NewTextHandler(s.logFile, nil))
	s.usage = usage.Open(a.UsageFolder(), s.log)
	s.idle.init(s.notify)
	captures := &captureFolder{path: a.CaptureFolder(), limit: captureLimit}
	s.proxy = &proxy.Server{
		Observe: s.observe, Learn: s.learn, FindModel: s.findModel, Status: s.routes(), Log: s.log,
		Capture: func(id uint64, part string, body []byte) { s.setProblem(capturing, captures.save(id, part, body)) },
	}
	return s
}

func (s *Service) run(ctx context.Context, changes <-chan struct{}) {
	defer s.relisten.Stop()
	s.Home.RememberGood()
	for {
		s.refresh(ctx)
		select {
		case _, open := <-changes:
			if open {
				s.saveLearned()
				s.reload()
				_ = s.followAddress() // a failure is a Problem by now
				s.Home.RememberGood()
			}
		case <-s.relisten.C:
			_ = s.followAddress()
		case <-s.wake:
			s.saveLearned()
		case <-ctx.Done():
			return
		}
	}
}

// reload hands the proxy what the files now say. Running requests keep what they had.
func (s *Service) reload() {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	state, old := s.State(), s.state.Load()
	if old != nil && state.SettingsErr != nil {
		// Memory has the last good settings even if their copy could not be saved.
		fault := state.SettingsErr
		state = s.stateOf(old.Settings)
		state.SettingsErr = fault
	}
	if token, err := s.Home.Token(); err == nil {
		s.token = token
	}
	s.mu.Lock()
	s.proxy.SetConfig(s.config(state, s.token, s.unsaved))
	s.mu.Unlock()
	s.state.Store(state)
	if state.SettingsErr != nil && (old == nil || old.SettingsErr == nil) {
		s.log.Warn("the settings are invalid", "error", state.SettingsErr)
	}
	if old != nil {
		s.forgetOutdated(old, state)
	}
	s.idle.touch()
	s.notify()
}

func (s *Service) forgetOutdated(old, now *State) {
	for _, g := range old.Settings.Gateways {
		if current := now.Settings.Find(g.Name); current == nil || setupOf(current) != setupOf(g) {
			s.board.Forget(g.Name)
		}
	}
	if old.ActiveSlug() != now.ActiveSlug() {
		s.board.ForgetFallback()
	}
	if old.Catalog.ETag() != now.Catalog.ETag() {
		s.expireCodexModels()
	}
}

// Stop takes no more requests, and lets running ones finish until QuitLimit has
// passed or ctx ends.
func (s *Service) Stop(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, QuitLimit)
	defer cancel()
	context.AfterFunc(ctx, s.losePatience)
	s.stop()
	s.workers.Wait()
	s.retireServer()
	s.servers.Wait()
	s.handlers.Lock() // cut requests still report their end
	s.saveLearned()
	s.handlers.Unlock()
	s.idle.stop()
	s.usage.Close()
	s.log.Info("stopped")
	s.logFile.close()
	s.claim.Release()
}
