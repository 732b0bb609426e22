// Package images fits the images of a history to a gateway's limits.
package images

import (
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/profile"
	"patchbay/proxy/record"
)

// Fit replaces the images that a gateway cannot take with placeholders.
func Fit(items []conv.Item, quirks *profile.Profile, note conv.Noter) []conv.Item {
	surplus := 0
	if quirks.MaxImages > 0 {
		surplus = len(conv.Images(items)) - quirks.MaxImages
	}
	return conv.ReplaceImages(items, func(image conv.Part) conv.Part {
		surplus--
		if surplus >= 0 {
			note(record.Drop, "left out the oldest images, as the gateway takes at most %d", quirks.MaxImages)
			return conv.Say("[An older image is left out.]")
		}
		if _, _, inline := image.DataURL(); quirks.InlineImagesOnly && !inline {
			note(record.Drop, "left out an image given by URL, as the gateway takes only inline images")
			return conv.Say("[An image is left out, as this model cannot fetch it: " + conv.Clip(image.Text.String(), conv.LongestName) + "]")
		}
		return image
	})
}
