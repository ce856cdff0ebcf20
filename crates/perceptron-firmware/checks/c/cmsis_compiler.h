/* The little of CMSIS-Core that CMSIS-DSP's headers need. */
#include <arm_acle.h>

#define __STATIC_FORCEINLINE __attribute__((always_inline)) static inline
#define __STATIC_INLINE static inline
#define __ALIGNED(bytes) __attribute__((aligned(bytes)))
#define __SMLALD __smlald
