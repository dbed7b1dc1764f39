// Fourier transforms of eight lines at once, one in each lane of a vector, by Stockham's algorithm. No sum runs across
// lanes, so all instruction sets give the same bits wherever they fuse multiplication and addition.

#define LANES 8
#define UNROLLED _Pragma("GCC unroll 8")
#define INLINE static inline __attribute__((always_inline))

typedef double vector __attribute__((vector_size(8 * LANES), aligned(8)));
typedef double pair __attribute__((vector_size(16), aligned(8)));
typedef struct { vector re, im; } lanes;
typedef struct { double re, im; } number;

#define SUM(a, b) ((lanes){(a).re + (b).re, (a).im + (b).im})
#define DIFFERENCE(a, b) ((lanes){(a).re - (b).re, (a).im - (b).im})
#define TIMES(a, w) ((lanes){(a).re * (w).re - (a).im * (w).im, (a).re * (w).im + (a).im * (w).re})

// TRANSPOSED turns eight complex numbers into their real and imaginary parts, in another order, and back.
#define EVERY_OTHER(z, i) ((vector){z.re[i], z.im[i], z.re[i + 2], z.im[i + 2], z.re[i + 4], z.im[i + 4], z.re[i + 6], z.im[i + 6]})
#define TRANSPOSED(z) ((lanes){EVERY_OTHER(z, 0), EVERY_OTHER(z, 1)})
#define PARTS(p) (p)[0], (p)[1]
#define FOUR(at, i) {PARTS(at[(i)[0]]), PARTS(at[(i)[1]]), PARTS(at[(i)[2]]), PARTS(at[(i)[3]])}

// A stage splits each of s interleaved transforms into r of length m. roots[2k] is exp(-2πik/(r m s)).
INLINE void stage4(const lanes *restrict x, lanes *restrict y, long m, long s, const number *roots) {
	for (long p = 0; p < m; p++) {
		number w1 = roots[2 * p * s], w2 = roots[4 * p * s], w3 = roots[6 * p * s];
		for (long q = 0; q < s; q++) {
			const lanes *in = x + q + s * p;
			lanes *out = y + q + 4 * s * p;
			lanes a = SUM(in[0], in[2 * s * m]), b = DIFFERENCE(in[0], in[2 * s * m]);
			lanes c = SUM(in[s * m], in[3 * s * m]), d = DIFFERENCE(in[s * m], in[3 * s * m]);
			lanes first = {b.re + d.im, b.im - d.re}, second = DIFFERENCE(a, c), third = {b.re - d.im, b.im + d.re};
			out[0] = SUM(a, c), out[s] = TIMES(first, w1), out[2 * s] = TIMES(second, w2), out[3 * s] = TIMES(third, w3);
		}
	}
}

// The outputs k and r - k share their sums of cosines and of sines.
INLINE void stage(const lanes *restrict x, lanes *restrict y, long r, long m, long s, const number *roots) {
	for (long p = 0; p < m; p++)
		for (long q = 0; q < s; q++) {
			const lanes *in = x + q + s * p;
			lanes *out = y + q + r * s * p;
			UNROLLED for (long k = 0; 2 * k <= r; k++) {
				lanes even = in[0], odd = {{0}, {0}};
				UNROLLED for (long j = 1; 2 * j <= r; j++) {
					number w = roots[2 * (j * k % r) * m * s];
					lanes a = in[j * s * m], b = 2 * j < r ? in[(r - j) * s * m] : (lanes){{0}, {0}};
					even.re += w.re * (a.re + b.re), even.im += w.re * (a.im + b.im);
					odd.re -= w.im * (a.im - b.im), odd.im += w.im * (a.re - b.re);
				}
				lanes first = SUM(even, odd), second = DIFFERENCE(even, odd);
				out[k * s] = m > 1 ? TIMES(first, roots[2 * p * k * s]) : first;
				if (k > 0 && 2 * k < r) out[(r - k) * s] = m > 1 ? TIMES(second, roots[2 * p * (r - k) * s]) : second;
			}
		}
}

// untangle turns the transform of n pairs of real values, each taken as a complex one, into that of the 2n values.
// With real and imaginary parts swapped it also does the reverse, but for the first entry.
INLINE void untangle(const lanes *restrict x, lanes *restrict y, long n, const number *roots, int inverse) {
	double sign = inverse ? -1 : 1;
	for (long k = 0; k < n; k++) {
		lanes mirror = x[k ? n - k : 0];
		mirror.re *= sign, mirror.im *= -sign;
		lanes even = SUM(x[k], mirror), odd = DIFFERENCE(x[k], mirror), turned = TIMES(odd, roots[k]);
		y[k] = (lanes){even.re + turned.im, even.im - turned.re};
	}
	if (inverse) y[0] = (lanes){x[0].im, x[0].im};
}

// The inverse transform is the forward one with real and imaginary parts swapped before and after.
INLINE void transform(pair *data, long n, long step, long count, long apart, int real, int inverse, double scale,
                      const number *roots, lanes *x) {
	lanes *y = x + n, *spare;
#define SWAP (spare = x, x = y, y = spare)
	long line[LANES]; // Spare lanes repeat the last line.
	for (long l = 0; l < LANES; l++) line[l] = (l < count ? l : count - 1) * apart;
	int adjacent = apart == 1 && count == LANES;
	for (long j = 0; j < n; j++) {
		const pair *at = data + j * step;
		lanes z = adjacent ? *(const lanes *)at : (lanes){FOUR(at, line), FOUR(at, line + 4)};
		z = TRANSPOSED(z);
		x[j] = inverse ? (lanes){z.im, z.re} : z;
	}
	if (real && inverse) untangle(x, y, n, roots, 1), SWAP;
	for (long m = n, s = 1, r; m > 1; m /= r, s *= r, SWAP) {
		if (m % (r = 4) == 0) {
			stage4(x, y, m / r, s, roots);
			continue;
		}
		for (r = 2; m % r; r++) {}
#define CASE(radix) case radix: stage(x, y, radix, m / radix, s, roots); break;
		switch (r) { // A radix that is known is unrolled.
			CASE(2) CASE(3) CASE(5) CASE(7)
			default: stage(x, y, r, m / r, s, roots);
		}
	}
	if (real && !inverse) untangle(x, y, n, roots, 0), SWAP;
	for (long j = 0; j < n; j++) {
		pair *at = data + j * step;
		lanes z = {scale * (inverse ? x[j].im : x[j].re), scale * (inverse ? x[j].re : x[j].im)};
		z = TRANSPOSED(z);
		if (adjacent) {
			*(lanes *)at = z;
			continue;
		}
		UNROLLED for (int l = 0; l < 4; l++) {
			at[line[l]] = (pair){z.re[2 * l], z.re[2 * l + 1]};
			at[line[l + 4]] = (pair){z.im[2 * l], z.im[2 * l + 1]};
		}
	}
}

#define PARAMETERS double *data, long n, long step, long count, long apart, int real, int inverse, double scale, const double *roots, double *work
#define ARGUMENTS data, n, step, count, apart, real, inverse, scale, roots, work
#define VERSION(name) static void name(PARAMETERS) { \
	transform((pair *)data, n, step, count, apart, real, inverse, scale, (const number *)roots, (lanes *)work); }

VERSION(portable)
#ifdef __x86_64__
__attribute__((target("avx2,fma"))) VERSION(avx2)
__attribute__((target("avx512f,fma"))) VERSION(avx512)
#endif

void fourier_lines(PARAMETERS) {
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx512f")) return avx512(ARGUMENTS);
	if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return avx2(ARGUMENTS);
#endif
	portable(ARGUMENTS);
}
