
NAME_UNUSED static inline int NAME_predict($ROW) {
    $MAP
    const $SCORE score = NAME_score($X, 0);
    $FINITE
    return score >= 0;
}
