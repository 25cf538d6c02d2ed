//! Choosing which cells to hide, so that every small unknown has its witnesses.

use std::{collections::BTreeMap, rc::Rc};

use anyhow::Result;

use super::{
    fit::successes,
    layout::{Cell, Layout, POOLED},
    witness::{Proof, System, Unknown, Witness},
};

/// Up to this many atoms, one programme over all takes milliseconds. Beyond, it is tried on windows.
const SOLVED_WHOLE: usize = 500;

/// Which cells of the last release may be shown, where a value counts successes among its rows.
pub fn rates(releases: &[Vec<Cell>], k: u64) -> Result<Vec<bool>> {
    let layout = Layout::new(releases)?;
    let unknown = |(atom, hits): (&super::layout::Atom, u64)| Unknown {
        size: atom.n,
        room: [(atom.n - hits) as f64, hits as f64],
        is_secret: atom.n < k,
    };
    let unknowns: Vec<_> =
        layout.atoms.iter().zip(successes(&layout, releases)?).map(unknown).collect();
    Ok(protect(
        &System::new(&layout, releases, &unknowns, k),
        &[Proof::Size, Proof::Bounds],
        eligible(releases),
    ))
}

/// Which cells of the last release may be shown at all.
pub fn eligible(releases: &[Vec<Cell>]) -> Vec<bool> {
    releases.last().into_iter().flatten().map(|cell| cell.is_shown).collect()
}

/// Hides more of `shown`, until each secret has these proofs. Empty cells are left alone.
pub fn protect(system: &System<'_>, proofs: &[Proof], mut shown: Vec<bool>) -> Vec<bool> {
    let (unknowns, sums) =
        (system.unknowns, system.layout.sums.last().map_or(&[][..], |sums| sums));
    for (shown, atoms) in shown.iter_mut().zip(sums) {
        let parts = || atoms.iter().map(|&atom| unknowns[atom as usize]);
        *shown &= !parts().any(|part| part.is_secret)
            || parts().map(|part| part.size).sum::<u64>() >= system.k;
    }
    let mut secrets: Vec<u32> =
        (0..unknowns.len() as u32).filter(|&atom| unknowns[atom as usize].is_secret).collect();
    secrets.sort_by_key(|&atom| unknowns[atom as usize].size);
    let demands =
        proofs.iter().flat_map(|&proof| secrets.iter().map(move |&atom| (proof, atom))).collect();
    let mut plan = Plan {
        system,
        windows: Windows::new(system.layout),
        demands,
        has_bounds: proofs.contains(&Proof::Bounds),
        witnesses: vec![[None, None]; unknowns.len()],
        shown: shown.clone(),
    };
    if !plan.meet_demands(true) {
        return shown.iter().zip(sums).map(|(&shown, atoms)| shown && atoms.is_empty()).collect();
    }
    if unknowns.len() <= SOLVED_WHOLE {
        let mut complements: Vec<_> =
            (0..shown.len()).filter(|&cell| shown[cell] && !plan.shown[cell]).collect();
        complements.sort_by(|&a, &b| system.costs[b].total_cmp(&system.costs[a]));
        complements.into_iter().for_each(|cell| plan.reopen(cell));
    }
    plan.shown
}

struct Plan<'a> {
    system: &'a System<'a>,
    windows: Windows<'a>,
    demands: Vec<(Proof, u32)>,
    has_bounds: bool,
    /// By atom and proof.
    witnesses: Vec<[Option<Rc<Witness>>; 2]>,
    shown: Vec<bool>,
}

