package cli

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestTablesAlignWideCharacters(t *testing.T) {
	var out strings.Builder
	cmd := &cobra.Command{}
	cmd.SetOut(&out)
	err := printTable(cmd, [][]string{{"NAME", "URL"}, {"智谱清言", "a"}, {"cafe\u0301", "b"}})
	if want := "NAME      URL\n智谱清言  a\ncafe\u0301      b\n"; err != nil || out.String() != want {
		t.Errorf("got\n%s%v", out.String(), err)
	}
}
