package expr

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Place is a part of the domain as it is written. The zero value is all of it.
type Place struct {
	At       map[int]float64 // fixes the axes that are its keys
	On       *Expr           // a region whose surface it is
	Boundary bool            // the domain's boundary in space
	BoxOnly  bool            // of that boundary, the part on the box's faces
	Where    *Expr           // a condition that narrows it
}

// Fixes reports whether the place holds an axis at one value.
func (p Place) Fixes(axis int) bool {
	_, fixed := p.At[axis]
	return fixed
}

// Equal reports whether two places are written alike.
func (p Place) Equal(q Place) bool {
	return maps.Equal(p.At, q.At) && p.Boundary == q.Boundary && p.BoxOnly == q.BoxOnly &&
		Equal(p.On, q.On) && Equal(p.Where, q.Where)
}

// places parses "at ..." or "on ..." and those that "or" adds, if there are any.
func (p *parser) places() (places []Place) {
	onSurface := false
	for more := p.peek() == "at" || p.peek() == "on"; more; more = p.accept("or") {
		if p.fixesAxis() || p.accept("at") {
			onSurface = false
		} else if p.accept("on") {
			onSurface = true
		}
		places = append(places, p.place(onSurface))
	}
	return places
}

func (p *parser) fixesAxis() bool { return p.ahead(1) == "=" && slices.Contains(p.Axes, p.peek()) }

func (p *parser) place(onSurface bool) (place Place) {
	more := true
	if onSurface {
		place = p.surface()
		more = p.accept("and") || p.accept("at")
	}
	for ; more; more = p.accept("and") {
		if p.ahead(1) == "=" {
			p.fix(&place)
		} else {
			p.narrowing = true
			place.Where = p.both(place.Where, p.geometric(p.clause()))
			p.narrowing = false
		}
	}
	if !onSurface && place.At == nil {
		p.fail(errors.New(`a place fixes an axis, as in "at x = 0", or names a surface, as in "on boundary"; ` +
			`a bare "or" starts another place, so put a condition that holds one in brackets`))
	}
	return place
}

func (p *parser) fix(place *Place) {
	axis := p.axis()
	p.expect("=", `write a place as "at x = 0"`)
	value := p.sum().Expanded()
	if value.Op != OpNumber {
		p.fail(errors.New(`the value after "at" must be a constant; for a slanted or curved surface, name a region and write "on" it`))
	}
	if _, twice := place.At[axis]; twice && p.err == nil {
		p.fail(fmt.Errorf(`one place fixes %s twice; join different places with "or"`, p.Axes[axis]))
	}
	if place.At == nil {
		place.At = map[int]float64{}
	}
	place.At[axis] = value.Value
}

// surface parses what follows "on". A problem's own region comes before the words boundary and box.
func (p *parser) surface() Place {
	switch name := p.peek(); {
	case p.kindOf(name) == Region, name == "(", name == "ball" && p.ahead(1) == "(":
		return Place{On: p.region(p.clause())}
	case p.accept("boundary"):
		return Place{Boundary: true}
	case p.accept("box"):
		return Place{Boundary: true, BoxOnly: true}
	case slices.Contains(p.Axes, name):
		p.unexpected(`write "at x = 0" for a fixed coordinate, and put a condition that holds "or" in brackets`)
	}
	choices := []string{"boundary", "box"}
	for _, name := range p.declared {
		if p.kindOf(name) == Region {
			choices = append(choices, name)
		}
	}
	p.unexpected(`after "on", name one of these: ` + strings.Join(choices, ", "))
	return Place{}
}
