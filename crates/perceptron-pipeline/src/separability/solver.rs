//! Asks Clarabel about a working set of rows. Nothing that comes from here is trusted.

use clarabel::algebra::CscMatrix;
use clarabel::solver::{DefaultSettings, DefaultSolver, IPSolver, SupportedConeT};

use super::Problem;
use super::tableau::{Tableau, independent_rows};

/// The solver's answer: a plane (weights, then bias) and a positive dual weight for each row.
pub(super) struct Proposal {
    pub(super) plane: Vec<f64>,
    pub(super) weights: Vec<f64>,
}

/// The y·(x, 1) of a working set, each column centred and scaled to at most 1.
pub(super) struct Scaled {
    rows: Vec<Vec<f64>>,
    /// Medians, which keep a sparse column sparse.
    centres: Vec<f64>,
    /// 0 for a constant column.
    spreads: Vec<f64>,
}

impl Scaled {
    pub(super) fn new(problem: Problem<'_>, working: &[usize]) -> Self {
        let mut scaled =
            Self { rows: vec![Vec::new(); working.len()], centres: vec![], spreads: vec![] };
        for j in 0..problem.rows.width {
            let column: Vec<_> = working.iter().map(|&i| f64::from(problem.row(i)[j])).collect();
            let centre = *column.clone().select_nth_unstable_by(column.len() / 2, f64::total_cmp).1;
            let spread = column.iter().map(|x| (x - centre).abs()).fold(0.0, f64::max);
            for ((row, x), &i) in scaled.rows.iter_mut().zip(column).zip(working) {
                row.push(problem.sign(i) * (x - centre) / spread.max(f64::MIN_POSITIVE));
            }
            scaled.centres.push(centre);
            scaled.spreads.push(spread);
        }
        scaled.rows.iter_mut().zip(working).for_each(|(row, &i)| row.push(problem.sign(i)));
        scaled
    }

    /// The length that a plane like this one has when its scores are about 1.
    pub(super) fn reach(&self, plane: &[f64]) -> f64 {
        let swings = plane.iter().zip(&self.spreads).map(|(w, spread)| (w * spread).abs());
        super::bounds::length(plane) / swings.fold(f64::MIN_POSITIVE, f64::max)
    }

    /// The widest margin in the units of the data. `reach` only keeps the solver's numbers near 1.
    pub(super) fn widest(&self, reach: f64) -> Option<Proposal> {
        // A weight is at most the plane's length, and one on a constant column only stands in for the bias.
        let unit = |(spread, centre): (&f64, &f64)| {
            1.0 / (if *spread > 0.0 { *spread } else { centre.abs() }).max(1.0 / reach)
        };
        let units: Vec<_> = self.spreads.iter().zip(&self.centres).map(unit).collect();
        let width = units.len();
        let factors: Vec<_> =
            units.iter().zip(&self.spreads).map(|(u, s)| u * s).chain([1.0]).collect();
        let rows = self.rows.iter().map(|row| row.iter().zip(&factors).map(|(z, f)| z * f));
        let weights = (0..width).map(|j| (j, j, units[j] / reach));
        let bias = (0..width).map(|j| (width, j, -self.centres[j] * units[j] / reach));
        let norm = weights.chain(bias).chain([(width, width, 1.0 / reach)]);
        let (solution, weights) = solve(rows, width + 1, norm)?;
        Some(Proposal { plane: self.plane(&solution, &units), weights })
    }

    /// Any plane, sought with some rows' scores as the unknowns. That is dense and does not give the
    /// widest margin, but it magnifies thin directions, such as a column that is nearly a sum of others.
    pub(super) fn any(&self) -> Option<Proposal> {
        let Tableau { rows, pivots, .. } = Tableau::new(self.rows.clone());
        let coordinates = |i: usize| {
            let (row, basic) = (&rows[i], pivots.iter().any(|pivot| pivot.0 == i));
            pivots.iter().map(move |&(p, j)| if basic { f64::from(p == i) } else { row[j] })
        };
        let norm = (0..pivots.len()).map(|k| (k, k, 1.0));
        let (scores, weights) = solve((0..rows.len()).map(coordinates), pivots.len(), norm)?;
        let mut solution = vec![0.0; self.spreads.len() + 1];
        for &(i, j) in &pivots {
            solution[j] = pivots.iter().zip(&scores).map(|(pivot, s)| rows[i][pivot.1] * s).sum();
        }
        let units: Vec<_> = self.spreads.iter().map(|s| 1.0 / s.max(f64::MIN_POSITIVE)).collect();
        Some(Proposal { plane: self.plane(&solution, &units), weights })
    }

    /// Positions of at most width + 2 rows that hold a witness if `weights` is close to one.
    pub(super) fn suspects(&self, weights: &[f64]) -> Vec<usize> {
        let rows = self.rows.iter().map(|row| [row, &[1.0][..]].concat());
        independent_rows(rows.collect(), weights.to_vec())
    }

    /// Undoes the scaling and the centring.
    fn plane(&self, solution: &[f64], units: &[f64]) -> Vec<f64> {
        let mut plane: Vec<_> = solution.iter().zip(units).map(|(v, unit)| v * unit).collect();
        let shift: f64 = plane.iter().zip(&self.centres).map(|(w, centre)| w * centre).sum();
        plane.push(solution[units.len()] - shift);
        let length = super::bounds::length(&plane);
        plane.iter().map(|w| w / length).collect()
    }
}

/// Maximises t subject to row·v ≥ t and ‖N·v‖ ≤ 1, for N given as (row, column, value).
///
/// Unlike the textbook's quadratic programme this always has a solution: for inseparable rows t is 0
/// and the dual weights are a witness. Returns v and those weights.
fn solve(
    rows: impl ExactSizeIterator<Item = impl Iterator<Item = f64>>,
    unknowns: usize,
    norm: impl Iterator<Item = (usize, usize, f64)>,
) -> Option<(Vec<f64>, Vec<f64>)> {
    let count = rows.len();
    let scores = rows
        .enumerate()
        .flat_map(|(i, row)| row.chain([-1.0]).enumerate().map(move |(j, z)| (i, j, z)));
    let entries = scores.chain(norm.map(|(i, j, value)| (count + 1 + i, j, value)));
    let (i, j, values) =
        entries.filter(|entry| entry.2 != 0.0).map(|(i, j, z)| (i, j, -z)).collect();
    let constraints =
        CscMatrix::new_from_triplets(count + 1 + unknowns, unknowns + 1, i, j, values);
    let (mut cost, mut limits) = (vec![0.0; constraints.n], vec![0.0; constraints.m]);
    (cost[unknowns], limits[count]) = (-1.0, 1.0);
    let cones =
        [SupportedConeT::NonnegativeConeT(count), SupportedConeT::SecondOrderConeT(1 + unknowns)];
    let settings = DefaultSettings {
        verbose: false,
        max_iter: 60,
        tol_gap_abs: 1e-13,
        tol_gap_rel: 1e-10,
        tol_feas: 1e-12,
        ..DefaultSettings::default()
    };
    let quadratic = CscMatrix::zeros((cost.len(), cost.len()));
    let mut solver =
        DefaultSolver::new(&quadratic, &cost, &constraints, &limits, &cones, settings).ok()?;
    solver.solve();
    // The status is beside the point: a stalled solve is often good enough to pass the proofs.
    let weights = solver.solution.z[..count].iter().map(|weight| weight.max(1e-100)).collect();
    Some((solver.solution.x[..unknowns].to_vec(), weights))
}
