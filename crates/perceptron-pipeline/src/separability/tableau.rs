//! Gauss–Jordan exchange steps, over floating point or a finite field.

/// Entries start at about 1, so anything smaller than this is taken for rounding noise.
const NOISE: f64 = 1e-13;

/// The arithmetic that an exchange needs.
pub(super) trait Field: Copy + PartialEq {
    const ZERO: Self;
    /// `self + a·b`.
    fn plus_product(self, a: Self, b: Self) -> Self;
    fn negated(self) -> Self;
    fn inverse(self) -> Self;
    /// How good a pivot this is.
    fn merit(self) -> f64;
}

impl Field for f64 {
    const ZERO: Self = 0.0;
    fn plus_product(self, a: Self, b: Self) -> Self {
        self + a * b
    }
    fn negated(self) -> Self {
        -self
    }
    fn inverse(self) -> Self {
        self.recip()
    }
    fn merit(self) -> f64 {
        self.abs()
    }
}

/// A system y = A·x in which as many x as possible have changed places with a y.
pub(super) struct Tableau<T> {
    /// Row i gives yᵢ, or xⱼ if (i, j) is a pivot, in terms of the pivots' y.
    pub(super) rows: Vec<Vec<T>>,
    /// (row, column). These rows are a basis of all the rows; the other x are taken as 0.
    pub(super) pivots: Vec<(usize, usize)>,
    /// The rows outside the basis.
    pub(super) others: Vec<usize>,
}

impl<T: Field> Tableau<T> {
    pub(super) fn new(rows: Vec<Vec<T>>) -> Self {
        let width = rows.first().map_or(0, Vec::len);
        let mut tableau = Self { others: (0..rows.len()).collect(), rows, pivots: Vec::new() };
        let mut columns: Vec<_> = (0..width).collect();
        // Complete pivoting: an early small pivot would magnify noise until it passed for rank.
        loop {
            let mut best = (0.0, 0, 0);
            for (row_at, row) in tableau.others.iter().map(|&i| &tableau.rows[i]).enumerate() {
                for (column_at, &j) in columns.iter().enumerate() {
                    if row[j].merit() > best.0 {
                        best = (row[j].merit(), row_at, column_at);
                    }
                }
            }
            if best.0 < NOISE {
                return tableau;
            }
            let (row, column) = (tableau.others.remove(best.1), columns.remove(best.2));
            tableau.exchange(row, column);
            tableau.pivots.push((row, column));
        }
    }

    /// Solves `row` for the variable of `column` and substitutes it in the other rows.
    fn exchange(&mut self, row: usize, column: usize) {
        let mut solved = std::mem::take(&mut self.rows[row]);
        let inverse = solved[column].inverse();
        solved.iter_mut().for_each(|a| *a = T::ZERO.plus_product(*a, inverse.negated()));
        solved[column] = inverse;
        for other in self.rows.iter_mut().filter(|r| r.get(column).is_some_and(|&a| a != T::ZERO)) {
            let factor = std::mem::replace(&mut other[column], T::ZERO);
            other.iter_mut().zip(&solved).for_each(|(a, &b)| *a = a.plus_product(factor, b));
        }
        self.rows[row] = solved;
    }
}

/// Carathéodory's reduction: independent rows that give the same weighted sum with weights ≥ 0.
///
/// An interior-point solver spreads its weights over every row that could take part.
pub(super) fn independent_rows(rows: Vec<Vec<f64>>, mut weights: Vec<f64>) -> Vec<usize> {
    let mut tableau = Tableau::new(rows);
    for row in std::mem::take(&mut tableau.others) {
        // Hand this row's weight to the basis, unless a basis row runs out of weight first.
        let shares = &tableau.rows[row];
        let (mut step, mut emptied) = (weights[row], None);
        for (at, &(i, j)) in tableau.pivots.iter().enumerate() {
            if shares[j] < -100.0 * NOISE && weights[i] + step * shares[j] < 0.0 {
                (step, emptied) = (weights[i] / -shares[j], Some(at));
            }
        }
        for &(i, j) in &tableau.pivots {
            weights[i] = (weights[i] + step * shares[j]).max(0.0);
        }
        weights[row] -= step;
        if let Some(at) = emptied {
            tableau.exchange(row, tableau.pivots[at].1);
            tableau.pivots[at].0 = row;
        }
    }
    tableau.pivots.iter().map(|&(row, _)| row).collect()
}
