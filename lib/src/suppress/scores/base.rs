//! Which groups may show base figures. One of those is taken to reveal all its group's outcomes,
//! which cover the rows of every verdict.

use anyhow::Result;
use foldhash::HashMap;
use indexmap::IndexMap;

use super::{
    BASE,
    rows::{Row, VERDICT},
};
use crate::{
    figures::Family,
    suppress::{
        layout::{Atom, Cell, Key, Layout, POOLED},
        protect::{eligible, protect},
        witness::{Proof, System, Unknown},
    },
};

/// With this many rows of each kind off the diagonal, bounds do not tie hits to base figures.
const ROOM: u64 = 5;

#[derive(Clone, Copy, Default)]
struct Said {
    n: u64,
    hits: Option<u64>,
    base_hits: Option<u64>,
}

#[derive(Default)]
struct Group {
    n: u64,
    labels: HashMap<u32, Said>,
    hides_a_verdict: bool,
    /// In the last release: whether it may.
    shows_base: bool,
}

impl Group {
    /// A label with no row is never said. That it is never right, a log does not tell.
    fn label(&self, label: u32, is_current: bool) -> Said {
        let unsaid = Said { n: 0, hits: Some(0), base_hits: is_current.then_some(0) };
        self.labels.get(&label).copied().unwrap_or(unsaid)
    }
}

type Groups = IndexMap<Key, Group>;

fn groups(rows: &[&Row<'_>], hits_shown: impl Fn(&Row<'_>) -> bool, is_current: bool) -> Groups {
    let mut groups = Groups::new();
    for row in rows.iter().filter(|row| !row.is_calibration()) {
        let group = groups.entry(row.key_with(VERDICT, POOLED)).or_default();
        if row.key[VERDICT] == POOLED {
            group.n = row.n;
            group.shows_base |= is_current && hits_shown(row);
        } else {
            group.labels.insert(
                row.key[VERDICT],
                Said { n: row.n, hits: row.count("hits"), base_hits: row.count("base_hits") },
            );
            group.hides_a_verdict |= row.n > 0 && !hits_shown(row);
        }
        group.shows_base |= !is_current && row.shows(BASE);
    }
    groups
}

/// Sorts labels into the sets that a relation ties together.
fn classes(labels: &[(u32, u64)], related: impl Fn(u64, u64) -> bool) -> Vec<Vec<u32>> {
    let mut classes: Vec<(u64, Vec<u32>)> = Vec::new();
    for &(label, right) in labels {
        match classes.iter_mut().find(|(first, _)| related(*first, right)) {
            Some((_, class)) => class.push(label),
            None => classes.push((right, vec![label])),
        }
    }
    classes.into_iter().map(|(_, class)| class).collect()
}

