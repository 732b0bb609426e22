package learn

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"patchbay/proxy/internal/conv"
)

var noImages = hint{"no_images", "true"}

// imageFaults are what can be wrong with one image.
var imageFaults = []string{
	"image format", "image type", "image/", "media_type", "media type", "mime", "dimension", "pixel", "resolution", " mb", "bytes", " size",
	"too large", "too small", "decode", "download", "fetch", "corrupt", "process", "unsupported image.", "invalid image", "valid image",
}

// refusesImages tells a model without sight from a complaint about one image.
func refusesImages(text string) bool {
	blind := conv.Mentions(text, "support image input", "not a multimodal", "text-only", "text only")
	return blind || conv.Mentions(text, "image", "vision", "multimodal") && conv.Mentions(text, unsupported...) &&
		!conv.Mentions(text, imageFaults...) && !conv.Mentions(text, "detail", "image_generation")
}

// FaultsAnImage finds a complaint about one image, which would end its thread for good.
func FaultsAnImage(failure *conv.Error) bool {
	text := complaint(failure)
	return failure.IsRefusal() && strings.Contains(text, "image") && conv.Mentions(text, imageFaults...) && !refusesImages(text)
}

var sizeInWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\d+(?:\.\d+)?) ?(pixels|px|bytes|kb|kib|mb|mib)\b|limit:? (\d{6,})`)
})

// namedSizes returns the smallest size in pixels and in bytes that a complaint names. The others are what was sent.
func namedSizes(text string) (pixels, bytes int) {
	for _, match := range sizeInWords().FindAllStringSubmatch(text, -1) {
		number, _ := strconv.ParseFloat(match[1]+match[3], 64)
		number = min(number, 1e9)
		switch match[2] {
		case "pixels", "px":
			pixels = conv.LowerLimit(pixels, int(number))
		case "kb", "kib":
			bytes = conv.LowerLimit(bytes, int(min(number*1e3, 1e9)))
		case "mb", "mib":
			bytes = conv.LowerLimit(bytes, int(min(number*1e6, 1e9)))
		default:
			bytes = conv.LowerLimit(bytes, int(number))
		}
	}
	return pixels, bytes
}

// Below these, a number in a complaint is a minimum or something other than a limit.
const (
	leastSide  = 256
	leastBytes = 50_000
)

// sizeHints reads the limits on one image, or on the whole body, from a complaint about them.
func sizeHints(failure *conv.Error, sentBytes int) (hints []hint) {
	text := complaint(failure)
	pixels, bytes := namedSizes(text)
	if failure.TooManyBytes {
		if bytes < leastBytes || bytes >= sentBytes {
			bytes = sentBytes * 3 / 4
		}
		// The sizes of the text are only estimated, so the lesson keeps clear of the limit.
		return []hint{{"max_body", strconv.Itoa(bytes - bytes/20)}, {"max_body", strconv.Itoa(sentBytes / 2)}}
	}
	if !FaultsAnImage(failure) || !conv.Mentions(text, "exceed", "too large", "larger than", "at most", "max") {
		return nil
	}
	if pixels >= leastSide {
		hints = append(hints, hint{"max_image_side", strconv.Itoa(pixels)})
	}
	if bytes >= leastBytes {
		hints = append(hints, hint{"max_image_bytes", strconv.Itoa(bytes)})
	}
	// Every model that sees takes an image of this size.
	return append(hints, hint{"max_image_side", "1568"}, hint{"max_image_bytes", "1000000"})
}
