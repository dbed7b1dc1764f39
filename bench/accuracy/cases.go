package main

// benchmarkCase is one of PINNacle's.
type benchmarkCase struct {
	name string
	// best is the least mean error of any method in the paper's table 3, at second hand; docs/gallery.md has the source.
	best float64
	// of is what is compared with it: the fields, or the unknown function of an inverse case.
	of string
	// mark is set if the problem is not quite PINNacle's, and change then says how.
	mark, change string
}

const corrected, standIn = "†", "‡"

var benchmarkCases = []benchmarkCase{
	{"burgers-1d", 1.33e-2, ofPlain, "", ""},
	{"burgers-2d", 2.60e-1, ofPlain, standIn, "A sum of waves stands in for PINNacle's random start."},
	{"poisson-holes", 1.23e-2, ofPlain, "", ""},
	{"poisson-boltzmann", 1.43e-2, ofPlain, "", ""},
	{"poisson-3d", 1.02e-1, ofPlain, "", ""},
	{"poisson-patchwork", 5.90e-1, ofPlain, corrected + standIn,
		"The equation is in flux form, where PINNacle has `a*laplacian(u)`. Formulas of our own stand in for its random conductivities and sources."},
	{"heat-varying", 2.12e-1, ofPlain, corrected + standIn,
		"The equation is in flux form, which is what PINNacle's data obey, and not `a*laplacian(u)`. A formula of our own stands in for its random pattern."},
	{"heat-multiscale", 1.73e-2, ofPlain, "", ""},
	{"heat-exchanger", 2.39e-2, ofPlain, "", ""},
	{"heat-longtime", 9.99e-1, ofPlain, "", ""},
	{"cavity", 3.60e-2, ofPlain, "", ""},
	{"backstep", 8.24e-2, ofPlain, corrected,
		"The outlet also has `v = 0`, and in place of `p = 0` a pressure that resists backflow, which was fitted to PINNacle's data."},
	{"flow-longtime", 9.70e-1, ofPlain, corrected,
		"The outlet also has `v = 0`. PINNacle's `p = 0` at the start is left out, since the inflow cannot begin without a pressure."},
	{"wave-1d", 9.79e-2, ofPlain, "", ""},
	{"wave-varying", 7.94e-1, ofPlain, corrected + standIn,
		"The equation is in flux form, and a smooth medium stands in for PINNacle's, which jumps between 1 and 12."},
	{"wave-multiscale", 9.82e-1, ofPlain, corrected,
		"The term `-2*pi^2*u` and the initial velocity are added, so that PINNacle's closed form is the solution."},
	{"gray-scott-2d", 7.99e-2, ofPlain, corrected, "It is periodic, where PINNacle states no boundary condition."},
	{"kuramoto-sivashinsky", 9.57e-1, ofPlain, corrected, "It is periodic, where PINNacle states no boundary condition."},
	{"poisson-5d", 4.58e-4, ofPlain, "", ""},
	{"heat-5d", 1.19e-4, ofPlain, "", ""},
	{"poisson-inverse", 1.96e-2, "a", corrected,
		"Two signs in the source are turned, to `2*x - 1` and `2*y - 1`, so that PINNacle's closed form is the solution."},
	{"heat-inverse", 1.19e-2, "a", "", ""},
}

// fastLid is unit-lid at Reynolds number 1,000.
const fastLid, fastLidViscosity = "unit-lid-1000", "0.001"

// flows are the page's other cases, which are scored by published numbers.
var flows = []struct{ name, source string }{{"cylinder", "Nabh"}, {fastLid, "Botella and Peyret"}}

// pageCases names all the cases in the order of the page.
func pageCases() (names []string) {
	for _, c := range benchmarkCases {
		names = append(names, c.name)
	}
	for _, f := range flows {
		names = append(names, f.name)
	}
	return names
}
