// Elementary functions that give the same bits on every platform. They use only IEEE 754 addition, subtraction,
// multiplication, division and square root, and assume binary64 evaluation, rounding to nearest, subnormals, and no
// contraction into fused multiply-adds.
//
// Each is within 1 ULP over its whole domain, and exact where the true result is representable. Special values are
// those of C's Annex F; a NaN result is always GES_BINARY64_NAN; `errno` is never set.
//
// The runtime must call no inexact function of <math.h>. The exact ones (sqrt, fabs, floor, ceil, trunc, fmod) are
// fine.
#ifndef GES_BASE_MATHS_H
#define GES_BASE_MATHS_H

#define GES_PI 3.141592653589793

double ges_sin(double radians);
double ges_cos(double radians);
double ges_tan(double radians);
double ges_asin(double x);
double ges_acos(double x);
double ges_atan(double x);
double ges_atan2(double y, double x);
double ges_exp(double x);
double ges_ln(double x);

/// Also the language's `sqrt` and `cbrt`, which are powers with the binary64 exponents 0.5 and 1.0 / 3.
double ges_pow(double base, double exponent);
/// fmod, for a finite dividend and a divisor that is not zero.
double ges_fmod(double dividend, double divisor);

#endif
