package budget

import "testing"

func FuzzParse(f *testing.F) {
	for _, typed := range []string{"5/day", "$0.50 per week", "2M tokens/month", "1,500.5k token a d", ".1b usd/mo", "off"} {
		f.Add(typed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		limit, err := Parse(typed)
		if err != nil {
			return
		}
		if limit.Amount < 0 || limit.Amount > largestAmount || limit.IsZero() != (limit.Period == "") {
			t.Fatalf("the limit is %#v", limit)
		}
		for _, written := range []string{limit.String(), limit.Display()} {
			if again, err := Parse(written); err != nil || again != limit {
				t.Fatalf("%#v was written as %q and read as %#v, %v", limit, written, again, err)
			}
		}
	})
}
