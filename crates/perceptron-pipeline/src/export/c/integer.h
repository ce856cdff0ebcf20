
/* `scaled` less the feature's zero, saturating. */
static inline int16_t NAME_centred(int32_t scaled, int32_t zero) {
    if (scaled >= zero + 32767) return 32767;
    if (scaled <= zero - 32768) return -32767 - 1;
    return (int16_t)(scaled - zero);
}

/* q = x * 2^shift - zero. Values far out of the training range saturate, infinity too.
 * NaN is a missing value, and takes the training mean. */
NAME_UNUSED static inline void NAME_quantize(const float *x, int16_t *q) {
    for (int32_t i = 0; i < NAME_FEATURES; i++) {
        union { uint32_t bits; float value; } both;
        both.bits = (uint32_t)(127 + NAME_shifts[i]) << 23;
        both.value *= x[i];
        const uint32_t size = both.bits & 0x7fffffffu;
        if (size > 0x7f800000u) q[i] = 0;
        else if (size >= 0x4f000000u) q[i] = both.bits >> 31 ? -32767 - 1 : 32767;
        else q[i] = NAME_centred((int32_t)both.value, NAME_zeros[i]);
    }
}

/* The same for whole numbers, with no floating point. */
NAME_UNUSED static inline void NAME_quantize_counts(const int32_t *x, int16_t *q) {
    for (int32_t i = 0; i < NAME_FEATURES; i++) {
        const int shift = NAME_shifts[i];
        const uint32_t most = 0x7fffffffu;
        uint32_t size = x[i] < 0 ? 0u - (uint32_t)x[i] : (uint32_t)x[i];
        if (shift < 0) size = shift < -31 ? 0 : size >> -shift;
        else if (size != 0) size = shift > 30 || size > most >> shift ? most : size << shift;
        q[i] = NAME_centred(x[i] < 0 ? -(int32_t)size : (int32_t)size, NAME_zeros[i]);
    }
}

/* No input can overflow this sum: 32768 * sum |weight| + |bias| is below 2^31. */
static inline int32_t NAME_score(const int16_t *q, int plane) {
    int32_t sum = NAME_bias[plane];
#if defined(__GNUC__) && defined(__ARM_FEATURE_SIMD32) && NAME_FEATURES >= 4
    /* Two products an instruction. */
    enum { paired = NAME_FEATURES / 4 * 4 };
    for (int32_t block = 0; block < paired; block += 4) {
        for (int i = 0; i < 4; i += 2) {
            uint32_t weights, inputs;
            __builtin_memcpy(&weights, &NAME_weights[plane][block + i], 4);
            __builtin_memcpy(&inputs, &q[block + i], 4);
            __asm__("smlad %0, %1, %2, %0" : "+r"(sum) : "r"(weights), "r"(inputs));
        }
    }
#else
    enum { paired = 0 };
#endif
    for (int32_t i = paired; i < NAME_FEATURES; i++) sum += (int32_t)NAME_weights[plane][i] * q[i];
    return sum;
}
