// Package service runs the proxy, and keeps it in step with the files in the
// home folder.
package service

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"patchbay/app/activity"
	"patchbay/app/capture"
	"patchbay/app/descriptions"
	"patchbay/app/health"
	"patchbay/app/origins"
	"patchbay/app/process"
	"patchbay/app/store"
	"patchbay/app/usage"
	"patchbay/proxy"
	"patchbay/proxy/budget"
)

// Service is the running proxy. One goroutine, in run, follows the files.
type Service struct {
	store *store.Store
	claim *process.ProxyClaim
	proxy *proxy.Server

	log       *slog.Logger
	logFile   *logFile
	usage     *usage.Recorder
	ledger    *budget.Ledger
	board     activity.Board
	history   *activity.History
	origins   *origins.Folder
	failures  failures
	notifier  *notifier
	lessons   lessonQueue
	listener  *listener
	former    *formerListener
	refresher *refresher
	modelData *modelDataUpdater
	memory    *memoryReleaser

	state     atomic.Pointer[store.State]
	codex     atomic.Pointer[health.CodexSetup]
	published atomic.Pointer[process.Info]
	reloading sync.Mutex // guards token too
	token     string

	wake     chan struct{} // There are lessons to save, or lists to refresh.
	relisten *time.Timer
	stop     context.CancelFunc
	running  sync.WaitGroup // the goroutine in run
	handlers sync.RWMutex   // held for reading by each request
}

// Start runs the proxy until Stop. It returns process.ErrRunning if this home
// has one already. With stayUp, a taken port or unusable settings are not an
// error but a problem in the status, for a tray to show.
func Start(files *store.Store, stayUp bool) (*Service, error) {
	claim, err := process.ClaimProxy(files.Home)
	if err != nil {
		return nil, err
	}
	token, err := files.Home.Token()
	if err != nil {
		claim.Release()
		return nil, err
	}
	collectLessOften()
	s := newService(files, claim, token)
	var ctx context.Context
	ctx, s.stop = context.WithCancel(context.Background())
	changes, err := files.Changes(ctx)
	s.report(watchFiles, err)
	s.reload()
	s.former.open(files.Home)
	if err := s.followAddress(); err != nil && !stayUp {
		s.Stop(ctx)
		return nil, err
	}
	s.running.Go(func() { s.run(ctx, changes) })
	return s, nil
}

func newService(files *store.Store, claim *process.ProxyClaim, token string) *Service {
	s := &Service{
		store: files, claim: claim, token: token, notifier: newNotifier(), memory: newMemoryReleaser(releaseMemory),
		wake: make(chan struct{}, 1), relisten: time.NewTimer(time.Hour),
	}
	s.relisten.Stop()
	s.logFile = newLogFile(files.Home.LogFile(), func(err error) { s.reportWithoutLogging(writeLog, err) })
	s.log = slog.New(slog.NewTextHandler(s.logFile, nil))
	s.usage = usage.Open(files.Home.UsageFolder(), s.log)
	s.board.Restore(activity.ReadHistory(files.Home.ActivityFolder()))
	s.history = activity.OpenHistory(files.Home.ActivityFolder())
	s.listener = newListener(http.HandlerFunc(s.serve), s.log)
	s.former = newFormerListener(http.HandlerFunc(s.serve), s.log)
	s.origins = origins.Open(files.Home.Path("origins"), func(err error) { s.report(saveOrigins, err) })
	s.refresher = newRefresher(s.discover, s.wake)
	s.modelData = &modelDataUpdater{store: files, log: s.log}
	s.ledger = files.NewLedger()
	captures := capture.NewFolder(files.Home.CaptureFolder())
	s.proxy = &proxy.Server{
		Observe: s.observe, Learn: s.learn, FindModel: s.findModel, Rediscover: s.rediscover, Status: s.routes(), Log: s.log,
		Disk: s.disk(), Ledger: s.ledger, Origins: s.origins,
		Descriptions: descriptions.Folder(s.store.Home.Path("descriptions")),
		Capture:      func(id uint64, part string, body []byte) { s.report(saveCaptures, captures.Save(id, part, body)) },
	}
	s.proxy.ContinueIDs(s.board.LastID())
	return s
}

func (s *Service) run(ctx context.Context, changes <-chan struct{}) {
	defer s.relisten.Stop()
	s.store.Home.RememberGood()
	for {
		s.refresher.startDue(ctx, s.Current().Settings.Gateways)
		s.modelData.startIfDue(ctx, s.Current().Settings)
		select {
		case _, open := <-changes:
			if open {
				s.saveLessons()
				s.reload()
				_ = s.followAddress() // A failure shows in the status.
				s.store.Home.RememberGood()
			}
		case <-s.relisten.C:
			_ = s.followAddress()
		case <-s.former.unused.C:
			s.former.shutDownServer()
		case <-s.wake:
			s.saveLessons()
		case <-time.After(untilMidnight()):
			s.notifier.notify() // Today's totals start again.
		case <-ctx.Done():
			return
		}
	}
}

func untilMidnight() time.Duration {
	year, month, day := time.Now().Date()
	return time.Until(time.Date(year, month, day+1, 0, 0, 1, 0, time.Local))
}

// Stop takes no more requests, and lets running ones finish until
// process.QuitLimit has passed or ctx ends.
func (s *Service) Stop(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, process.QuitLimit)
	defer cancel()
	context.AfterFunc(ctx, s.listener.cutStreams)
	context.AfterFunc(ctx, s.former.cutStreams)
	s.stop()
	s.running.Wait()
	s.refresher.wait()
	s.modelData.wait()
	s.former.shutDownServer()
	s.listener.close()
	s.former.close()
	s.handlers.Lock() // Requests that were cut still report their end.
	s.saveLessons()
	s.handlers.Unlock()
	s.memory.stop()
	s.usage.Close()
	s.history.Close()
	s.origins.Close()
	s.log.Info("stopped")
	s.logFile.close()
	s.claim.Release()
}
