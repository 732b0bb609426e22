package store

import (
	"strings"
	"testing"
	"time"

	"patchbay/proxy/profile"
)

func TestLaterLessonsOverruleButListsGrow(t *testing.T) {
	lesson := func(flag, value string) profile.Lesson {
		return profile.Lesson{Gateway: "g", Flag: flag, Value: value, Expires: time.Now().Add(time.Hour)}
	}
	var got []string
	for _, l := range withLessons(
		[]profile.Lesson{lesson("wire", "responses"), lesson("omit", "top_p"), lesson("omit", "user"), {Flag: "expired"}},
		[]profile.Lesson{lesson("wire", "chat"), lesson("omit", "user")},
	) {
		got = append(got, l.Flag+"="+l.Value)
	}
	if want := "omit=top_p wire=chat omit=user"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