/// The keys of the groups that may show them.
pub fn shown_groups(
    log: &[Vec<&Row<'_>>],
    rows: &[&Row<'_>],
    hits_shown: impl Fn(&Row<'_>) -> bool,
    k: u64,
) -> Result<Vec<Key>> {
    let earlier = log.iter().map(|rows| groups(rows, |row| row.shows(&[Family::Hits]), false));
    let mut series: Vec<Groups> = earlier
        .filter(|groups| groups.values().any(|group| group.shows_base && group.n > 0))
        .collect();
    series.push(groups(rows, hits_shown, true));
    let current = &series[series.len() - 1];

    let overall = current
        .iter()
        .find(|(key, _)| key.iter().all(|&level| level == POOLED))
        .map(|(_, group)| group);
    let (n, said) =
        overall.map_or((0, Vec::new()), |group| (group.n, Vec::from_iter(&group.labels)));
    let mut labels: Vec<_> = said
        .iter()
        .map(|(label, said)| (**label, said.base_hits.unwrap_or(0), said.n))
        .filter(|&(_, right, rows)| right + rows > 0)
        .map(|(label, right, _)| (label, right))
        .collect();
    labels.sort_unstable();
    let opposed = classes(&labels, |a, b| a == b || a + b == n);
    // Then a base figure and the hits of all but one verdict give that one's.
    let shown = if opposed.len() < 2 || labels.iter().any(|&(_, right)| right == 0 || right == n) {
        current.values().map(|group| group.shows_base && !group.hides_a_verdict).collect()
    } else {
        let mut equal = classes(&labels, |a, b| a == b);
        equal.retain(|class| said.iter().any(|(label, said)| class.contains(label) && said.n > 0));
        protect_groups(&series, &opposed, &equal, k)?
    };
    Ok(current.keys().zip(shown).filter(|(_, shown)| *shown).map(|(key, _)| key.clone()).collect())
}

fn protect_groups(
    series: &[Groups],
    opposed: &[Vec<u32>],
    equal: &[Vec<u32>],
    k: u64,
) -> Result<Vec<bool>> {
    let cell = |(key, group): (&Key, &Group)| Cell {
        key: key.clone(),
        n: group.n,
        value: None,
        is_shown: group.shows_base,
    };
    let releases: Vec<Vec<Cell>> =
        series.iter().map(|groups| groups.iter().map(cell).collect()).collect();
    let layout = Layout::new(&releases)?;
    let spans: Vec<_> = layout.atoms.iter().map(|atom| Span { series, atom }).collect();
    let mut shown = eligible(&releases);
    let mut require = |k: u64, size: &dyn Fn(&Span<'_>) -> u64| {
        let unknown = |span: &Span<'_>| Unknown {
            size: size(span),
            room: [f64::INFINITY; 2],
            is_secret: size(span) < k && span.hides_a_verdict(),
        };
        let mut unknowns: Vec<_> = spans.iter().map(unknown).collect();
        // The sizes of earlier periods are lower bounds. What the log alone pins by them, nothing can help.
        let (system, hidden) =
            (System::new(&layout, &releases, &unknowns, k), vec![false; shown.len()]);
        let is_past_help = |&atom: &u32| {
            let period = layout.atoms[atom as usize].period;
            let window = || (0..spans.len() as u32).collect::<Vec<_>>();
            unknowns[atom as usize].is_secret
                && period + 1 < series.len()
                && system.find(Proof::Size, atom, &window(), &hidden, false).is_none()
        };
        let past_help: Vec<u32> = (0..spans.len() as u32).filter(is_past_help).collect();
        past_help.into_iter().for_each(|atom| unknowns[atom as usize].is_secret = false);
        shown = protect(
            &System::new(&layout, &releases, &unknowns, k),
            &[Proof::Size],
            std::mem::take(&mut shown),
        );
    };
    // A class's base figure, less its hits, is about the rows of the other classes.
    require(k, &|span| {
        span.atom.n
            - opposed.iter().map(|class| span.said(class)).max().unwrap_or(0).min(span.atom.n)
    });
    // A size of 0 is the most telling of all, so it is protected like any other.
    for class in equal {
        require(ROOM, &|span| span.unsaid_but_right(class)[0]);
        require(ROOM, &|span| {
            span.atom.n.saturating_sub(span.said(class) + span.unsaid_but_right(class)[1])
        });
    }
    Ok(shown)
}

/// What one group gained between two releases.
struct Span<'a> {
    series: &'a [Groups],
    atom: &'a Atom,
}

impl Span<'_> {
    /// The group before and after.
    fn ends(&self) -> [Option<(&Group, bool)>; 2] {
        let at = |period: Option<usize>| {
            Some((self.series[period?].get(&self.atom.key)?, period? + 1 == self.series.len()))
        };
        [at(self.atom.period.checked_sub(1)), at(Some(self.atom.period))]
    }

    fn hides_a_verdict(&self) -> bool {
        self.ends().iter().flatten().any(|(group, _)| group.hides_a_verdict)
    }

    /// The least and the most that a count can have grown, given that it grows by at most `rows`.
    fn growth(&self, label: u32, count: fn(Said) -> Option<u64>, rows: u64) -> [u64; 2] {
        let value = |end: Option<(&Group, bool)>| {
            end.map_or(Some(0), |(group, is_current)| count(group.label(label, is_current)))
        };
        match self.ends().map(value) {
            [Some(before), Some(after)] => [after.saturating_sub(before); 2],
            _ => [0, rows],
        }
    }

    fn said(&self, class: &[u32]) -> u64 {
        class.iter().map(|&label| self.growth(label, |said| Some(said.n), 0)[0]).sum()
    }

    /// The least and the most rows where the class was right, and another was said.
    fn unsaid_but_right(&self, class: &[u32]) -> [u64; 2] {
        let hits = |end: usize| -> u64 {
            class
                .iter()
                .map(|&label| self.growth(label, |said| said.hits, self.said(&[label]))[end])
                .sum()
        };
        let [least, most] = self.growth(class[0], |said| said.base_hits, self.atom.n);
        [least.saturating_sub(hits(1)), most.saturating_sub(hits(0))]
    }
}
