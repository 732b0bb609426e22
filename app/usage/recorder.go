package usage

import (
	"bytes"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"patchbay/app/internal/watch"
	"patchbay/proxy/record"
)

const (
	// mostWaiting bounds memory while the disk is full or does not answer.
	mostWaiting = 100_000
	retryAfter  = 30 * time.Second
)

// limits bound the store, in bytes. The defaults hold most of a million requests.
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
func (r *Recorder) Add(request record.Record) {
	if request.State == record.Running {
		return
	}
	// A request counts on the day it ends, so that today's total never goes back to yesterday.
	day, lines := dayOf(request.Start.Add(request.Duration)), formatLines(request)

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed || len(r.waiting) >= mostWaiting {
		r.dropped++
		return
	}
	r.startNewDay()
	for _, text := range lines {
		if day == r.day {
			r.today.add(totalsOf(text))
		}
		r.waiting = append(r.waiting, pendingLine{day, text})
	}
	watch.Signal(r.wake)
}

// Today returns today's totals from memory, including every request added so far.
func (r *Recorder) Today() Totals {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.startNewDay()
	return r.today
}

func (r *Recorder) startNewDay() {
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

// run keeps what the disk refuses, and offers it again until Close.
func (r *Recorder) run() {
	defer close(r.done)
	var retry <-chan time.Time
	for open := true; open; {
		select {
		case _, open = <-r.wake:
		case <-retry:
		}
		err := r.flush()
		switch {
		case err == nil:
			retry = nil
			continue
		case !open:
			r.log.Warn("usage was not recorded", "error", err)
		case retry == nil:
			r.log.Warn("usage cannot be saved yet, and is kept in memory", "error", err)
		}
		retry = time.After(retryAfter)
	}
}

func (r *Recorder) flush() error {
	r.mu.Lock()
	lines, dropped := r.waiting, r.dropped
	r.dropped = 0
	r.mu.Unlock()
	if dropped > 0 {
		r.log.Warn("usage was not recorded, as too much was waiting for the disk", "requests", dropped)
	}
	written, err := r.write(lines)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting = r.waiting[written:]
	if len(r.waiting) == 0 {
		r.waiting = nil
	}
	return err
}

// write returns how many of the lines are in the store, so that none is written twice.
func (r *Recorder) write(lines []pendingLine) (written int, err error) {
	const mostAtOnce = 64 << 10
	for written < len(lines) {
		day := lines[written].day
		// The newline ends whatever a killed process or a full disk left half written.
		text := []byte{'\n'}
		for i := written; i < len(lines) && lines[i].day == day && len(text) < mostAtOnce; i++ {
			text = append(text, lines[i].text...)
		}
		size, err := r.append(day, text)
		written += wholeLines(text, size)
		if err != nil {
			r.current = segment{}
			return written, err
		}
	}
	return written, nil
}

// wholeLines counts the lines that a reader will accept if only size bytes of a
// write arrive. A line that lacks nothing but its newline is one of them.
func wholeLines(text []byte, size int) int {
	return bytes.Count(text[1:min(size+1, len(text))], []byte{'\n'})
}

// append opens the file each time, so that the user may delete or move the store at any moment.
func (r *Recorder) append(day string, text []byte) (size int, err error) {
	if err := os.MkdirAll(r.dir, 0o700); err != nil {
		return 0, err
	}
	if r.current.day != day || r.size(r.current) >= r.limits.file {
		if err := r.startSegment(day); err != nil {
			return 0, err
		}
	}
	file, err := os.OpenFile(filepath.Join(r.dir, r.current.name()), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return 0, err
	}
	size, err = file.Write(text)
	return size, errors.Join(err, file.Close())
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
		if s.version > formatVersion {
			continue
		}
		size := r.size(s)
		if s.version == formatVersion && s.day == day && s.part >= r.current.part {
			r.current.part = s.part
			if size >= r.limits.file {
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
