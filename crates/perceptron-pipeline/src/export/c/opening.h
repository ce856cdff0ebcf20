 * NAME_self_test() gives 0 if this chip and compiler compute what the host did.
 */
#ifndef NAME_PERCEPTRON_H
#define NAME_PERCEPTRON_H

#include <stdint.h>

#ifdef __GNUC__
#define NAME_UNUSED __attribute__((unused))
#define NAME_INLINE __attribute__((always_inline)) static inline
#else
#define NAME_UNUSED
#define NAME_INLINE static inline
#endif

