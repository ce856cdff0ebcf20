//! Proof, in whole numbers, that the convex hulls of the two classes meet.
//!
//! Rounding-error bounds cannot give it: where the hulls only touch, the slightest error parts them.

use num_bigint::BigInt;
use num_traits::{FromPrimitive, One, Signed, ToPrimitive, Zero};

use super::tableau::{Field, Tableau};
use super::{Problem, WeightedRow, Witness};

const PRIME: u64 = (1 << 31) - 19;

/// Whole numbers modulo [`PRIME`].
impl Field for u64 {
    const ZERO: Self = 0;
    fn plus_product(self, a: Self, b: Self) -> Self {
        (self + a * b) % PRIME
    }
    fn negated(self) -> Self {
        (PRIME - self) % PRIME
    }
    fn inverse(self) -> Self {
        BigInt::from(self).modinv(&PRIME.into()).map_or(0, |inverse| residue(&inverse))
    }
    fn merit(self) -> f64 {
        f64::from(self != 0)
    }
}

fn residue(number: &BigInt) -> u64 {
    (number % PRIME).to_i64().map_or(0, |rest| rest.rem_euclid(PRIME as i64) as u64)
}

/// The witness among `rows`, which are to be independent, if exact weights λ ≥ 0 give Σ λ·y·(x, 1) = 0.
pub(super) fn witness(problem: Problem<'_>, rows: &[usize]) -> Option<Witness> {
    let equation = |j| {
        let value = |i| problem.sign(i) * problem.row(i).get(j).map_or(1.0, |&x| f64::from(x));
        whole_numbers(rows.iter().map(|&i| value(i)))
    };
    let equations: Vec<_> = (0..=problem.rows.width).map(equation).collect::<Option<_>>()?;
    // This test is the whole proof; how the weights were found does not matter to it.
    let weights = solve(&equations, |weights| {
        let total = |row: &[BigInt]| row.iter().zip(weights).map(|(a, w)| a * w).sum::<BigInt>();
        weights.iter().any(Signed::is_positive)
            && !weights.iter().any(Signed::is_negative)
            && equations.iter().all(|row| total(row).is_zero())
    })?;

    let class_total = weights.iter().sum::<BigInt>() / 2;
    let mut witness = Witness { positive: Vec::new(), negative: Vec::new(), identical: false };
    for (&row, weight) in rows.iter().zip(weights).filter(|(_, weight)| weight.is_positive()) {
        let share: BigInt = (weight << 1000) / &class_total;
        let class =
            if problem.positive[row] { &mut witness.positive } else { &mut witness.negative };
        class.push(WeightedRow { row, weight: share.to_f64()? / 2f64.powi(1000) });
    }
    Some(witness)
}

/// `f32` values, times the least power of two that makes them all whole.
fn whole_numbers(values: impl Iterator<Item = f64>) -> Option<Vec<BigInt>> {
    let whole: Vec<_> =
        values.map(|x| BigInt::from_f64(x * 2f64.powi(149))).collect::<Option<_>>()?;
    let spare = whole.iter().filter_map(BigInt::trailing_zeros).min().unwrap_or(0);
    Some(whole.into_iter().map(|x| x >> spare).collect())
}

/// Dixon's p-adic lifting for `equations`·λ = 0 and Σ λ = 1. Returns λ's numerators once `accept` does.
///
/// One inverse modulo a prime yields λ digit by digit, so the cost is cubic in the rows, where
/// elimination with fractions would take their fifth power.
fn solve(equations: &[Vec<BigInt>], accept: impl Fn(&[BigInt]) -> bool) -> Option<Vec<BigInt>> {
    let unknowns = equations.first()?.len();
    let ones = vec![BigInt::one(); unknowns];
    let system: Vec<_> = equations.iter().chain([&ones]).collect();
    let tableau =
        Tableau::new(system.iter().map(|row| row.iter().map(residue).collect()).collect());
    let pivots = &tableau.pivots;

    let bits = |e: usize| system[e].iter().map(BigInt::bits).max().unwrap_or(0);
    // Splitting the coefficients into 32-bit limbs keeps big numbers out of the inner loop.
    let limb = |a: &BigInt, at: u64| {
        let size = i64::from(a.iter_u32_digits().nth(at as usize).unwrap_or(0));
        if a.is_negative() { -size } else { size }
    };
    let limbs = |e| (0..bits(e).div_ceil(32)).map(move |at| (e, at));
    let limbs: Vec<_> = (pivots.iter().flat_map(|&(e, _)| limbs(e)))
        .map(|(e, at)| (e, 32 * at, system[e].iter().map(|a| limb(a, at)).collect::<Vec<_>>()))
        .collect();
    // Hadamard's bound on the numerators and the denominator says when to give up.
    let enough: u64 =
        pivots.iter().map(|&(e, _)| 2 * bits(e) + u64::from(unknowns.ilog2()) + 1).sum();

    let mut remainders = vec![BigInt::zero(); system.len()];
    remainders[equations.len()] = BigInt::one();
    let (mut solution, mut modulus) = (vec![BigInt::zero(); unknowns], BigInt::one());
    for step in 1u64.. {
        let (mut targets, mut digits) = (vec![0; unknowns], vec![0; unknowns]);
        pivots.iter().for_each(|&(e, j)| targets[j] = residue(&remainders[e]));
        for &(e, j) in pivots {
            let sum: u128 =
                tableau.rows[e].iter().zip(&targets).map(|(a, b)| u128::from(a * b)).sum();
            digits[j] = (sum % u128::from(PRIME)) as i64;
            solution[j] += &modulus * digits[j];
        }
        for (e, shift, limb) in &limbs {
            let sum: i128 = limb.iter().zip(&digits).map(|(a, b)| i128::from(a * b)).sum();
            remainders[*e] -= BigInt::from(sum) << shift;
        }
        remainders.iter_mut().for_each(|remainder| *remainder /= PRIME);
        modulus *= PRIME;

        let last = modulus.bits() > enough + 4;
        if last || step.is_power_of_two() {
            let found = numerators(&solution, &modulus).filter(|found| accept(found));
            if last || found.is_some() {
                return found;
            }
        }
    }
    None
}

/// Rational reconstruction: the numerators, over one denominator, of small fractions with these residues.
fn numerators(residues: &[BigInt], modulus: &BigInt) -> Option<Vec<BigInt>> {
    let small = (modulus.bits() - 2) / 2;
    let mut denominator = BigInt::one();
    for x in residues {
        let mut previous = (modulus.clone(), BigInt::zero());
        let mut current = (x * &denominator % modulus, BigInt::one());
        while current.0.bits() > small {
            let quotient = &previous.0 / &current.0;
            let next = (previous.0 - &quotient * &current.0, previous.1 - &quotient * &current.1);
            previous = std::mem::replace(&mut current, next);
        }
        denominator *= current.1.abs();
        if denominator.bits() > small {
            return None;
        }
    }
    Some(residues.iter().map(|x| x * &denominator % modulus).collect())
}
