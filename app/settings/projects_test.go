package settings

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func projectSample() string { return string(must(os.ReadFile("testdata/v1-projects.toml"))) }

func TestOpensProjectsHoweverTheyAreTyped(t *testing.T) {
	want := []*Project{
		{Folder: filepath.Clean("/code/client"), Model: "work/large"},
		{Folder: filepath.Clean("/code/tools"), Model: "work/large", Allow: []string{"local"}, AllowSearch: true, Use: "local", Budget: "0.5/week"},
	}
	sloppy := strings.NewReplacer("\n", "\r\n", `"/code/tools"`, `" /code//tools/ "`, `["local"]`, `[" Local", "local", ""]`, `"work/large"`, `"WORK / large"`, "0.5/week", "$0.50 per Week")
	for _, text := range []string{projectSample(), "\ufeff" + sloppy.Replace(projectSample())} {
		s := must(homeWith(t, text).Load())
		if diff := cmp.Diff(want, s.Projects); diff != "" || len(s.Budgets()) != 3 || s.SubagentModel != "work/small" || s.BackgroundModel != "local/tiny" {
			t.Errorf("%+v\n%s", s, diff)
		}
	}
}

func TestAFaultInAProjectNamesItsLine(t *testing.T) {
	for _, test := range [][3]string{
		{`"/code/client"`, `"client"`, "line 17: project client, folder"},
		{`"work/large" # Agreed`, `"large" # Agreed`, "line 18"},
		{"0.5/week", "0.5", "line 26"},
		{"/code/tools", "/code/client/", "has a rule already"},
	} {
		if _, err := homeWith(t, strings.Replace(projectSample(), test[0], test[1], 1)).Load(); err == nil || !strings.Contains(err.Error(), test[2]) {
			t.Errorf("with %s: %v", test[1], err)
		}
	}
}

func TestEachProjectKeepsItsComments(t *testing.T) {
	home := homeWith(t, projectSample())
	if err := home.Update(addGateway("third")); err != nil {
		t.Fatal(err)
	}
	client, tools, _ := strings.Cut(string(must(os.ReadFile(home.File()))), "tools")
	if !strings.Contains(client, "contract") || !strings.Contains(client, "# Agreed") || !strings.Contains(tools, "# Any will do") {
		t.Errorf("the file is now:\n%stools%s", client, tools)
	}
}
