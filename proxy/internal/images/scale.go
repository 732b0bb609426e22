package images

import (
	"bytes"
	"encoding/base64"
	"image"
	_ "image/gif" // These are the formats that tools return and gateways take.
	"image/jpeg"
	"image/png"
	"io"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

const (
	// mostPixels bounds the memory for decoding one image, at four bytes a pixel.
	mostPixels   = 64 << 20
	smallestSide = 32
	jpegQuality  = 85
)

// limits bound one image's longer side in pixels, and its data URL in bytes. Zero is no limit.
type limits struct{ side, bytes int }

// exceededBy reads no more of an image than its header.
func (l limits) exceededBy(part conv.Part) bool {
	if _, _, inline := part.DataURL(); !inline {
		return false
	}
	if l.bytes > 0 && len(part.Text) > l.bytes {
		return true
	}
	if l.side == 0 {
		return false
	}
	header, _, err := image.DecodeConfig(dataOf(part))
	return err == nil && max(header.Width, header.Height) > l.side
}

func dataOf(part conv.Part) io.Reader {
	_, data, _ := part.DataURL()
	if bytes.IndexByte(data, '\\') >= 0 {
		data = data.AppendPlain(nil)
	}
	return base64.NewDecoder(base64.StdEncoding, bytes.NewReader(data))
}

// decode returns nil for an image that is damaged, too large or of an unknown format.
func decode(part conv.Part) (picture image.Image, format string) {
	header, _, err := image.DecodeConfig(dataOf(part))
	if err != nil || int64(header.Width)*int64(header.Height) > mostPixels {
		return nil, ""
	}
	picture, format, err = image.Decode(dataOf(part))
	if err != nil {
		return nil, ""
	}
	return picture, format
}

// scale returns a data URL within the limits, or nil if the image cannot be decoded.
// It keeps every pixel that it can, and a screenshot's sharp edges if the bytes allow.
func scale(part conv.Part, l limits) rawjson.Text {
	picture, format := decode(part)
	if picture == nil {
		return nil
	}
	fits := func(url rawjson.Text) bool { return l.bytes == 0 || len(url) <= l.bytes }
	side := conv.LowerLimit(longerSide(picture), l.side)
	if format != "jpeg" && side < longerSide(picture) {
		if url := asPNG(shrink(picture, side)); fits(url) {
			return url
		}
	}
	for ; ; side = side * 3 / 4 {
		if url := asJPEG(shrink(picture, side)); fits(url) || side <= smallestSide {
			return url
		}
	}
}

func longerSide(picture image.Image) int { return max(picture.Bounds().Dx(), picture.Bounds().Dy()) }

// shrink draws a picture on white, since JPEG has no transparency. It at most halves
// the size in one step, because the quick interpolator skips pixels beyond that.
func shrink(picture image.Image, side int) image.Image {
	original, originalSide := picture.Bounds().Size(), longerSide(picture)
	for {
		to := max(side, longerSide(picture)/2)
		smaller := image.NewRGBA(image.Rect(0, 0, max(original.X*to/originalSide, 1), max(original.Y*to/originalSide, 1)))
		draw.Draw(smaller, smaller.Bounds(), image.White, image.Point{}, draw.Src)
		draw.ApproxBiLinear.Scale(smaller, smaller.Bounds(), picture, picture.Bounds(), draw.Over, nil)
		if to == side {
			return smaller
		}
		picture = smaller
	}
}

func asPNG(picture image.Image) rawjson.Text {
	var encoded bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, picture) // A buffer cannot fail.
	return base64.StdEncoding.AppendEncode([]byte("data:image/png;base64,"), encoded.Bytes())
}

func asJPEG(picture image.Image) rawjson.Text {
	var encoded bytes.Buffer
	_ = jpeg.Encode(&encoded, picture, &jpeg.Options{Quality: jpegQuality}) // A buffer cannot fail.
	return base64.StdEncoding.AppendEncode([]byte("data:image/jpeg;base64,"), encoded.Bytes())
}
