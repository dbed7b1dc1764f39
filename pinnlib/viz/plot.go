package viz

import (
	"cmp"
	"math"
	"slices"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

// Plot says what to draw of a model. The zero value draws its fields, and the streamlines of a flow.
type Plot struct {
	// Title is the problem's equations and constants if empty.
	Title string
	// Expressions are drawn in place of the fields. The name of an equation stands for its residual.
	Expressions []string
	// Flow is two expressions whose streamlines are drawn: the components along the two axes shown.
	Flow [2]string
	// At fixes axes by name.
	At map[string]float64
}

const (
	plotPoints  = 40_000 // of a map, for about two pixels to a point
	framePoints = 12_000
	frames      = 25
)

// Figure draws curves if one axis is free, and maps if two are. Of more it draws three slices, as [Solution] does.
func (p Plot) Figure(m *pinnlib.Model) (Figure, error) {
	s, err := p.scene(m, false)
	if err != nil {
		return Figure{}, err
	}
	views, err := s.views(plotPoints)
	if err != nil {
		return Figure{}, err
	}
	groups, err := s.panels(views, false)
	return s.figure(cmp.Or(p.Title, titleOf(m.Problem())), groups, nil), err
}

// Animation draws the first one or two free axes of space as time goes by, on scales that stay the same.
func (p Plot) Animation(m *pinnlib.Model) (Animation, error) {
	s, err := p.scene(m, true)
	if err != nil {
		return nil, err
	}
	views, err := s.views(framePoints)
	if err != nil {
		return nil, err
	}
	groups, err := s.panels(views[:frames], true)
	if err != nil {
		return nil, err
	}
	animation := make(Animation, frames)
	for i := range animation {
		var frame [][]Panel
		for _, group := range groups {
			frame = append(frame, group[i:i+1])
		}
		animation[i] = s.figure(cmp.Or(p.Title, titleOf(m.Problem())), frame, nil)
	}
	return animation, nil
}

// scene is a plot that has been checked against its model.
type scene struct {
	model    *pinnlib.Model
	names    []string  // of what is drawn
	fields   bool      // the names are fields
	flow     [2]string // or empty
	sides    []side    // the one or two axes shown
	sections []section // where the other axes are fixed
}

// section is a value for each axis that is not shown.
type section struct {
	fixed [][]float64 // by axis; nil for a side
	where string      // follows a panel's title
}

func (p Plot) scene(m *pinnlib.Model, animated bool) (*scene, error) {
	if m == nil {
		return nil, usererror.Input("there is no model to draw; check the error from Solve")
	}
	problem := m.Problem()
	s := &scene{model: m, names: p.Expressions, flow: p.Flow}
	if err := s.cut(problem.Domain, p.At, animated); err != nil {
		return nil, err
	}
	if p.Flow != [2]string{} && len(s.sides) != 2 {
		return nil, usererror.Input("streamlines need two free axes, and only %s is", s.sides[0].Name)
	}
	if s.fields = len(p.Expressions) == 0 && p.Flow == [2]string{}; s.fields {
		if s.names = problem.Fields; len(s.sides) == 2 {
			s.flow = velocityOf(problem, s.sides[0].Name, s.sides[1].Name)
		}
	}
	return s, nil
}

// panels is, for each name and then for the flow, a panel for each view. The panels of whole views share their scale
// if they must, or if none would look blank.
func (s *scene) panels(views []view, mustShare bool) (groups [][]Panel, err error) {
	for _, name := range s.names {
		group, label := make([]Panel, len(views)), name
		if s.isResidual(name) {
			label = "residual of " + name
		}
		for i := range views {
			values, err := s.values(&views[i], name)
			if err != nil {
				return nil, err
			}
			group[i] = views[i].panel(label, values, nil)
		}
		groups = append(groups, shareScale(group, len(s.sections), mustShare))
	}
	if s.flow == [2]string{} {
		return groups, nil
	}
	group := make([]Panel, len(s.sections))
	for i := range group {
		if group[i], err = s.flowPanel(&views[i]); err != nil {
			return nil, err
		}
	}
	return append(groups, shareScale(group, len(group), mustShare)), nil
}

func (s *scene) flowPanel(v *view) (Panel, error) {
	var flow [2][]float64
	for k, name := range s.flow {
		var err error
		if flow[k], err = s.values(v, name); err != nil {
			return nil, err
		}
	}
	speed := make([]float64, len(flow[0]))
	for i := range speed {
		speed[i] = math.Hypot(flow[0][i], flow[1][i])
	}
	vector := "(" + s.flow[0] + ", " + s.flow[1] + ")"
	if slices.ContainsFunc(v.sides, side.crowded) { // The lines would turn within a pixel.
		return v.panel("size of "+vector, speed, nil), nil
	}
	h := v.panel("size and streamlines of "+vector, speed, nil).(Heatmap)
	h.Flow = flow
	return h, nil
}

// faintest is the share of a common scale below which a panel would look blank.
const faintest = 0.1

// shareScale puts the first n panels of a group on one scale.
func shareScale(group []Panel, n int, must bool) []Panel {
	all, narrowest := Range{math.Inf(1), math.Inf(-1)}, math.Inf(1)
	for _, panel := range group[:n] {
		var own Range
		if h, ok := panel.(Heatmap); ok {
			own = extent(h.Values)
		} else {
			own = extent(panel.(Lines).Series[0].Y)
		}
		if all = (Range{min(all[0], own[0]), max(all[1], own[1])}); own[1] > own[0] {
			narrowest = min(narrowest, own[1]-own[0])
		}
	}
	if n == 1 || !(all[1] > all[0]) || !must && narrowest < faintest*(all[1]-all[0]) {
		return group
	}
	for i, panel := range group[:n] {
		switch panel := panel.(type) {
		case Heatmap:
			if panel.ColorRange, panel.Diverging = all, straddlesZero(all); panel.Diverging {
				panel.ColorRange = Range{min(all[0], -all[1]), max(-all[0], all[1])}
			}
			group[i] = panel
		case Lines:
			margin := (all[1] - all[0]) / 20
			panel.YRange = Range{all[0] - margin, all[1] + margin}
			group[i] = panel
		}
	}
	return group
}

// wide is the ratio of a map's sides beyond which it takes a row of its own, and wideFigure is then the width in inches.
const wide, wideFigure = 2.5, 9

// figure lays out a row for each group, or packs groups of one, and then packs the rest.
func (s *scene) figure(title string, groups [][]Panel, rest []Panel) Figure {
	f, columns := Figure{Title: title}, 1
	for _, group := range groups {
		columns = max(columns, len(group))
	}
	switch {
	case aspectOf(s.sides) > wide:
		f.Width, columns = wideFigure, 3
		f.Rows = slices.Collect(slices.Chunk(slices.Concat(groups...), 1))
	case columns > 1:
		for _, group := range groups {
			f.Rows = append(f.Rows, append(slices.Clip(group), make([]Panel, columns-len(group))...))
		}
	default:
		rest = append(slices.Concat(groups...), rest...)
		if columns = min(len(rest), 3); len(rest) == 4 {
			columns = 2
		}
		if len(rest) == 1 {
			f.PanelHeight = 3
		}
	}
	for row := range slices.Chunk(rest, max(columns, 1)) {
		f.Rows = append(f.Rows, row)
	}
	return f
}
