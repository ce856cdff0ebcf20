
/* 0 if each known row gets the host's class and very score, else the row's number from 1. */
NAME_UNUSED static inline int NAME_self_test(void) {
    for (int row = 0; row < NAME_KNOWN; row++) {
        /* Read at run time, or the compiler would answer for the chip. */
        const $VALUE *volatile known = NAME_known[row];
        const $VALUE *$X = known;
        if (NAME_predict($X) != NAME_known_classes[row]) return row + 1;
        $MAP
        if ($BITS(NAME_score($X, NAME_PLANES - 1)) != NAME_known_scores[row]) return row + 1;
    }
    return 0;
}

#endif
