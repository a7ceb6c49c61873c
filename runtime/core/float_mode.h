/* A model may flush subnormals to zero, as linking with -Ofast does, round another way, or trap.
 * Kernels that round run in the default mode all the same, and the model then gets its own. */
#ifndef HALOGEN_FLOAT_MODE_H
#define HALOGEN_FLOAT_MODE_H

#ifdef __x86_64__
#include <xmmintrin.h>

/* All of MXCSR but its flags, and the default: only traps masked. <fenv.h> takes far longer. */
#define HALOGEN_MODE_BITS 0xFFC0U
#define HALOGEN_DEFAULT_MODE 0x1F80U

typedef unsigned halogen_float_mode;

static inline void halogen_enter_default_mode(halogen_float_mode *saved)
{
    *saved = _mm_getcsr();
    if ((*saved & HALOGEN_MODE_BITS) != HALOGEN_DEFAULT_MODE) _mm_setcsr(HALOGEN_DEFAULT_MODE);
}

static inline void halogen_restore_mode(const halogen_float_mode *saved)
{
    if ((*saved & HALOGEN_MODE_BITS) != HALOGEN_DEFAULT_MODE) _mm_setcsr(*saved);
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
