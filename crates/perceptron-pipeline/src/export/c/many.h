
/* A tie goes to the later class. */
NAME_UNUSED static inline int NAME_predict($ROW) {
    int winner = -1;
    $SCORE best = 0;
    $MAP
    for (int plane = 0; plane < NAME_PLANES; plane++) {
        const $SCORE score = NAME_score($X, plane);
        $FINITE
        if ($TAUGHT(winner < 0 || score >= best)) {
            winner = plane;
            best = score;
        }
    }
    return winner;
}
