//! Every SIMD level that the machine has, bit for bit against the scalar definition.

use std::{vec, vec::Vec};

use proptest::{collection, prelude::*, test_runner::RngSeed};

use super::*;

/// The bits of every operation on three inputs.
#[inline(always)]
fn results(math: impl Arithmetic, [a, b, c]: [&[f32]; 3], padding: usize) -> Vec<u32> {
    let mut all = vec![
        math.dot(a, b),
        math.sum::<CentredProduct, 3>([a, b, c]),
        math.sum::<SquaredDifference, 2>([a, b]),
    ];
    all.push(math.dot(&[a, &vec![3.0; padding]].concat(), b));
    all.extend(math.sum4::<Product, 2>([[a, b], [b, c], [c, a], [c, c]]));
    all.push(math.sum_scattered(a.iter().copied().enumerate().map(|(i, a)| (i * i, a))));
    let start = padding.min(a.len());
    let is_clear = |lead: f32| lead > -60.0 && lead.is_finite();
    let skipped = math.clear_until([a, b], 0.5, -60.0, start);
    assert!((start..skipped).all(|i| is_clear((a[i] + 0.5) * b[i])));
    // Rounded, so that there are ties.
    let scores: Vec<f32> = a.iter().map(|score| score.round()).collect();
    if scores.len() >= 4 {
        let race =
            math.race(scores.len(), padding, |first| *scores[first..].first_chunk().unwrap());
        all.push(race.apart);
        all.extend([race.leader as f32, race.best].iter().filter(|_| !race.apart.is_nan()));
    }
    let mut out = vec![0.0; a.len() + padding];
    math.map::<CentredProduct, 3>(&mut out, [a, b, c]);
    all.extend(&out);
    math.add_scaled(&mut out, -0.3, c);
    all.extend(&out);
    all.iter()
        .map(|value| if value.is_nan() { u32::MAX } else { (value + 0.0).to_bits() })
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn every_level_matches_the_definition(
        elements in prop_oneof![
            3 => collection::vec([-9f32..9.0, -9f32..9.0, -9f32..9.0], 0..140),
            1 => collection::vec([prop::num::f32::ANY; 3], 0..20),
        ],
        padding in 0..20usize,
    ) {
        let [a, b, c]: [Vec<f32>; 3] = [0, 1, 2].map(|i| elements.iter().map(|e| e[i]).collect());
        let expected = results(Scalar, [&a, &b, &c], padding);
        for level in simd::levels() {
            let found = dispatch!(level, math => results(math, [&a, &b, &c], padding));
            prop_assert_eq!(&found, &expected, "{}", simd::name(level));
        }
    }
}

#[test]
fn roots_are_those_of_a_chip() {
    for value in (0..=f32::INFINITY.to_bits()).step_by(4099).map(f32::from_bits) {
        assert_eq!(sqrt(value).to_bits(), libm::sqrtf(value).to_bits());
    }
}

#[test]
fn the_order_of_summation_is_the_documented_one() {
    // 2²⁴ swallows a lone 1, so the sum shows which terms met first.
    let sum_with_ones_at = |places: [usize; 2]| {
        let mut terms = [0.0; 40];
        terms[0] = 16_777_216.0;
        places.into_iter().for_each(|place| terms[place] = 1.0);
        Scalar.dot(&terms, &[1.0; 40]) - terms[0]
    };
    for together in [[8, 24], [4, 12], [1, 5], [2, 3]] {
        assert_eq!(sum_with_ones_at(together), 2.0);
    }
    for apart in [[16, 32], [8, 16], [4, 8], [1, 4], [1, 2]] {
        assert_eq!(sum_with_ones_at(apart), 0.0);
    }
}
