/* A perceptron of 60 features, as it would be written on CMSIS-DSP. */
#include "dsp/basic_math_functions.h"

enum { N = 60 };

int cmsis_f32_dot_60x2(const float *w, const float *x) {
    float score;
    arm_dot_prod_f32(w, x, N, &score);
    return score >= 0.0f;
}

/* The state is the weights, the means and the inverse deviations. */
int cmsis_f32_predict_60x2(const float (*state)[N], const float *x) {
    float z[N], score;
    arm_sub_f32(x, state[1], z, N);
    arm_mult_f32(z, state[2], z, N);
    arm_dot_prod_f32(state[0], z, N, &score);
    return score >= 0.0f;
}

/* The bias follows the weights. */
int cmsis_f32_learn_60x2(float *w, const float *x, unsigned label) {
    const float y = label ? 1.0f : -1.0f;
    float change[N], score;
    arm_dot_prod_f32(w, x, N, &score);
    if (y * (score + w[N]) > 0.0f) return 0;
    arm_scale_f32(x, y, change, N);
    arm_add_f32(w, change, w, N);
    w[N] += y;
    return 1;
}

int cmsis_i16_predict_60x2(const q15_t *w, const q15_t *q) {
    q63_t score;
    arm_dot_prod_q15(w, q, N, &score);
    return score >= 0;
}
