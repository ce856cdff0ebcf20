
/* Rounds to float here, so that the compiler cannot fuse or reorder what the host kept apart. */
NAME_INLINE float NAME_round(float value) {
#if defined(__GNUC__) && defined(__arm__) && defined(__ARM_FP)
    __asm__("" : "+t"(value));
    return value;
#else
    volatile float rounded = value;
    return rounded;
#endif
}

NAME_INLINE uint32_t NAME_bits(float value) {
    union { float value; uint32_t bits; } both;
    both.value = value;
    return both.bits;
}

NAME_INLINE int NAME_is_finite(float value) {
    return (NAME_bits(value) & 0x7f800000u) != 0x7f800000u;
}
