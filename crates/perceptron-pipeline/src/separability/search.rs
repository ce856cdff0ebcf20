//! Constraint generation: solve for a few rows, add those that the answer serves worst, and repeat.

use super::solver::Scaled;
use super::{Doubt, Problem, Separation, Verdict, WeightedRow, Witness, bounds, exact};

/// Rows of each class in the first working set, and the least room for new rows in later ones.
const BATCH: usize = 64;
/// After this many rounds no row leaves the working set, so the search cannot cycle.
const PRUNING_ROUNDS: usize = 30;

/// A plane with the proven margin of every row, and the least of them in the working set.
struct Candidate {
    plane: Vec<f64>,
    margins: Vec<f64>,
    least: f64,
}

pub(super) fn decide(problem: Problem<'_>) -> Verdict {
    // Sorting brings equal rows together, and spreads the first working set over the data.
    let mut distinct: Vec<_> = (0..problem.positive.len()).collect();
    distinct.sort_by(|&a, &b| {
        problem.row(a).partial_cmp(problem.row(b)).unwrap_or(std::cmp::Ordering::Equal)
    });
    distinct.dedup_by(|a, b| {
        problem.positive[*a] == problem.positive[*b] && problem.row(*a) == problem.row(*b)
    });
    if let Some(&[a, b]) =
        distinct.windows(2).find(|pair| problem.row(pair[0]) == problem.row(pair[1]))
    {
        let [positive, negative] = if problem.positive[a] { [a, b] } else { [b, a] }
            .map(|row| vec![WeightedRow { row, weight: 1.0 }]);
        return Verdict::Inseparable(Witness { positive, negative, identical: true });
    }
    let classes: (Vec<_>, Vec<_>) = distinct.iter().partition(|&&i| problem.positive[i]);
    let sample = |class: Vec<usize>| {
        let stride = class.len().div_ceil(BATCH);
        class.into_iter().step_by(stride)
    };
    let mut working: Vec<_> = sample(classes.0).chain(sample(classes.1)).collect();

    let mut guide = vec![1.0; problem.rows.width + 1];
    let mut ceiling = f64::INFINITY;
    let mut best: Option<(Vec<f64>, f64)> = None;
    for round in 0.. {
        working.sort_unstable();
        let Candidate { plane, margins, least } =
            match examine(problem, &working, &guide, &mut ceiling) {
                Ok(candidate) => candidate,
                Err(Some(witness)) => return Verdict::Inseparable(witness),
                Err(None) => break,
            };
        let margin = margins.iter().copied().fold(f64::INFINITY, f64::min);
        if margin > best.as_ref().map_or(0.0, |best| best.1) {
            best = Some((plane.clone(), margin));
        }
        guide = plane;

        let outside = distinct.iter().copied().filter(|i| working.binary_search(i).is_err());
        let mut wanting: Vec<_> = outside.filter(|&i| margins[i] < least * (1.0 - 1e-9)).collect();
        if wanting.is_empty() {
            break;
        }
        // Rows well clear of the margin go, unless a class would be left without a row.
        let near: Vec<_> = working.iter().copied().filter(|&i| margins[i] < 1.5 * least).collect();
        if round < PRUNING_ROUNDS
            && near.iter().any(|&i| problem.positive[i] != problem.positive[near[0]])
        {
            working = near;
        }
        wanting.sort_by(|&a, &b| margins[a].total_cmp(&margins[b]));
        wanting.truncate(working.len().max(BATCH));
        working.extend(wanting);
    }
    best.map_or(Verdict::Undecided(Doubt::TooClose), |(plane, margin)| {
        Verdict::Separable(Separation::new(problem, plane, margin, ceiling))
    })
}

/// The best plane found that provably separates the working set, or else a witness, or neither.
///
/// Lowers `ceiling` on the way: what bounds the margin of some rows bounds that of all.
fn examine(
    problem: Problem<'_>,
    working: &[usize],
    guide: &[f64],
    ceiling: &mut f64,
) -> Result<Candidate, Option<Witness>> {
    let scaled = Scaled::new(problem, working);
    let mut best: Option<Candidate> = None;
    for attempt in 0..4 {
        let proposal = match (&best, attempt) {
            (Some(best), _) => scaled.widest(scaled.reach(&best.plane)),
            (None, 0) => scaled.widest(scaled.reach(guide)),
            (None, 1) => scaled.any(),
            (None, _) => break,
        };
        let Some(proposal) = proposal else { continue };
        *ceiling = ceiling.min(bounds::margin_ceiling(problem, working, &proposal.weights));
        let margins = bounds::margins(problem, &proposal.plane);
        let least = working.iter().map(|&i| margins[i]).fold(f64::INFINITY, f64::min);
        if least > best.as_ref().map_or(0.0, |best| best.least) {
            best = Some(Candidate { plane: proposal.plane, margins, least });
            if *ceiling <= least * (1.0 + 1e-5) {
                break;
            }
        } else if best.is_none() {
            let mut rows: Vec<_> =
                scaled.suspects(&proposal.weights).iter().map(|&at| working[at]).collect();
            rows.sort_unstable();
            if let Some(witness) = exact::witness(problem, &rows) {
                return Err(Some(witness));
            }
        }
    }
    best.ok_or(None)
}
