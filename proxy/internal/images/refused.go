package images

import (
	"slices"

	"patchbay/proxy/internal/conv"
)

// FindRefused works out which of a history's images a gateway has complained of, so that
// Fit leaves out only those from now on. It reports whether it found any. The function
// refuses shows some images to the model, which costs tokens only if they are all good.
func (m *Memory) FindRefused(origin string, history []conv.Item, refuses func([]conv.Part) bool) bool {
	suspects := slices.DeleteFunc(conv.Images(history), func(image conv.Part) bool { return m.isRefused(origin, image) })
	guilty := slices.DeleteFunc(slices.Clone(suspects), func(image conv.Part) bool { return !isDamaged(image) })
	if len(guilty) == 0 {
		guilty = narrowDown(suspects, refuses)
	}
	for _, image := range guilty {
		m.refused.Add(refusal{origin, m.hash(image)}, struct{}{})
	}
	return len(guilty) > 0
}

func isDamaged(image conv.Part) bool {
	if _, _, inline := image.DataURL(); !inline {
		return false
	}
	picture, _ := decode(image)
	return picture == nil
}

// narrowDown takes images that were refused together, and returns those that are refused alone.
func narrowDown(refused []conv.Part, refuses func([]conv.Part) bool) (guilty []conv.Part) {
	if len(refused) <= 1 {
		return refused
	}
	for half := range slices.Chunk(refused, (len(refused)+1)/2) {
		if refuses(half) {
			guilty = append(guilty, narrowDown(half, refuses)...)
		}
	}
	return guilty
}
