package proxytest

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"math/rand/v2"
)

// NoisyPNG returns a grey picture that takes about a byte for each pixel, because noise does not compress.
func NoisyPNG(width, height int, seed uint64) []byte {
	picture := image.NewGray(image.Rect(0, 0, width, height))
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(picture.Pix)
	var encoded bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&encoded, picture) // A buffer cannot fail.
	return encoded.Bytes()
}

// DataURL returns a PNG as Codex sends it.
func DataURL(picture []byte) string {
	return "data:image/png;base64," + base64.StdEncoding.EncodeToString(picture)
}
