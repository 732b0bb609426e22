package usage

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"patchbay/proxy/catalog"
	"patchbay/proxy/record"
)

// mostWaiting bounds memory while the disk does not answer.
const mostWaiting = 100_000

// limits bound the store, in bytes. The defaults hold over a million requests.
type limits struct{ file, store int64 }

type pendingLine struct {
	day  string
	text []byte
}

// Recorder appends requests to the store. Several processes may record at once.
type Recorder struct {
	dir    string
	log    *slog.Logger
	limits limits
	wake   chan struct{}
	done   chan struct{}

	mu      sync.Mutex
	waiting []pendingLine
	dropped int
	closed  bool
	day     string
	today   Totals

	current segment // used by the writer alone
}

// Open starts recording in dir, which is made when first needed. Faults of the
// disk go to log: they must not stop the proxy.
func Open(dir string, log *slog.Logger) *Recorder {
	return open(dir, log, limits{file: 4 << 20, store: 100 << 20})
}

func open(dir string, log *slog.Logger, bounds limits) *Recorder {
	now := time.Now()
	r := &Recorder{dir: dir, log: log, limits: bounds, wake: make(chan struct{}, 1), done: make(chan struct{}), day: dayOf(now)}
	report, err := Read(dir, now)
	if err != nil {
		log.Warn("today's usage starts from zero", "error", err)
	}
	r.today = report.Day(now)
	go r.run()
	return r
}

// Add records a finished request without waiting for the disk. It ignores
// requests that are still running or never reached a gateway.
func (r *Recorder) Add(request record.Record, prices catalog.Prices) {
	if request.State == record.Running || request.Gateway == "" {
		return
	}
	// A request counts on the day it ends, so that today's total never goes back to yesterday.
	line := pendingLine{dayOf(request.Start.Add(request.Duration)), formatLine(request, prices)}
	_, totals, _ := parseLine(line.text)

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed || len(r.waiting) >= mostWaiting {
		r.dropped++
		return
	}
	if r.turnDay(); line.day == r.day {
		r.today.add(totals)
	}
	r.waiting = append(r.waiting, line)
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// Today returns today's totals from memory, including every request added so far.
func (r *Recorder) Today() Totals {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.turnDay()
	return r.today
}

func (r *Recorder) turnDay() {
	if day := dayOf(time.Now()); day != r.day {
		r.day, r.today = day, Totals{}
	}
}

// Close writes what is waiting and stops the recorder.
func (r *Recorder) Close() {
	r.mu.Lock()
	if !r.closed {
		r.closed = true
		close(r.wake)
	}
	r.mu.Unlock()
	<-r.done
}

func (r *Recorder) run() {
	defer close(r.done)
	for range r.wake {
		r.mu.Lock()
		lines, dropped := r.waiting, r.dropped
		r.waiting, r.dropped = nil, 0
		r.mu.Unlock()
		if dropped > 0 {
			r.log.Warn("usage was not recorded, as the disk is too slow", "requests", dropped)
		}
		if err := r.write(lines); err != nil {
			r.log.Warn("usage was not recorded", "error", err)
		}
	}
}

func (r *Recorder) write(lines []pendingLine) error {
	const mostAtOnce = 64 << 10
	for len(lines) > 0 {
		day := lines[0].day
		// The newline ends whatever a killed process left half written.
		text := []byte{'\n'}
		for ; len(lines) > 0 && lines[0].day == day && len(text) < mostAtOnce; lines = lines[1:] {
			text = append(text, lines[0].text...)
		}
		if err := r.append(day, text); err != nil {
			r.current = segment{}
			return err
		}
	}
	return nil
}

// append opens the file each time, so that the user may delete or move the store at any moment.
func (r *Recorder) append(day string, text []byte) error {
	if err := os.MkdirAll(r.dir, 0o700); err != nil {
		return err
	}
	if r.current.day != day || r.size(r.current) >= r.limits.file {
		if err := r.startSegment(day); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(filepath.Join(r.dir, r.current.name()), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}

func (r *Recorder) size(s segment) int64 {
	info, err := os.Stat(filepath.Join(r.dir, s.name()))
	if err != nil {
		return 0
	}
	return info.Size()
}

// startSegment picks the day's last file that has room, and deletes the oldest files past the limit.
func (r *Recorder) startSegment(day string) error {
	all, err := segments(r.dir)
	if err != nil {
		return err
	}
	r.current = segment{day: day, version: formatVersion}
	total := r.limits.file
	for _, s := range slices.Backward(all) {
		if s.version != formatVersion {
			continue
		}
		size := r.size(s)
		if s.day == day && s.part >= r.current.part {
			if r.current.part = s.part; size >= r.limits.file {
				r.current.part++
			}
		}
		if total += size; total > r.limits.store {
			// On Windows a reader may hold the file; the next segment tries again.
			_ = os.Remove(filepath.Join(r.dir, s.name()))
		}
	}
	return nil
}
