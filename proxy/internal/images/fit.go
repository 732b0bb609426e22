// Package images fits the images of a history to a gateway's limits. What happens to an
// image depends only on the items up to the one that crowds it out, so the prompt cache holds.
package images

import (
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/profile"
	"patchbay/proxy/record"
)

// framingPerItem is a generous guess at the bytes of JSON around an item's content.
const framingPerItem = 150

// Fit returns the request's items with each image scaled down or replaced, as the gateway at origin needs.
func (m *Memory) Fit(request *conv.Request, origin string, quirks *profile.Profile, note conv.Noter) []conv.Item {
	items := conv.ReplaceImages(request.Items, func(image conv.Part) conv.Part {
		if _, _, inline := image.DataURL(); quirks.InlineImagesOnly && !inline {
			note(record.Drop, "left out an image given by URL, as the gateway takes only inline images")
			return conv.Say("[An image is left out, as this model cannot fetch it: " + conv.Clip(image.Text.String(), conv.LongestName) + "]")
		}
		if m.isRefused(origin, image) {
			note(record.Drop, "left out an image that the gateway cannot read")
			return conv.Say("[An image is left out, as it could not be read. Tell the user if it matters.]")
		}
		return image
	})
	// One image may take half of the body, so that the text still has room.
	limits := limits{side: quirks.MaxImageSide, bytes: conv.LowerLimit(quirks.MaxImageBytes, quirks.MaxBody/2)}
	surplus := countSurplus(request, items, quirks, func(image conv.Part) int { return m.sizeWithin(image, limits) })
	return conv.ReplaceImages(items, func(image conv.Part) conv.Part {
		if surplus > 0 {
			surplus--
			note(record.Drop, "left out the oldest images, to keep within the gateway's limits")
			return conv.Say("[An older image is left out.]")
		}
		if scaled := m.scaledTo(image, limits); scaled != nil {
			note(record.Repair, "scaled images down to the gateway's limits")
			image.Text = scaled
		}
		return image
	})
}

// countSurplus returns how many of the oldest images must give way. It goes through
// the history as it grew. Each time that a limit is passed, half of the images go
// at once, so that the start of the prompt then stays the same for many turns.
func countSurplus(request *conv.Request, items []conv.Item, quirks *profile.Profile, sizeOf func(conv.Part) int) int {
	if quirks.MaxImages == 0 && quirks.MaxBody == 0 {
		return 0
	}
	var kept window
	textBytes := fixedBytes(request)
	for _, item := range items {
		textBytes += framingPerItem + len(item.Call.Arguments) + len(item.State.Data)
		for _, part := range item.Parts {
			if part.Kind != conv.ImagePart {
				textBytes += len(part.Text)
				continue
			}
			kept.add(sizeOf(part) + framingPerItem)
			if quirks.MaxImages > 0 && len(kept.sizes) > quirks.MaxImages {
				kept.dropOldest(max(quirks.MaxImages/2, 1))
			}
		}
		if room := quirks.MaxBody - textBytes; quirks.MaxBody > 0 && kept.bytes > room {
			kept.shrinkTo(room / 2)
		}
	}
	return kept.dropped
}

func fixedBytes(request *conv.Request) int {
	size := len(request.Instructions)
	for _, tool := range request.Tools {
		if tool.Source == conv.Declared {
			size += len(tool.Raw)
		}
	}
	return size
}

// window is the run of latest images that are still sent.
type window struct {
	sizes          []int
	bytes, dropped int
}

func (w *window) add(size int) { w.sizes, w.bytes = append(w.sizes, size), w.bytes+size }

func (w *window) dropOldest(count int) {
	for range count {
		w.bytes, w.sizes, w.dropped = w.bytes-w.sizes[0], w.sizes[1:], w.dropped+1
	}
}

// shrinkTo always keeps the newest image. If even that does not fit, it is the text that needs a compaction.
func (w *window) shrinkTo(bytes int) {
	for w.bytes > bytes && len(w.sizes) > 1 {
		w.dropOldest(1)
	}
}
