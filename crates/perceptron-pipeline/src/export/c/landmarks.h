
static inline float NAME_similarity(float measure) {
    $FINISH
}

/* Fills `mapped` with the similarities of the scaled row to each landmark, and returns it. */
static inline const float *NAME_map(const float *x, float *mapped) {
    float scaled[NAME_FEATURES];
    for (int32_t i = 0; i < NAME_FEATURES; i++) {
        scaled[i] = NAME_round(NAME_feature_scale[i] * NAME_round(x[i] - NAME_feature_centre[i]));
    }
    for (int i = 0; i < NAME_INPUTS; i++) {
        mapped[i] = NAME_similarity(NAME_measure(NAME_landmarks[i], scaled));
    }
    return mapped;
}
