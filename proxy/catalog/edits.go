package catalog

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// Edits are the user's values for one model, as text by field name.
type Edits = map[string]string

// PricesField is a shorthand that sets the four prices at once:
// "INPUT/OUTPUT[/CACHED[/CACHE_WRITE]]" or "input=3,output=15".
const PricesField = "prices"

func priceFields() []string {
	return []string{inputPriceField, outputPriceField, cachedPriceField, writePriceField}
}

// ParseEdit checks one field and value as a person types them. It returns what
// to store: one entry, or several for PricesField.
func ParseEdit(name, value string) (Edits, error) {
	if fieldName(name) == PricesField {
		return parsePrices(value)
	}
	field, err := FindField(name)
	if err != nil {
		return nil, err
	}
	stored, err := field.Parse(value)
	if err != nil {
		return nil, err
	}
	return Edits{field.Name: stored}, nil
}

// EditError is an unusable value, with its field's name as it was typed.
type EditError struct {
	Field string
	Err   error
}

func (e *EditError) Error() string { return e.Err.Error() }

// ParseEdits checks several edits, and returns the usable ones in the form that
// is stored. The error holds an *EditError for each of the others.
func ParseEdits(typed Edits) (Edits, error) {
	stored := Edits{}
	var faults []error
	// Backwards, so that a single price wins over PricesField, which sorts after them all.
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(typed))) {
		parsed, err := ParseEdit(name, typed[name])
		if err != nil {
			faults = append(faults, &EditError{name, err})
		}
		maps.Copy(stored, parsed)
	}
	return stored, errors.Join(faults...)
}

// ResetField removes the user's value for one field from edits.
func ResetField(edits Edits, name string) error {
	names := priceFields()
	if fieldName(name) != PricesField {
		field, err := FindField(name)
		if err != nil {
			return err
		}
		names = []string{field.Name}
	}
	maps.DeleteFunc(edits, func(stored, _ string) bool {
		return slices.Contains(names, fieldName(stored)) || fieldName(stored) == fieldName(name)
	})
	return nil
}

func parsePrices(text string) (Edits, error) {
	if strings.Contains(text, "/") && strings.Contains(text, ",") {
		return nil, fmt.Errorf("%s: write prices with a decimal point, such as 0.28/0.42", PricesField)
	}
	names := priceFields()
	parts := strings.FieldsFunc(strings.NewReplacer(" = ", "=", ": ", "=", ":", "=", `"`, "").Replace(text), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("/,{}", r)
	})
	if len(parts) < 2 || len(parts) > len(names) {
		return nil, fmt.Errorf("%s: give US dollars for a million tokens as INPUT/OUTPUT[/CACHED[/CACHE_WRITE]], such as 3/15/0.3", PricesField)
	}
	// Prices left out become unknown, so that none lingers from another price list.
	stored := Edits{cachedPriceField: "", writePriceField: ""}
	for i, part := range parts {
		name := names[i]
		if label, price, named := strings.Cut(part, "="); named {
			name, part = strings.TrimSuffix(label, "_price")+"_price", price
		}
		parsed, err := ParseEdit(name, part)
		if err != nil {
			return nil, err
		}
		maps.Copy(stored, parsed)
	}
	return stored, nil
}
