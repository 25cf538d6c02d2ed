//! Changes to the unknowns that leave every shown sum as it is, and so prove one of them hidden.

use std::collections::BTreeMap;

use microlp::{ComparisonOp, OptimizationDirection, Problem};

use super::layout::{Cell, Layout};

/// Far above the solver's tolerance, and far below any change that matters.
const SLACK: f64 = 1e-6;
/// Keeps a witness from moving atoms that it has no need of.
const COST_OF_MOVING: f64 = 1e-3;
/// Keeps the search for whole numbers short. A table that needs more is hidden.
const LARGEST_WHOLE_MOVE: f64 = 64.0;

/// What is known about an atom.
#[derive(Clone, Copy)]
pub struct Unknown {
    /// The rows that it stands for.
    pub size: u64,
    /// How far it could be above and below its true value.
    pub room: [f64; 2],
    pub is_secret: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Proof {
    /// The atom moves by k − n, and each other small one by at most its own n. So any weighted
    /// sum that can be derived, and weighs this atom most, covers k rows.
    Size,
    /// The atom moves by a whole number, and all stay within their bounds.
    Bounds,
}

pub struct Witness {
    pub moves: Vec<(u32, f64)>,
    /// The cells whose sums change, in order. They must be hidden.
    pub disturbs: Vec<usize>,
}

/// The sums that a reader may know. The cells of the current release come first.
pub struct System<'a> {
    pub layout: &'a Layout,
    pub unknowns: &'a [Unknown],
    pub k: u64,
    /// What hiding each cell of the current release costs.
    pub costs: Vec<f64>,
    /// The sums that hold each atom, with its sign.
    sums_of: Vec<Vec<(usize, f64)>>,
    /// For each atom, the other tables with which it shares a margin of k rows.
    neighbours: Vec<Vec<usize>>,
}

impl<'a> System<'a> {
    pub fn new(
        layout: &'a Layout,
        releases: &[Vec<Cell>],
        unknowns: &'a [Unknown],
        k: u64,
    ) -> Self {
        let (mut sums_of, mut neighbours) =
            (vec![Vec::new(); unknowns.len()], vec![Vec::new(); unknowns.len()]);
        let mut cells =
            releases.iter().zip(&layout.sums).rev().map(|(cells, sums)| cells.iter().zip(sums));
        let current: Vec<_> = cells.next().into_iter().flatten().collect();
        let published = cells.flatten().filter(|(cell, _)| cell.is_shown);
        let plain = current.iter().copied().chain(published).map(|(_, atoms)| [&atoms[..], &[]]);
        let links = layout.links.iter().map(|link| [&link.sides[0][..], &link.sides[1]]);
        for (sum, sides) in plain.chain(links).enumerate() {
            for (atoms, sign) in sides.into_iter().zip([1.0, -1.0]) {
                atoms.iter().for_each(|&atom| sums_of[atom as usize].push((sum, sign)));
            }
        }
        // That two tables agree on a small margin tells nothing about it.
        let is_large = |atoms: &Vec<u32>| {
            atoms.iter().map(|&atom| unknowns[atom as usize].size).sum::<u64>() >= k
        };
        for link in layout.links.iter().filter(|link| link.sides.iter().all(is_large)) {
            for side in 0..2 {
                link.sides[side]
                    .iter()
                    .for_each(|&atom| neighbours[atom as usize].push(link.tables[1 - side]));
            }
        }
        let all_rows = current.iter().map(|(cell, _)| cell.n).max().unwrap_or(0).max(1) as f64;
        let cost = |cell: &Cell| {
            let is_grand_total = cell.key.iter().all(|&level| level == super::layout::POOLED);
            1.0 + 2.0 * cell.n as f64 / all_rows + if is_grand_total { 20.0 } else { 0.0 }
        };
        Self {
            layout,
            unknowns,
            k,
            costs: current.iter().map(|(cell, _)| cost(cell)).collect(),
            sums_of,
            neighbours,
        }
    }

    /// How far up and down an atom may move in a witness for the target.
    fn limits(&self, proof: Proof, target: u32, atom: u32) -> [f64; 2] {
        let Unknown { size, room, .. } = self.unknowns[atom as usize];
        let [own, other] = [target, atom].map(|atom| self.layout.atoms[atom as usize].table);
        let is_limited = own == other
            || self.neighbours[target as usize].contains(&other)
                && self.neighbours[atom as usize].contains(&own);
        match proof {
            Proof::Bounds => room,
            Proof::Size if size >= self.k => {
                room.map(|room| if room > 0.0 { f64::INFINITY } else { 0.0 })
            }
            Proof::Size if is_limited && atom != target => [size as f64; 2],
            Proof::Size => [f64::INFINITY; 2],
        }
    }

    fn least_move(&self, proof: Proof, target: u32) -> f64 {
        if proof == Proof::Size {
            (self.k - self.unknowns[target as usize].size) as f64
        } else {
            1.0
        }
    }

    /// Whether some multiple of a witness is this proof for the target.
    pub fn serves(&self, witness: &Witness, proof: Proof, target: u32) -> bool {
        let Ok(at) = witness.moves.binary_search_by_key(&target, |&(atom, _)| atom) else {
            return false;
        };
        let smallest =
            || witness.moves.iter().map(|(_, by)| by.abs()).fold(f64::INFINITY, f64::min);
        let fits = |scale: f64| {
            witness.moves.iter().all(|&(atom, by)| {
                let ([up, down], by) = (self.limits(proof, target, atom), by * scale);
                (-down - SLACK..=up + SLACK).contains(&by)
                    && (proof == Proof::Size || (by - by.round()).abs() < SLACK)
            })
        };
        match proof {
            Proof::Size => [1.0, -1.0]
                .iter()
                .any(|sign| fits(sign * self.least_move(proof, target) / witness.moves[at].1)),
            Proof::Bounds => [1.0, -1.0].iter().any(|sign| fits(sign / smallest()) || fits(*sign)),
        }
    }

