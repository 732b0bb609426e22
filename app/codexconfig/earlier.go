package codexconfig

import "patchbay/app/codexconfig/internal/splice"

// EarlierChoice returns the provider and the model that Configure replaced. Either may be empty.
func (c Config) EarlierChoice() (provider, model string) {
	r, err := c.readRecord()
	if err != nil {
		return "", ""
	}
	was, _ := r.original(c)
	values, _ := splice.New("model = " + was.Model).Decode() // An absent key does not parse, which gives "".
	return was.providerID(), values.Text(modelKey)
}
