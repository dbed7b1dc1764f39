package lsq

import (
	"encoding/json"
	"maps"
	"math"
	"math/bits"
	"slices"
)

// Key is a hash that is the same in every process.
type Key uint64

// Ints mixes whole numbers into the key.
func (k Key) Ints(values ...int) Key {
	for _, v := range values {
		k = k.mix(uint64(v))
	}
	return k
}

// Floats mixes the bits of numbers into the key.
func (k Key) Floats(values ...float64) Key {
	for _, v := range values {
		k = k.mix(math.Float64bits(v))
	}
	return k
}

// mix folds the two halves of a 128-bit product by an odd constant.
func (k Key) mix(v uint64) Key {
	const odd = 0x9e3779b97f4a7c15
	high, low := bits.Mul64(bits.RotateLeft64(uint64(k), 23)^v^odd>>1, odd)
	return Key(high ^ low)
}

// Cache keeps the factorisations of one tree for the next. It changes no result. Its JSON is its keys alone, so
// that work is counted after a restart as it would have been without. The zero value is empty.
type Cache struct{ held map[Key]*factorisation }

// find returns a factorisation, perhaps still to be made, and whether the key is known.
func (c *Cache) find(key Key) (f *factorisation, known bool) {
	if c != nil {
		f, known = c.held[key]
	}
	if f == nil {
		f = &factorisation{}
	}
	return f, known
}

func (c *Cache) keep(root *front) {
	if c == nil {
		return
	}
	c.held = map[Key]*factorisation{}
	for pending := []*front{root}; len(pending) > 0; pending = append(pending[1:], pending[0].children...) {
		if f := pending[0]; f.key != 0 {
			c.held[f.key] = f.shared
		}
	}
}

// Release frees the factorisations, and remembers their keys.
func (c *Cache) Release() {
	if c != nil {
		*c = c.Keys()
	}
}

// Keys returns a copy that holds no factorisation.
func (c Cache) Keys() Cache {
	keys := Cache{make(map[Key]*factorisation, len(c.held))}
	for key := range c.held {
		keys.held[key] = nil
	}
	return keys
}

// MarshalJSON writes the keys.
func (c Cache) MarshalJSON() ([]byte, error) { return json.Marshal(slices.Sorted(maps.Keys(c.held))) }

// UnmarshalJSON reads the keys.
func (c *Cache) UnmarshalJSON(text []byte) error {
	var keys []Key
	err := json.Unmarshal(text, &keys)
	c.held = map[Key]*factorisation{}
	for _, key := range keys {
		c.held[key] = nil
	}
	return err
}
