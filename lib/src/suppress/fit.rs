//! Successes for each atom that agree with every known sum.
//!
//! A log does not say how a hidden cell's hits were spread over time. Any spread that fits will
//! do: a witness shows that two tables fit what is shown, whichever of them is true.

use anyhow::{Context, Result};
use microlp::{ComparisonOp, OptimizationDirection, Problem};

use super::layout::{Cell, Layout};

/// Signed atoms, and what they add up to.
type Equation = (Vec<(u32, f64)>, f64);

pub fn successes(layout: &Layout, releases: &[Vec<Cell>]) -> Result<Vec<u64>> {
    let signed = |atoms: &[u32], sign| atoms.iter().map(|&atom| (atom, sign)).collect::<Vec<_>>();
    let links = layout
        .links
        .iter()
        .map(|link| ([signed(&link.sides[0], 1.0), signed(&link.sides[1], -1.0)].concat(), 0.0));
    let cells = releases.iter().flatten().zip(layout.sums.iter().flatten());
    let known = cells.filter_map(|(cell, atoms)| Some((signed(atoms, 1.0), cell.value? as f64)));
    let mut equations: Vec<Equation> = known.chain(links).collect();
    equations.sort_by_key(|(terms, _)| terms.len());

    // The rate of the smallest sum that holds an atom keeps it off its bounds, where it has room to move.
    let mut guesses = vec![None; layout.atoms.len()];
    for (terms, total) in
        equations.iter().filter(|(terms, _)| terms.iter().all(|&(_, sign)| sign > 0.0))
    {
        let rows = |atom: u32| layout.atoms[atom as usize].n as f64;
        let rate = total / terms.iter().map(|&(atom, _)| rows(atom)).sum::<f64>();
        terms.iter().for_each(|&(atom, _)| {
            _ = guesses[atom as usize].get_or_insert((rate * rows(atom)).round())
        });
    }
    let guesses: Vec<f64> = guesses.into_iter().map(Option::unwrap_or_default).collect();
    let fits = |values: &Vec<f64>| {
        let holds = |(terms, total): &Equation| {
            terms.iter().map(|&(atom, sign)| sign * values[atom as usize]).sum::<f64>() == *total
        };
        equations.iter().all(holds)
            && values
                .iter()
                .zip(&layout.atoms)
                .all(|(value, atom)| (0.0..=atom.n as f64).contains(value))
    };
    let values = if fits(&guesses) {
        Some(guesses)
    } else {
        nearest(layout, &equations, &guesses).filter(fits)
    };
    let values = values.context(if releases.len() > 1 {
        "the hits contradict an earlier release; an outcome that was published may not change"
    } else {
        "the hits of the cells do not add up; pass whole reports, made from the same rows"
    })?;
    Ok(values.into_iter().map(|value| value as u64).collect())
}

/// The whole-number solution that is closest to the guesses.
fn nearest(layout: &Layout, equations: &[Equation], guesses: &[f64]) -> Option<Vec<f64>> {
    let mut problem = Problem::new(OptimizationDirection::Minimize);
    let mut corrections = Vec::new();
    for (atom, &guess) in layout.atoms.iter().zip(guesses) {
        let cost = 1.0 / atom.n as f64;
        corrections.push(
            [atom.n as f64 - guess, guess]
                .map(|room| problem.add_integer_var(cost, (0.0, room.max(0.0)))),
        );
    }
    for (terms, total) in equations.iter().filter(|(terms, _)| !terms.is_empty()) {
        let guessed: f64 = terms.iter().map(|&(atom, sign)| sign * guesses[atom as usize]).sum();
        let both =
            |&(atom, sign): &(u32, f64)| corrections[atom as usize].into_iter().zip([sign, -sign]);
        problem.add_constraint(terms.iter().flat_map(both), ComparisonOp::Eq, total - guessed);
    }
    let solution = problem.solve().ok()?.into_solution().ok()?;
    let corrected = |([up, down], guess): (&[_; 2], &f64)| {
        (guess + solution.var_value(*up) - solution.var_value(*down)).round()
    };
    Some(corrections.iter().zip(guesses).map(corrected).collect())
}
