/* The rules that all peers are timed under, and the line that each prints for bench/run:
 *
 *     OPERATION MILLISECONDS ITERATIONS RESIDUAL VARIANT
 *
 * MILLISECONDS is "unconverged" for a solve that missed the tolerance. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

/* Weft's defaults, and the number of products that `weft bench` times. */
#define RELATIVE_TOLERANCE 1e-8
enum { MOST_ITERATIONS = 10000, GMRES_RESTART = 30, TIMED_PRODUCTS = 50 };

double seconds_now(void);

/* `variant` is one word for what the peer ran, such as its matrix format. */
void print_product(double seconds, const char *variant);

/* `residual` is ||b - A x|| / ||b||, recomputed from x. */
void print_solve(const char *method, double seconds, int iterations, double residual,
                 const char *variant);

#endif