    /// The cheapest witness that moves only atoms of the window, which is in order. Unless
    /// `may_hide`, it disturbs no shown cell.
    pub fn find(
        &self,
        proof: Proof,
        target: u32,
        window: &[u32],
        shown: &[bool],
        may_hide: bool,
    ) -> Option<Witness> {
        let is_symmetric = proof == Proof::Size
            && window
                .iter()
                .map(|&atom| self.limits(proof, target, atom))
                .all(|[up, down]| up == down);
        let price = |witness: &Witness| -> f64 {
            witness.disturbs.iter().filter(|&&cell| shown[cell]).map(|&cell| self.costs[cell]).sum()
        };
        let mut best: Option<Witness> = None;
        for way in 0..if is_symmetric { 1 } else { 2 } {
            let attempt = |whole| {
                let moves =
                    self.solve(Search { proof, target, way, whole, may_hide }, window, shown)?;
                Some(self.verified(moves).filter(|found| {
                    self.serves(found, proof, target) && (may_hide || price(found) == 0.0)
                }))
            };
            let found = attempt(false).and_then(|found| found.or_else(|| attempt(true)?));
            best = best.into_iter().chain(found).min_by(|a, b| price(a).total_cmp(&price(b)));
            if best.as_ref().is_some_and(|best| price(best) == 0.0) {
                break;
            }
        }
        best
    }

    /// The solver is not trusted: every sum is worked out again.
    fn verified(&self, moves: Vec<(u32, f64)>) -> Option<Witness> {
        let mut changes: BTreeMap<usize, f64> = BTreeMap::new();
        for &(atom, by) in &moves {
            self.sums_of[atom as usize]
                .iter()
                .for_each(|&(sum, sign)| *changes.entry(sum).or_default() += sign * by);
        }
        let disturbs: Vec<_> =
            changes.into_iter().filter(|(_, by)| by.abs() > SLACK).map(|(sum, _)| sum).collect();
        disturbs.iter().all(|&sum| sum < self.costs.len()).then_some(Witness { moves, disturbs })
    }

    fn solve(&self, search: Search, window: &[u32], shown: &[bool]) -> Option<Vec<(u32, f64)>> {
        let Search { proof, target, way, whole, may_hide } = search;
        let mut sums: BTreeMap<usize, Vec<(usize, f64)>> = BTreeMap::new();
        for (place, &atom) in window.iter().enumerate() {
            for &(sum, sign) in self.sums_of[atom as usize]
                .iter()
                .filter(|&&(sum, _)| shown.get(sum) != Some(&false))
            {
                sums.entry(sum).or_default().push((place, sign));
            }
        }
        let price = |sum: usize| self.costs.get(sum).copied().filter(|_| may_hide);
        // A sum of one atom needs no equation: its price is the atom's, or it pins the atom.
        let mut prices = vec![Some(COST_OF_MOVING); window.len()];
        sums.retain(|&sum, terms| {
            if let [(place, _)] = terms[..] {
                prices[place] = prices[place].zip(price(sum)).map(|(own, more)| own + more);
            }
            terms.len() > 1
        });

        let (mut problem, mut variables) =
            (Problem::new(OptimizationDirection::Minimize), Vec::new());
        for (&atom, price) in window.iter().zip(prices) {
            let mut ranges = price
                .map_or([0.0; 2], |_| self.limits(proof, target, atom))
                .map(|most| (0.0, most));
            if atom == target {
                (ranges[way].0, ranges[1 - way].1) = (self.least_move(proof, target), 0.0);
                (ranges[way].0 <= ranges[way].1).then_some(())?;
            }
            let mut variable = |(least, most): (f64, f64)| match price.filter(|_| most > 0.0)? {
                price if whole => Some(
                    problem
                        .add_integer_var(price, (least, most.min(LARGEST_WHOLE_MOVE.max(least)))),
                ),
                price => Some(problem.add_var(price, (least, most))),
            };
            variables.push([(variable(ranges[0]), 1.0), (variable(ranges[1]), -1.0)]);
        }
        let parts = |place: usize| {
            variables[place].into_iter().filter_map(|(variable, way)| Some((variable?, way)))
        };
        for (sum, terms) in sums {
            let signed = |&(place, sign): &(usize, f64)| {
                parts(place).map(move |(variable, way)| (variable, way * sign))
            };
            let mut terms: Vec<_> = terms.iter().flat_map(signed).collect();
            if terms.is_empty() {
                continue;
            }
            if let Some(price) = price(sum) {
                terms.extend(
                    [1.0, -1.0].map(|way| (problem.add_var(price, (0.0, f64::INFINITY)), way)),
                );
            }
            problem.add_constraint(terms, ComparisonOp::Eq, 0.0);
        }
        let solution = problem.solve().ok()?.into_solution().ok()?;
        let change = |place| {
            parts(place).map(|(variable, way)| way * solution.var_value(variable)).sum::<f64>()
        };
        Some(
            window
                .iter()
                .copied()
                .zip((0..).map(change))
                .filter(|(_, by)| by.abs() > SLACK)
                .collect(),
        )
    }
}

#[derive(Clone, Copy)]
struct Search {
    proof: Proof,
    target: u32,
    /// 0 to move the target up, and 1 to move it down.
    way: usize,
    whole: bool,
    may_hide: bool,
}
