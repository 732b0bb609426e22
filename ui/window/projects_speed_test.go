package window

import (
	"fmt"
	"testing"

	"patchbay/app/settings"
)

func BenchmarkProjectsPage(b *testing.B) {
	for _, count := range []int{10, 100, 1000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			u := newUser(b)
			u.addGateway("big", manyModels(20))
			err := u.install.Home.Update(func(s *settings.Settings) error {
				for i := range count {
					s.Projects = append(s.Projects, &settings.Project{Folder: fmt.Sprint("/work/app", i), Model: "big/" + s.Gateways[0].Model, Budget: "2M tokens/day"})
				}
				return nil
			})
			if err != nil {
				b.Fatal(err)
			}
			u.launch().idle()
			for b.Loop() {
				u.click("Projects")
				u.sees("/work/app0")
				u.click("Home")
			}
		})
	}
}
