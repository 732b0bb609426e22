package images

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"testing"

	"patchbay/proxy/internal/conv"
)

func FuzzScale(f *testing.F) {
	picture := image.NewGray(image.Rect(0, 0, 70, 3))
	var files [3]bytes.Buffer
	if png.Encode(&files[0], picture) != nil || jpeg.Encode(&files[1], picture, nil) != nil || gif.Encode(&files[2], picture, nil) != nil {
		f.Fatal("a seed cannot be encoded")
	}
	for _, file := range files {
		f.Add(file.Bytes(), false)
		f.Add(file.Bytes(), true)
	}
	f.Fuzz(func(t *testing.T, file []byte, byBytes bool) {
		if header, _, _ := image.DecodeConfig(bytes.NewReader(file)); header.Width*header.Height > 1<<16 {
			return // Large images take the same path, only slowly.
		}
		l := limits{side: 40}
		if byBytes {
			l.bytes = 1
		}
		part := conv.Part{Kind: conv.ImagePart, Text: base64.StdEncoding.AppendEncode([]byte("data:image/png;base64,"), file)}
		if !l.exceededBy(part) {
			return
		}
		if part.Text = scale(part, l); part.Text == nil {
			return
		}
		if scaled, _ := decode(part); scaled == nil || longerSide(scaled) > l.side {
			t.Fatalf("the image became %s", part.Text)
		}
	})
}
