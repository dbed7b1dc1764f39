package fourier

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// stepper takes steps on one grid, by Krogstad's exponential Runge-Kutta method of order four.
type stepper struct {
	*equations
	transform
	pattern
	cell cell

	// rates are N, with the parts that vary in space alone read from columns after the axes.
	rates   []*expr.Expr
	program *expr.Program
	columns system.Points
	jets    []expr.Jet
	factors [][slots][]complex128 // of each jet, by axis and index
	onGrid  spectrum              // the jets, as values once N has been evaluated
	times   []float64
	batches []expr.Env

	symbol      matrices // L
	length      float64  // of the step that half and whole are for
	half, whole phis
	stage       spectrum
	slopes      [4]spectrum
	spare       [3]spectrum // for whoever takes the steps
	work        float64     // of a step
}

// What takes as long as so many operations of a factorisation: any evaluation of N, and for each of its points a
// transform, a product of matrices' entries, an arithmetic operation and a function.
const evaluationWork, transformWork, productWork, arithmeticWork, functionWork = 6e4, 100, 40, 10, 400

func (e *equations) stepper(c cell, g grid) *stepper {
	s := &stepper{equations: e, transform: newTransform(g), pattern: patternOf(len(e.rest), e.linear), cell: c}
	s.columns, s.jets = e.points(c, g, 0), expr.Jets(e.rest...)
	perPoint := transformWork*float64(max(len(s.jets)+len(e.rest), 2*lanes*g[2]/g.points())) + productWork*float64(len(s.products))
	for _, rate := range e.rest {
		s.rates = append(s.rates, rate.Replaced(func(p *expr.Expr) *expr.Expr {
			switch t := e.Time(); {
			case p.Known() && len(p.Args) > 0 && !p.Uses(t, t+1):
				s.columns = append(s.columns, p.Eval(expr.Env{Columns: s.columns}))
				return expr.Column(len(s.columns) - 1)
			case p.Op > expr.OpNeg:
				perPoint += functionWork
			default:
				perPoint += arithmeticWork
			}
			return nil
		}))
	}
	s.program, s.work = expr.Compile(s.rates...), 4*(evaluationWork+perPoint*float64(g.points()))
	for _, jet := range s.jets {
		s.factors = append(s.factors, s.factorsOf(jet))
	}
	s.onGrid, s.stage, s.symbol = newSpectrum(g, len(s.jets)), newSpectrum(g, len(e.rest)), s.matrices(g.modes())
	s.times = make([]float64, min(evaluatedAtOnce, g.points()))
	for from := 0; from < g.points(); from += evaluatedAtOnce {
		s.batches = append(s.batches, s.env(from, min(from+evaluatedAtOnce, g.points())))
	}
	for k := range s.slopes {
		if s.slopes[k], s.whole[k] = s.stage.clone(), s.matrices(g.modes()); k < 3 {
			s.spare[k], s.half[k] = s.stage.clone(), s.matrices(g.modes())
		}
	}
	for _, t := range e.linear {
		entry, factors := s.symbol[slices.Index(s.entries, [2]int{t.row, t.jet.Field})], s.factorsOf(t.jet)
		g.rows(func(at, i, j int) {
			for k, last := range factors[2] {
				entry[at+k] += complex(t.factor, 0) * factors[0][place(i, g[0])] * factors[1][place(j, g[1])] * last
			}
		})
	}
	return s
}

func (s *stepper) factorsOf(jet expr.Jet) (factors [slots][]complex128) {
	for slot, n := range s.shape() {
		for i := range n {
			factors[slot] = append(factors[slot], s.derivative(s.cell, jet, slot, float64(harmonic(i, s.grid[slot]))))
		}
	}
	return factors
}

// linearised gives the terms of N's derivative, whose factors are to be found by the program at the points of an env.
func (s *stepper) linearised(u spectrum, time float64) ([]term, *expr.Program) {
	s.evaluate(s.stage, u, time)
	var terms []term
	var slopes []*expr.Expr
	for row, rate := range s.rates {
		for _, jet := range expr.Jets(rate) {
			terms, slopes = append(terms, term{row: row, jet: jet}), append(slopes, rate.Partial(expr.Field(jet)))
		}
	}
	return terms, expr.Compile(slopes...)
}

// The harmonics from absorbedFrom of a grid's on can be made to decay, the last at absorption times its frequency.
const absorbedFrom, absorption = 0.5, 4

// absorb adds such a decay to L, for the speeds at which N carries u along.
func (s *stepper) absorb(u spectrum, time float64) {
	terms, program := s.linearised(u, time)
	var frequencies [slots]float64
	for _, batch := range s.batches {
		for i, speeds := range program.Eval(batch) {
			for slot, n := range s.grid {
				if a, jet := s.axis(slot), terms[i].jet; a >= 0 && jet.Order[a] == 1 && jet.Order.Total() == 1 && jet.Field == terms[i].row {
					frequencies[slot] = max(frequencies[slot], floats.Norm(speeds, math.Inf(1))*math.Pi*float64(n)/s.cell[slot])
				}
			}
		}
	}
	var ramps [slots][]float64
	for slot, n := range s.grid {
		// What L dissipates by itself need not be absorbed.
		var edge [slots]int
		edge[slot] = (n - 1) / 2
		decay := math.Inf(1)
		for _, entry := range s.symbol[:len(s.rates)] {
			decay = min(decay, max(0, -real(entry[(edge[0]*s.grid[1]+edge[1])*s.grid[2]/2+edge[2]])))
		}
		for k := range n/2 + 1 {
			beyond := max(0, 2*float64(k)/float64(n)-absorbedFrom) / (1 - absorbedFrom)
			ramps[slot] = append(ramps[slot], absorption*max(0, frequencies[slot]-decay)*beyond*beyond)
		}
	}
	for _, entry := range s.symbol[:len(s.rates)] {
		s.rows(func(at, i, j int) {
			for k := range s.grid[2] / 2 {
				entry[at+k] -= complex(ramps[0][max(i, -i)]+ramps[1][max(j, -j)]+ramps[2][k], 0)
			}
		})
	}
}

