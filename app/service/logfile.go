package service

import (
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"

	"gopkg.in/natefinch/lumberjack.v2"
)

// logFile is a rotating log. As the file that is written most often, it is
// also what notices that the disk has filled up, and that it has room again.
type logFile struct {
	file    lumberjack.Logger
	failing atomic.Bool
	report  func(error) // called when writes start and stop failing
}

func newLogFile(path string, report func(error)) *logFile {
	_ = os.MkdirAll(filepath.Dir(path), 0o700) // Otherwise lumberjack makes it readable by others.
	return &logFile{file: lumberjack.Logger{Filename: path, MaxSize: 5, MaxBackups: 3}, report: report}
}

func (l *logFile) Write(line []byte) (int, error) {
	n, err := l.file.Write(line)
	if wasFailing := l.failing.Swap(err != nil); err != nil && !wasFailing {
		l.report(fmt.Errorf("the log is not being saved, and usage is kept in memory until it can be: %w", err))
	} else if err == nil && wasFailing {
		l.report(nil)
	}
	return n, err
}

func (l *logFile) close() { _ = l.file.Close() }
