package project

import (
	"strings"
	"testing"
)

func TestEachSystemsSpellingsNameOneFolder(t *testing.T) {
	for _, test := range []struct {
		system, a, b string
		same         bool
	}{
		{"linux", "/work/app", "/work//app/./src/../", true},
		{"linux", "/work/app", "/work/App", false},
		{"linux", `/work/a\b`, "/work/a/b", false},
		{"linux", `C:\Code\App`, "/mnt/c/code/APP", true},
		{"linux", `\\wsl.localhost\Ubuntu\home\ann`, "/home/ann", true},
		{"windows", `C:\Code\App`, `c:/code/app/`, true},
		{"windows", `C:\Code\App`, `\\?\C:\Code\App`, true},
		{"windows", `C:\Code\App`, `C:\\Code\\App`, true},
		{"windows", `C:\Code\App`, "/mnt/c/Code/App", true},
		{"windows", `C:\Code\App`, `D:\Code\App`, false},
		{"windows", `\\server\share\app`, `\\?\UNC\Server\share\app`, true},
		{"windows", `\\wsl$\Ubuntu\home\ann`, "/home/ann", true},
		{"darwin", "/Users/ann/Caf\u00e9", "/users/ANN/cafe\u0301", true},
		{"darwin", "/Users/ann", "/System/Volumes/Data/Users/ann", true},
	} {
		if a, b := keyOn(test.system, test.a), keyOn(test.system, test.b); (a == b) != test.same {
			t.Errorf("on %s, %q gives %q and %q gives %q", test.system, test.a, a, test.b, b)
		}
	}
}

func TestWhichRulesHold(t *testing.T) {
	var rules Rules
	for _, place := range []Place{
		{Folder: "/u"}, {Folder: "/u/work"}, {Folder: "/u/work/open"}, {Folder: "/u/hobby"}, {Folder: "/link", Real: "/real"},
		{Folder: "/trial", Worktree: "/trial", Main: "/u/work"}, {Folder: "/bare/main", Worktree: "/bare/main", Main: "/bare/.git"},
	} {
		rules = append(rules, &Rule{Place: place})
	}
	for name, test := range map[string]struct {
		places []Place
		want   string
	}{
		"outside":                       {[]Place{{Folder: "/elsewhere"}}, ""},
		"a longer name":                 {[]Place{{Folder: "/u/workshop"}}, "/u"},
		"a subfolder":                   {[]Place{{Folder: "/u/work/src"}}, "/u/work"},
		"the deepest":                   {[]Place{{Folder: "/u/work/open/src"}}, "/u/work/open"},
		"a link into a project":         {[]Place{{Folder: "/u/short", Real: "/u/work/src"}}, "/u/work"},
		"a link out of a project":       {[]Place{{Folder: "/u/work/vendor", Real: "/opt/vendor"}}, "/u/work"},
		"a link between projects":       {[]Place{{Folder: "/u/hobby/w", Real: "/u/work"}}, "/u/work /u/hobby"},
		"a rule on a link":              {[]Place{{Folder: "/real/src"}}, "/link"},
		"a worktree":                    {[]Place{{Folder: "/u/.codex/w1", Worktree: "/u/.codex/w1", Main: "/u/work"}}, "/u/work"},
		"a worktree's subfolder":        {[]Place{{Folder: "/u/work/.w/open", Worktree: "/u/work/.w", Main: "/u/work/open"}}, "/u/work/open"},
		"a worktree in another project": {[]Place{{Folder: "/u/hobby/w", Worktree: "/u/hobby/w", Main: "/u/work"}}, "/u/work /u/hobby"},
		"a worktree with its own rule":  {[]Place{{Folder: "/trial/src", Worktree: "/trial", Main: "/u/work/src"}}, "/trial"},
		"a rule on another worktree":    {[]Place{{Folder: "/bare/fix", Worktree: "/bare/fix", Main: "/bare/.git"}}, "/bare/main"},
		"a thread that has moved":       {[]Place{{Folder: "/u/work"}, {Folder: "/elsewhere"}, {Folder: "/u/hobby"}}, "/u/hobby /u/work"},
	} {
		var got []string
		for _, rule := range rules.For(test.places) {
			got = append(got, rule.Folder)
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
