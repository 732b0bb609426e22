package codexconfig

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

func TestMain(m *testing.M) {
	letWritersFinish = func() {}
	m.Run()
}

// crashes runs step, stops it dead after that many writes, and reports whether it had to.
func crashes(writes int, step func()) (crashed bool) {
	type crash struct{}
	afterWrite = func() {
		writes--
		if writes == 0 {
			panic(crash{})
		}
	}
	defer func() {
		afterWrite = func() {}
		if cause := recover(); cause != nil {
			if _, crashed = cause.(crash); !crashed {
				panic(cause)
			}
		}
	}()
	step()
	return false
}

func TestCrashAfterAnyWriteLosesNothing(t *testing.T) {
	for _, original := range []string{sample(t), absent} {
		for _, configureAgain := range []bool{false, true} {
			writes := 0
			for crashed := true; crashed; {
				writes++
				c := setUp(t, original)
				crashed = crashes(writes, func() {
					must(t, c.Configure)
					must(t, c.Restore)
					must(t, c.Configure)
					must(t, c.Purge)
				})
				if configureAgain {
					must(t, c.Configure)
				}
				must(t, c.Purge)
				wantFile(t, c.Path(), original)
				wantFile(t, c.envPath(), absent)
			}
			if writes < 11 {
				t.Errorf("only %d crash points were tried", writes)
			}
		}
	}
}

func TestEditByCodexDuringConfigureIsKept(t *testing.T) {
	c := setUp(t, "model = 'early'\n")
	const edited = "model = 'late'\n[tui]\ntheme = 'dark'\n"
	// The backup is written between our read of config.toml and our write.
	afterWrite = func() {
		if _, err := os.Stat(c.backupDir()); err == nil {
			afterWrite = func() {}
			put(t, c.Path(), edited)
		}
	}
	must(t, c.Configure)
	if !must(t, c.Status).Configured {
		t.Error("not configured")
	}
	must(t, c.Purge)
	wantFile(t, c.Path(), edited)
	if drafts, _ := filepath.Glob(filepath.Join(c.CodexHome, ".*patchbay*")); drafts != nil {
		t.Errorf("left behind: %v", drafts)
	}
}

func TestEditInTheInstantOfTheWriteIsKept(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot swap files, and does not replace an open one")
	}
	c := setUp(t, "ours\n")
	displaced := filepath.Join(c.CodexHome, "displaced")
	put(t, displaced, "old\n")
	letWritersFinish = func() {
		letWritersFinish = func() {}
		put(t, displaced, "old\nappended\n")
	}
	check(t, keepLateEdit(displaced, c.Path(), "old\n"))
	wantFile(t, c.Path(), "ours\nappended\n")

	put(t, displaced, "rewritten\n")
	if err := keepLateEdit(displaced, c.Path(), "old\n"); !errors.Is(err, errEditedMeanwhile) {
		t.Errorf("error = %v", err)
	}
	wantFile(t, c.Path(), "rewritten\n")
}

func TestEndlessEditsEndInAnError(t *testing.T) {
	c := setUp(t, "")
	edits := 0
	_, err := rewrite(c.Path(), func(content) (content, error) {
		edits++
		put(t, c.Path(), fmt.Sprint("# ", edits))
		return content{text: "ours", exists: true}, nil
	})
	if err == nil || !strings.Contains(err.Error(), "keeps changing") {
		t.Errorf("error = %v", err)
	}
	wantFile(t, c.Path(), fmt.Sprint("# ", edits))
}

func TestSeveralPatchbaysAtOnce(t *testing.T) {
	c := setUp(t, sample(t))
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for range 3 {
				_, configureErr := c.Configure()
				if _, err := c.Restore(); err != nil || configureErr != nil {
					t.Error(configureErr, err)
				}
			}
		})
	}
	group.Wait()
	must(t, c.Purge)
	wantFile(t, c.Path(), sample(t))
	wantFile(t, c.envPath(), absent)
}

func TestDraftOfAKilledProcessGoesAtTheNextStart(t *testing.T) {
	c := setUp(t, sample(t))
	must(t, c.Configure)
	draft, err := writeDraft(c.Path(), "half a fi")
	check(t, err)
	check(t, c.Mend())
	wantFile(t, draft, absent)
}
