/* A model may flush subnormals to zero, as linking with -Ofast does, or round another way. A
 * reduction's kernels run in the default mode all the same, and the model then gets its own back.
 */
#ifndef HALOGEN_FLOAT_MODE_H
#define HALOGEN_FLOAT_MODE_H

#ifdef __x86_64__
#include <xmmintrin.h>

/* The bits of MXCSR for flush-to-zero, rounding and denormals-are-zero. <fenv.h> takes far longer.
 */
#define HALOGEN_MODE_BITS 0xE040U

typedef unsigned halogen_float_mode;

static inline void halogen_enter_default_mode(halogen_float_mode *saved)
{
    *saved = _mm_getcsr() & HALOGEN_MODE_BITS;
    if (*saved) _mm_setcsr(_mm_getcsr() & ~HALOGEN_MODE_BITS);
}

static inline void halogen_restore_mode(const halogen_float_mode *saved)
{
    if (*saved) _mm_setcsr(_mm_getcsr() | *saved);
}
#else
#include <fenv.h>

typedef fenv_t halogen_float_mode;

static inline void halogen_enter_default_mode(halogen_float_mode *saved)
{
    fegetenv(saved);
    fesetenv(FE_DFL_ENV);
}

static inline void halogen_restore_mode(const halogen_float_mode *saved)
{
    fesetenv(saved);
}
#endif

#endif
