//! Bounds on the margin and the radius that hold whatever the rounding and whatever the solver did.

use super::Problem;

/// More than the relative error of a sum of `terms` products, and of a few operations after it.
fn rounding(terms: usize) -> f64 {
    (terms + 8) as f64 * f64::EPSILON
}

/// Not less than the Euclidean length of `vector`. The added constant covers underflow.
pub(super) fn length(vector: &[f64]) -> f64 {
    let squares: f64 = vector.iter().map(|x| x * x).sum();
    (squares + f64::MIN_POSITIVE).sqrt() * (1.0 + rounding(vector.len()))
}

/// Not less than R, the length of the longest row with its 1.
pub(super) fn radius(problem: Problem<'_>) -> f64 {
    let squares =
        |i| problem.row(i).iter().map(|&x| f64::from(x) * f64::from(x)).sum::<f64>() + 1.0;
    let longest = (0..problem.positive.len()).map(squares).fold(0.0, f64::max);
    longest.sqrt() * (1.0 + rounding(problem.rows.width))
}

/// Each row's distance from `plane` (weights, then bias); where positive, not more than the true one.
pub(super) fn margins(problem: Problem<'_>, plane: &[f64]) -> Vec<f64> {
    let (length, bias) = (length(plane), plane[problem.rows.width]);
    let margin = |i| {
        let terms = problem.row(i).iter().zip(plane).map(|(&x, w)| f64::from(x) * w);
        let (score, size) =
            terms.fold((bias, bias.abs()), |(sum, size), t| (sum + t, size + t.abs()));
        let error = size * rounding(plane.len()) + f64::MIN_POSITIVE;
        Some((problem.sign(i) * score - error) / length)
            .filter(|m| m.is_finite())
            .unwrap_or(f64::MIN)
    };
    (0..problem.positive.len()).map(margin).collect()
}

/// Not less than the widest margin: the length of a point in the convex hull of the y·(x, 1).
///
/// The point is the shortest between the two classes' means under the positive `weights`. The means
/// are taken about one of the rows, so that a large offset does not swamp their difference.
pub(super) fn margin_ceiling(problem: Problem<'_>, rows: &[usize], weights: &[f64]) -> f64 {
    let mut totals = [0.0; 2];
    rows.iter().zip(weights).for_each(|(&i, w)| totals[usize::from(problem.positive[i])] += w);
    let origin = problem.row(rows[0]);
    // The segment is gap + t·middle for t from −1 to 1.
    let mut gap = vec![0.0; origin.len() + 1];
    let (mut middle, mut size) = (gap.clone(), gap.clone());
    for (&i, weight) in rows.iter().zip(weights) {
        let share = weight / totals[usize::from(problem.positive[i])] / 2.0;
        for (j, (&x, &o)) in problem.row(i).iter().zip(origin).enumerate() {
            let term = share * (f64::from(x) - f64::from(o));
            gap[j] += problem.sign(i) * term;
            middle[j] += term;
            size[j] += term.abs();
        }
    }
    middle.iter_mut().zip(origin.iter().chain(&[1.0])).for_each(|(m, &o)| *m += f64::from(o));
    let along: f64 = gap.iter().zip(&middle).map(|(g, m)| g * m).sum();
    let t = (-along / length(&middle).powi(2)).clamp(-1.0, 1.0);
    let farthest = |j: usize| {
        let step = t * middle[j];
        (gap[j] + step).abs() + (2.0 * size[j] + step.abs()) * rounding(2 * rows.len())
    };
    length(&(0..gap.len()).map(farthest).collect::<Vec<_>>())
}
