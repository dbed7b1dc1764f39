// The inner loops of the QR factorisation, for vectors of LANES numbers, of which STRIP are reflected at once.
// kernel.c includes this file once for each instruction set. No sum runs across lanes, so all give the same bits
// wherever they fuse multiplication and addition.

typedef double NAME(vector) __attribute__((vector_size(8 * LANES), aligned(8)));
#define vector NAME(vector)
#define PARTS (WIDTH / LANES)

// gather gives w = Aᵀx, for x at a stride. Four partial sums hide the latency of an addition.
TARGET static void NAME(gather)(const double *a, long rows, const double *x, long stride, double *w) {
	const vector *row = (const vector *)a;
	for (int p = 0; p < PARTS; p++) {
		vector sum[4] = {0};
		long i = 0;
		for (; i + 4 <= rows; i += 4)
			UNROLLED for (int k = 0; k < 4; k++) sum[k] += x[(i + k) * stride] * row[(i + k) * PARTS + p];
		for (; i < rows; i++) sum[0] += x[i * stride] * row[i * PARTS + p];
		((vector *)w)[p] = (sum[0] + sum[1]) + (sum[2] + sum[3]);
	}
}

// scatter gives x -= Aw.
TARGET static void NAME(scatter)(const double *restrict a, long rows, const double *restrict w, double *restrict x) {
	for (long i = 0; i < rows; i++) {
		double sum = x[i];
		UNROLLED for (int k = 0; k < WIDTH; k++) sum -= a[i * WIDTH + k] * w[k];
		x[i] = sum;
	}
}

// factor replaces a panel by the V of its reflectors I - V T Vᵀ, and gives T and the panel's triangle R.
TARGET static void NAME(factor)(double *a, long rows, double *t, double *r) {
	for (int j = 0; j < WIDTH; j++) {
		double *pivot = a + j * WIDTH, *below = pivot + WIDTH;
		double dots[WIDTH], keep[WIDTH], add[WIDTH], alpha = pivot[j], beta = alpha, tau = 0, scale = 0;
		NAME(gather)(below, rows - j - 1, below + j, WIDTH, dots);
		if (dots[j] > NEGLIGIBLE) {
			beta = -copysign(sqrt(alpha * alpha + dots[j]), alpha);
			tau = (beta - alpha) / beta;
			scale = 1 / (alpha - beta);
		}
		for (int k = 0; k < WIDTH; k++) {
			dots[k] = pivot[k] + scale * dots[k];
			keep[k] = k != j;
			add[k] = k < j ? 0 : k == j ? scale : -scale * tau * dots[k];
		}
		for (int k = 0; k < j; k++) {
			double sum = 0;
			for (int l = k; l < j; l++) sum += t[k * WIDTH + l] * dots[l];
			t[k * WIDTH + j] = -tau * sum;
		}
		t[j * WIDTH + j] = tau;
		r[j * WIDTH + j] = beta;
		pivot[j] = 1;
		for (int k = j + 1; k < WIDTH; k++) {
			r[j * WIDTH + k] = pivot[k] - tau * dots[k];
			pivot[k] = 0;
		}
		for (long i = 0; i < rows - j - 1; i++) {
			vector *row = (vector *)(below + i * WIDTH);
			double entry = below[i * WIDTH + j];
			UNROLLED for (int p = 0; p < PARTS; p++) {
				vector kept = row[p] * ((vector *)keep)[p];
				row[p] = kept + entry * ((vector *)add)[p];
			}
		}
	}
}

// reflect_columns gives C -= V Tᵀ Vᵀ C for count columns of vectors, with all of VᵀC in registers.
TARGET static inline __attribute__((always_inline)) void NAME(reflect_columns)(
	const double *v, const double *t, long rows, vector *const *c, const int count) {
	vector w[WIDTH][STRIP] = {0};
	for (long i = 0; i < rows; i++)
		UNROLLED for (int k = 0; k < WIDTH; k++)
			UNROLLED for (int s = 0; s < count; s++) w[k][s] += v[i * WIDTH + k] * c[s][i * PARTS];
	UNROLLED for (int k = WIDTH - 1; k >= 0; k--)
		UNROLLED for (int s = 0; s < count; s++) {
			vector sum = {0};
			UNROLLED for (int l = 0; l <= k; l++) sum += t[l * WIDTH + k] * w[l][s];
			w[k][s] = sum;
		}
	for (long i = 0; i < rows; i++) {
		vector row[STRIP];
		UNROLLED for (int s = 0; s < count; s++) row[s] = c[s][i * PARTS];
		UNROLLED for (int k = 0; k < WIDTH; k++)
			UNROLLED for (int s = 0; s < count; s++) row[s] -= v[i * WIDTH + k] * w[k][s];
		UNROLLED for (int s = 0; s < count; s++) c[s][i * PARTS] = row[s];
	}
}

// reflect applies a panel's reflectors to up to three other panels.
TARGET static void NAME(reflect)(const double *v, const double *t, long rows, double *const panels[3]) {
	vector *columns[3 * PARTS];
	int count = 0, at = 0;
	for (int k = 0; k < 3 && panels[k]; k++)
		for (int p = 0; p < PARTS; p++) columns[count++] = (vector *)panels[k] + p;
	for (; at + STRIP <= count; at += STRIP) NAME(reflect_columns)(v, t, rows, columns + at, STRIP);
	for (; at < count; at++) NAME(reflect_columns)(v, t, rows, columns + at, 1);
}

#undef vector
#undef PARTS
#undef NAME
#undef TARGET
#undef LANES
#undef STRIP
