
/* Lane j sums terms j, j + 16, ...; then the lanes are summed in a fixed tree. */
static inline float NAME_$FUNCTION(const float *a, const float *x) {
    enum { length = NAME_$LENGTH, used = length < 16 ? length : 16 };
    float lanes[16];
    for (int j = 0; j < used; j++) {
        int32_t i = j;
        float sum = NAME_round($TERM);
        while ((i += 16) < length) sum = NAME_round(sum + NAME_round($TERM));
        lanes[j] = sum;
    }
    for (int j = used; j < 4; j++) lanes[j] = 0.0f;
    for (int j = used - 1; j >= 4; j--) {
        const int into = j - (j >= 8 ? 8 : 4);
        lanes[into] = NAME_round(lanes[into] + lanes[j]);
    }
    return NAME_round(NAME_round(lanes[0] + lanes[1]) + NAME_round(lanes[2] + lanes[3]));
}
