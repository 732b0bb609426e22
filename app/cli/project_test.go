package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func (s shell) refuses(line, want string) {
	s.t.Helper()
	if _, err := s.try(plantedKey, line); err == nil || !strings.Contains(err.Error(), want) {
		s.t.Errorf("%s: want the error %q, got %v", line, want, err)
	}
}

func TestProjectsFromAddToRemove(t *testing.T) {
	s, folder := newShell(t), t.TempDir()
	s.addWork()
	s.want(plantedKey, "gateway add home --url URL --key-stdin", "Added")
	t.Chdir(folder)
	if err := os.Symlink(folder, filepath.Join(folder, "link")); err != nil {
		t.Fatal(err)
	}
	s.refuses("project add missing --model work", "there is no folder")
	s.refuses("project add .", "--model")
	s.refuses("project add . --model wrok/large", "did you mean work/large")
	s.refuses("project add . --model work --allow hom", `no gateway is named "hom"`)
	s.want("", "project add . --model WORK", "Its model is work/large, and its threads may go to work only.")
	s.refuses("project add link --model home", "has a rule already")
	s.refuses("project edit . --use home", "does not allow home")
	for _, step := range [][2]string{
		{"project edit link --allow Home --allow-search --budget 2Mtokens/week", "Changed"},
		{"project list", folder + " work/large work, home and web search 0 of 2M tokens/week"},
		{"project edit . --use home", "Its model is home/large"},
		{"gateway edit home --name flat", "Changed"},
		{"project list --json", `"model": "work/large", "serving": "flat/large", "allow": [ "flat" ]`},
		{"gateway remove flat", "Removed"},
		{"project list", "work/large work and web search"},
		{"gateway remove work", "Removed"},
		{"status", "has no model, as its gateway is gone"},
	} {
		s.want("", step[0], step[1])
	}
	s.addWork()
	s.want("", "project list", "none no gateway and web search")
	s.want("", "project edit . --model work/large --allow *", "any gateway")
	s.want("", "project remove "+folder, "Removed")
	s.want("", "project list --json", "[]")
}

func TestADollarBudgetNeedsPrices(t *testing.T) {
	s, folder := newShell(t), t.TempDir()
	s.refuses("gateway add work --url URL --key-stdin --budget 5/day", "work/large has no price")
	s.want("", "gateway list --json", "[]")
	s.addWork()
	lines := []string{"set budget 5/day", "gateway edit work --budget 5/day", "project add " + folder + " --model work --budget 5/day"}
	for _, line := range lines {
		s.refuses(line, "work/large has no price")
		s.refuses(strings.Replace(line, "5/day", "lots", 1), "is not a budget")
	}
	s.want("", "model set work/large input_price 1", "")
	s.want("", "model set work/large output_price 2", "")
	for _, line := range lines {
		s.want("", line, "")
	}
	s.want("", "status", "$0.00 (0%) is spent of the budget of $5/day for gateway work")
	s.want("", "set budget off", "")
}
