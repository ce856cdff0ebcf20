
NAME_INLINE float NAME_power_of_two(int exponent) {
    union { uint32_t bits; float value; } both;
    both.bits = (uint32_t)(127 + exponent) << 23;
    return both.value;
}

/* exp(-t) for t >= 0. The method and constants are fdlibm's, as on the host, since C libraries
 * round expf differently: exp(-t) = 2^-k exp(r), with a rational function for the small r. */
static inline float NAME_decay(float t) {
    const uint32_t size = NAME_bits(t) & 0x7fffffffu;
    if (size >= 0x42cff1b5u) return 0.0f;
    if (size <= 0x39000000u) return NAME_round(1.0f - t);
    const int k = size <= 0x3f851592u ? size > 0x3eb17218u
                                      : (int)NAME_round(NAME_round(1.442695f * t) + 0.5f);
    const float high = NAME_round(NAME_round((float)k * 0.69314575f) - t);
    const float low = NAME_round((float)k * 1.4286068e-6f);
    const float r = NAME_round(high + low), square = NAME_round(r * r);
    const float series = NAME_round(0.16666625f - NAME_round(square * 0.0027667333f));
    const float c = NAME_round(r - NAME_round(square * series));
    const float ratio = NAME_round(NAME_round(r * c) / NAME_round(2.0f - c));
    const float y = NAME_round(1.0f + NAME_round(NAME_round(ratio + low) + high));
    /* In two steps, so that a result below the normal range is rounded once. */
    return NAME_round(NAME_round(y * NAME_power_of_two(64 - k)) * NAME_power_of_two(-64));
}
