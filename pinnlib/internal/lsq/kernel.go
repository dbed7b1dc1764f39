package lsq

/*
#cgo CFLAGS: -O2
#cgo LDFLAGS: -lm
#cgo noescape lsq_gather
#cgo noescape lsq_scatter
#cgo nocallback lsq_gather
#cgo nocallback lsq_scatter
int lsq_widest(void);
void lsq_gather(int lanes, const double *a, long rows, const double *x, double *w);
void lsq_scatter(int lanes, const double *a, long rows, const double *w, double *x);
void lsq_factor(int lanes, double *a, long rows, double *t, double *r);
void lsq_reflect(int lanes, const double *v, const double *t, long rows, double *a, double *b, double *c);
*/
import "C"

import "unsafe"

// A panel is eight columns, row-major. The loops over panels are in C, since Go's compiler has no vector
// instructions, and the matrices are too many and too small for XLA, which compiles each shape.
const width = 8

// lanes is the length of the processor's vectors.
var lanes = C.lsq_widest()

func doubles(x []float64) *C.double { return (*C.double)(unsafe.SliceData(x)) }

func rowsOf(panel []float64) C.long { return C.long(len(panel) / width) }

// gather gives panelᵀ x.
func gather(panel, x []float64) (w [width]float64) {
	C.lsq_gather(lanes, doubles(panel), rowsOf(panel), doubles(x[:len(panel)/width]), doubles(w[:]))
	return w
}

// scatter takes panel·w from x.
func scatter(panel, w, x []float64) {
	C.lsq_scatter(lanes, doubles(panel), rowsOf(panel), doubles(w[:width]), doubles(x[:len(panel)/width]))
}

// factorPanel replaces a panel by the V of its reflectors I - V T Vᵀ, and gives T and the triangle R.
func factorPanel(panel, t, r []float64) {
	C.lsq_factor(lanes, doubles(panel), rowsOf(panel), doubles(t), doubles(r))
}

// reflectPanels applies the transposed reflectors to up to three panels, each at least as long as V.
func reflectPanels(v, t []float64, panels [strip][]float64) {
	C.lsq_reflect(lanes, doubles(v), doubles(t), rowsOf(v), doubles(panels[0]), doubles(panels[1]), doubles(panels[2]))
}
