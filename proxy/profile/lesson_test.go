package profile

import (
	"strings"
	"testing"
	"time"
)

func TestLaterLessonsOverruleButListsGrow(t *testing.T) {
	lesson := func(flag, value string) Lesson {
		return Lesson{Gateway: "g", Flag: flag, Value: value, Expires: time.Now().Add(time.Hour)}
	}
	var got []string
	for _, l := range MergeLessons(
		[]Lesson{lesson("wire", "responses"), lesson("omit", "top_p"), lesson("omit", "user"), {Flag: "expired"}},
		lesson("wire", "chat"), lesson("omit", "user"),
	) {
		got = append(got, l.Flag+"="+l.Value)
	}
	if want := "omit=top_p wire=chat omit=user"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
