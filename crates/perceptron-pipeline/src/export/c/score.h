
static inline float NAME_score(const float *x, int plane) {
    return NAME_round(NAME_dot(NAME_weights[plane], x) + NAME_round(NAME_bias[plane]));
}
