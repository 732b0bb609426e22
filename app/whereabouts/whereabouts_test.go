package whereabouts

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/google/go-cmp/cmp"

	"patchbay/app/internal/datafile"
	"patchbay/proxy/project"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(text), 0o600))
}

func want[T any](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if diff := cmp.Diff(wanted, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestLocateFollowsLinksAndRealWorktrees(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	in := func(name string) string { return filepath.Join(root, name) }
	git := func(args ...string) {
		t.Helper()
		cmd := exec.Command("git", append([]string{"-C", in("repo"), "-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
		cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, out)
		}
	}
	write(t, in("repo/src/a"), "")
	git("init")
	git("add", ".")
	git("commit", "-m", "First")
	git("worktree", "add", in("tree"))
	git("worktree", "add", in("before"))
	check(t, os.Rename(in("before"), in("moved")))
	check(t, os.Symlink(in("tree"), in("link")))
	write(t, in("claims/.git"), "gitdir: "+in("repo/.git/worktrees/tree"))

	for folder, place := range map[string]project.Place{
		"repo/src":      {},
		"claims":        {},
		"tree/src":      {Worktree: in("tree"), Main: in("repo/src")},
		"moved":         {Worktree: in("moved"), Main: in("repo")},
		"link/src/gone": {Real: in("tree/src/gone"), Worktree: in("tree"), Main: in("repo/src/gone")},
	} {
		place.Folder = in(folder)
		want(t, folder, Locate(in(folder)), place)
	}
}

func TestFirstVersionOfTheTrailsOpens(t *testing.T) {
	trails := &TrailFile{Path: "testdata/v1/threads.jsonl"}
	got, err := trails.Load("one")
	check(t, err)
	worktree := project.Place{Folder: "/w", Real: "/tmp/w", Worktree: "/tmp/w", Main: "/work/app"}
	want(t, "trail", got, project.Trail{
		Places: []project.Place{{Folder: "/work/app"}, worktree}, Remembers: []project.Place{{Folder: "/client"}}, Serving: "work/large", Day: "2026-03-02", Confined: true,
	})
	recent, err := trails.RecentPlaces(5)
	check(t, err)
	want(t, "recent places", recent, []project.Place{worktree, {Folder: "/hobby"}})
}

func TestTrailsAreBoundedAndPrivateAndConfinedOnesGoLast(t *testing.T) {
	path := filepath.Join(t.TempDir(), "threads.jsonl")
	trails := &TrailFile{Path: path, most: 20, Report: func(err error) { check(t, err) }}
	trails.Save("confined", project.Trail{Serving: "work/large", Confined: true})
	for i := range 200 {
		trails.Save(fmt.Sprint(i), project.Trail{Serving: "home/small"})
	}
	reopened := &TrailFile{Path: path}
	for thread, serving := range map[string]string{"confined": "work/large", "0": "", "199": "home/small"} {
		got, err := reopened.Load(thread)
		check(t, err)
		want(t, thread, got.Serving, serving)
	}
	info, err := os.Stat(path)
	check(t, err)
	if reopened.lines > 30 || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the file has %d lines and the mode %s", reopened.lines, info.Mode())
	}
}

func TestATrailThatTheDiskRefusedIsWrittenLater(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "home")
	var reported error
	trails := &TrailFile{Path: filepath.Join(folder, "threads.jsonl"), Report: func(err error) { reported = err }}
	_, err := trails.Load("any")
	check(t, err)
	write(t, folder, "a file in the folder's place")
	trails.Save("one", project.Trail{Confined: true})
	if reported == nil {
		t.Error("the failure was not reported")
	}
	check(t, os.Remove(folder))
	trails.failedAt = trails.failedAt.Add(-2 * retryAfter)
	kept, _ := trails.Load("one")
	stored, _ := (&TrailFile{Path: trails.Path}).Load("one")
	want(t, "in memory, on disk and reported", []bool{kept.Confined, stored.Confined, reported == nil}, []bool{true, true, true})
}

func TestNewerTrailsAreNeitherIgnoredNorOverwritten(t *testing.T) {
	const newer = `{"version":2,"thread":"one","places":"in another form"}`
	trails := &TrailFile{Path: filepath.Join(t.TempDir(), "threads.jsonl")}
	write(t, trails.Path, newer)
	trails.Save("two", project.Trail{Confined: true})
	if _, err := trails.Load("one"); !errors.Is(err, datafile.ErrNewer) {
		t.Errorf("the error is %v", err)
	}
	want(t, "the file", startOf(trails.Path), newer)
}

func TestMemorysSourcesLastUntilItIsReset(t *testing.T) {
	home := t.TempDir()
	sources := func() []project.Place {
		return (&CodexMemory{CodexHome: home, Trails: &TrailFile{Path: filepath.Join(home, "threads.jsonl")}}).Sources()
	}
	summary, merged := filepath.Join(home, "memories_v2/rollout_summaries/a.md"), filepath.Join(home, "memories_v2/memory_summary.md")
	write(t, summary, "thread_id: 1\r\ncwd: /no/such/work\r\n\r\nText.\r\ncwd: /other\r\n")
	write(t, merged, "Merged.")
	want(t, "with a summary", sources(), []project.Place{{Folder: "/no/such/work"}})
	check(t, os.Remove(summary))
	want(t, "with only what was merged", sources(), []project.Place{{Folder: "/no/such/work"}})
	(&CodexMemory{CodexHome: home, Trails: &TrailFile{Path: filepath.Join(home, "threads.jsonl")}}).Add(project.Place{Folder: "/noted"})
	want(t, "with a note", sources(), []project.Place{{Folder: "/no/such/work"}, {Folder: "/noted"}})
	check(t, os.Remove(merged))
	want(t, "after a reset", len(sources()), 0)
}

// BenchmarkOpenFullTrails is what the first request after a start pays at most.
func BenchmarkOpenFullTrails(b *testing.B) {
	full := &TrailFile{Path: filepath.Join(b.TempDir(), "threads.jsonl")}
	for i := range mostThreads * 3 / 2 {
		place := project.Place{Folder: fmt.Sprint("/home/someone/code/project-", i%50)}
		full.Save(fmt.Sprintf("%036d", i), project.Trail{Places: []project.Place{place}, Serving: "work/large", Day: "2026-03-01"})
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := (&TrailFile{Path: full.Path}).Load("any"); err != nil {
			b.Fatal(err)
		}
	}
}
