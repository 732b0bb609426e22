package settings

import (
	"errors"
	"net/url"
)

// ModelData says when and from where public data on models is fetched.
type ModelData struct {
	Update string `toml:"update,omitempty"` // "daily", or empty for only when asked
	URL    string `toml:"url,omitempty"`    // a mirror; empty for Catwalk's own address
}

// Daily reports whether the user has asked for daily updates.
func (d ModelData) Daily() bool { return d.Update == "daily" }

// parseMirrorURL keeps the path as it is, because it names a file and not an API.
func parseMirrorURL(text string) (string, error) {
	address, err := url.Parse(text)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return "", errors.New("the URL should look like https://mirror.example.com/providers.json")
	}
	if address.User != nil {
		return "", errors.New("the URL holds a password, which is never kept in the settings")
	}
	return text, nil
}
