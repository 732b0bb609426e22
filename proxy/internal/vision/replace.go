package vision

import (
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/record"
)

// Replace puts each image's description in its place, or a placeholder if it has none. Descriptions may be nil.
func Replace(items []conv.Item, descriptions []Description, note conv.Noter) []conv.Item {
	return conv.ReplaceImages(items, func(conv.Part) conv.Part {
		var description Description
		if len(descriptions) > 0 {
			description, descriptions = descriptions[0], descriptions[1:]
		}
		switch {
		case description.Text != nil:
			note(record.Repair, "gave the model descriptions of its images, by the vision model")
			return conv.Part{Text: append(rawjson.Text(`[An image, as another model describes it]\n`), description.Text...)}
		case description.Failure != nil:
			note(record.Drop, "left out an image that could not be described: %v", description.Failure)
		default:
			note(record.Drop, "left out images, as the model does not take them")
		}
		return conv.Say("[An image is left out: this model cannot see it. Tell the user if it matters.]")
	})
}
