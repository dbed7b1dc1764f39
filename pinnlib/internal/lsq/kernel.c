#include <math.h>

#define WIDTH 8           // columns of a panel
#define NEGLIGIBLE 1e-280 // a sum of squares that is about to underflow
#define UNROLLED _Pragma("GCC unroll 8")

#define NAME(f) f##_portable
#define TARGET
#define LANES 2
#define STRIP 3
#include "kernel.h"

#ifdef __x86_64__
#define NAME(f) f##_avx2
#define TARGET __attribute__((target("avx2,fma")))
#define LANES 4
#define STRIP 1
#include "kernel.h"

#define NAME(f) f##_avx512
#define TARGET __attribute__((target("avx512f,fma")))
#define LANES 8
#define STRIP 3
#include "kernel.h"

int lsq_widest(void) {
	return __builtin_cpu_supports("avx512f") ? 8 : __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? 4 : 2;
}
#define CHOSEN(f) (lanes == 8 ? f##_avx512 : lanes == 4 ? f##_avx2 : f##_portable)
#else
int lsq_widest(void) { return 2; }
#define CHOSEN(f) f##_portable
#endif

void lsq_gather(int lanes, const double *a, long rows, const double *x, double *w) { CHOSEN(gather)(a, rows, x, 1, w); }
void lsq_scatter(int lanes, const double *a, long rows, const double *w, double *x) { CHOSEN(scatter)(a, rows, w, x); }
void lsq_factor(int lanes, double *a, long rows, double *t, double *r) { CHOSEN(factor)(a, rows, t, r); }
void lsq_reflect(int lanes, const double *v, const double *t, long rows, double *a, double *b, double *c) {
	CHOSEN(reflect)(v, t, rows, (double *const[3]){a, b, c});
}