impl Plan<'_> {
    fn meet_demands(&mut self, may_hide: bool) -> bool {
        (0..self.demands.len()).all(|index| {
            let (proof, target) = self.demands[index];
            let Some(witness) = self.prove(proof, target, may_hide) else { return false };
            // A large atom that whole numbers and bounds pin is known, and so gives no cover.
            !self.has_bounds
                || witness
                    .moves
                    .iter()
                    .all(|&(atom, _)| self.prove(Proof::Bounds, atom, may_hide).is_some())
        })
    }

    /// A witness that is known already, or else a new one, which then serves whom it can.
    fn prove(&mut self, proof: Proof, target: u32, may_hide: bool) -> Option<Rc<Witness>> {
        if let Some(known) = &self.witnesses[target as usize][proof as usize] {
            return Some(Rc::clone(known));
        }
        let witness = Rc::new(self.find(proof, target, may_hide)?);
        witness.disturbs.iter().for_each(|&cell| self.shown[cell] = false);
        for &(atom, _) in &witness.moves {
            let size = self.system.unknowns[atom as usize].is_secret.then_some(Proof::Size);
            for proof in size.into_iter().chain([Proof::Bounds]) {
                let slot = &mut self.witnesses[atom as usize][proof as usize];
                if slot.is_none() && self.system.serves(&witness, proof, atom) {
                    *slot = Some(Rc::clone(&witness));
                }
            }
        }
        Some(witness)
    }

    /// Widens the window until a witness spares the margins, or a wider one would be slow.
    fn find(&self, proof: Proof, target: u32, may_hide: bool) -> Option<Witness> {
        let layout = self.system.layout;
        let is_margin = |cell: usize| layout.sums.last().is_some_and(|sums| sums[cell].len() > 1);
        let mut reach = if layout.atoms.len() <= SOLVED_WHOLE { usize::MAX } else { 3 };
        loop {
            let window = self.windows.around(target, reach);
            let found = self.system.find(proof, target, &window, &self.shown, may_hide);
            let is_enough = |found: &Witness| {
                4 * window.len() > SOLVED_WHOLE
                    || !found.disturbs.iter().any(|&cell| self.shown[cell] && is_margin(cell))
            };
            if window.len() == layout.atoms.len() || found.as_ref().is_some_and(is_enough) {
                return found;
            }
            reach *= 2;
        }
    }

    /// Shows a complement again, if the witnesses that used it can do without.
    fn reopen(&mut self, cell: usize) {
        let before = self.witnesses.clone();
        for slot in self.witnesses.iter_mut().flatten() {
            slot.take_if(|witness| witness.disturbs.binary_search(&cell).is_ok());
        }
        self.shown[cell] = true;
        if !self.meet_demands(false) {
            (self.shown[cell], self.witnesses) = (false, before);
        }
    }
}

/// Finds the atoms whose levels lie near a target's in every dimension.
struct Windows<'a> {
    layout: &'a Layout,
    /// For each dimension, its levels in order, each with its atoms.
    levels: Vec<Vec<(u32, Vec<u32>)>>,
}

impl<'a> Windows<'a> {
    fn new(layout: &'a Layout) -> Self {
        let of_dimension = |dimension: usize| {
            let mut levels = BTreeMap::from([(POOLED, Vec::new())]);
            layout.atoms.iter().zip(0..).for_each(|(atom, index)| {
                levels.entry(atom.key[dimension]).or_default().push(index)
            });
            levels.into_iter().collect()
        };
        Self {
            layout,
            levels: (0..layout.atoms.first().map_or(0, |atom| atom.key.len()))
                .map(of_dimension)
                .collect(),
        }
    }

    /// The atoms, in order, within a run of `reach` levels of each dimension that they have.
    fn around(&self, target: u32, reach: usize) -> Vec<u32> {
        let atoms = &self.layout.atoms;
        let run = |(levels, own): (&Vec<(u32, _)>, &u32)| {
            let (at, length) =
                (levels.partition_point(|(level, _)| level < own), reach.min(levels.len() - 1));
            let start = at.saturating_sub(length / 2).clamp(1, levels.len() - length);
            start..start + length
        };
        let runs: Vec<_> = self.levels.iter().zip(&atoms[target as usize].key).map(run).collect();
        let members = |dimension: usize| {
            let levels = &self.levels[dimension];
            levels[runs[dimension].clone()].iter().chain(&levels[..1]).map(|(_, atoms)| atoms)
        };
        let Some(narrowest) = (0..runs.len())
            .min_by_key(|&dimension| members(dimension).map(Vec::len).sum::<usize>())
        else {
            return (0..atoms.len() as u32).collect();
        };
        let is_near = |atom: &u32| {
            atoms[*atom as usize].key.iter().zip(&runs).zip(&self.levels).all(
                |((&level, run), levels)| {
                    level == POOLED
                        || (levels[run.start].0..=levels[run.end - 1].0).contains(&level)
                },
            )
        };
        let mut window: Vec<u32> = members(narrowest).flatten().copied().filter(is_near).collect();
        window.sort_unstable();
        window
    }
}