// evaluate sets out to N(u).
func (s *stepper) evaluate(out, u spectrum, time float64) {
	n := s.shape()
	inParts(n[0]*n[1], max(1, partSize/n[2]), func(from, to int) {
		for j, jet := range s.jets {
			factors := s.factors[j]
			for row := from; row < to; row++ {
				outer := factors[0][row/n[1]] * factors[1][row%n[1]]
				source, target := u.field(jet.Field)[row*n[2]:][:n[2]], s.onGrid.field(j)[row*n[2]:][:n[2]]
				for k, last := range factors[2][:n[2]] {
					target[k] = outer * last * source[k]
				}
			}
		}
	})
	s.inverse(s.onGrid.Values)
	for i := range s.times {
		s.times[i] = time
	}
	inParts(len(s.batches), partSize/evaluatedAtOnce, func(from, to int) {
		results := make([][]float64, len(s.rates))
		for k := from; k < to; k++ {
			for f := range results {
				results[f] = reals(out.field(f))[k*evaluatedAtOnce:]
			}
			s.program.EvalTo(results, s.batches[k])
		}
	})
	s.forward(out.Values)
}

// env has some of the points at which N was last evaluated.
func (s *stepper) env(from, to int) expr.Env {
	env := expr.Env{Columns: s.columns.Slice(from, to), Jets: map[expr.Jet][]float64{}}
	env.Columns[s.Time()] = s.times[:to-from]
	for j, jet := range s.jets {
		env.Jets[jet] = reals(s.onGrid.field(j))[from:to]
	}
	return env
}

// change sets out to what a step adds to u.
func (s *stepper) change(out, u spectrum, time, h float64) {
	if h != s.length {
		s.exponentiate(s.half, s.whole, s.symbol, h)
		s.length = h
	}
	n := s.slopes
	times := func(factor float64, v complex128) complex128 { return complex(factor*real(v), factor*imag(v)) }
	s.evaluate(n[0], u, time)
	s.combine(s.stage, u, func(out []complex128, of, in picker) {
		grow, first, u, n0 := of.entry(s.half[0]), of.entry(s.half[1]), in.field(u), in.field(n[0])
		for k := range out {
			out[k] += grow[k]*u[k] + times(h/2, first[k]*n0[k])
		}
	})
	s.evaluate(n[1], s.stage, time+h/2)
	s.combine(s.stage, s.stage, func(out []complex128, of, in picker) {
		second, n0, n1 := of.entry(s.half[2]), in.field(n[0]), in.field(n[1])
		for k := range out {
			out[k] += times(h, second[k]*(n1[k]-n0[k]))
		}
	})
	s.evaluate(n[2], s.stage, time+h/2)
	s.combine(s.stage, u, func(out []complex128, of, in picker) {
		grow, first, second := of.entry(s.whole[0]), of.entry(s.whole[1]), of.entry(s.whole[2])
		u, n0, n2 := in.field(u), in.field(n[0]), in.field(n[2])
		for k := range out {
			out[k] += grow[k]*u[k] + times(h, first[k]*n0[k]+times(2, second[k]*(n2[k]-n0[k])))
		}
	})
	s.evaluate(n[3], s.stage, time+h)
	s.combine(out, spectrum{}, func(out []complex128, of, in picker) {
		grow, first, second, third := of.entry(s.whole[0]), of.entry(s.whole[1]), of.entry(s.whole[2]), of.entry(s.whole[3])
		u, n0, n1, n2, n3 := in.field(u), in.field(n[0]), in.field(n[1]), in.field(n[2]), in.field(n[3])
		for k := range out {
			middle, end := (n1[k]-n0[k])+(n2[k]-n0[k]), n3[k]-n0[k]
			out[k] += grow[k]*u[k] + times(h, first[k]*n0[k]+second[k]*(middle+middle-end)+times(4, third[k]*(end-middle)))
		}
	})
}

// picker takes a range of the modes of one entry, or of one field.
type picker struct{ index, from, to int }

func (p picker) entry(m matrices) []complex128 { return m[p.index][p.from:p.to] }
func (p picker) field(s spectrum) []complex128 { return s.field(p.index)[p.from:p.to] }

// combine sets out to base, or to zero, and lets add give each row the products of an entry with the fields of its column.
func (s *stepper) combine(out, base spectrum, add func(row []complex128, entry, column picker)) {
	inParts(s.modes(), partSize/8, func(from, to int) {
		for f := range s.rates {
			if base.Values == nil {
				clear(out.field(f)[from:to])
			} else if &out.Values[0] != &base.Values[0] {
				copy(out.field(f)[from:to], base.field(f)[from:to])
			}
		}
		for i, entry := range s.entries {
			add(out.field(entry[0])[from:to], picker{i, from, to}, picker{entry[1], from, to})
		}
	})
}
