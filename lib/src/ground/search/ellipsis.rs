//! A quote with ellipses: its pieces must come in order, near each other, from one speaker, and
//! with no negation taken out of a clause that is partly quoted.

use std::ops::Range;

use super::{Hit, SLACK, Search};
use crate::{
    ground::{
        corpus::Candidate,
        document::Window,
        edges::{self, Flaw},
        layout::two_speakers,
        walk::{Walk, Walker},
    },
    text::phrase::excerpt,
};

/// The most code points that an ellipsis may stand for.
const LONGEST_OMISSION: usize = 1000;
/// How many ways of placing the pieces so far are kept.
const MOST_CHAINS: usize = 16;

impl<'a> Search<'a> {
    /// The pieces between the quote's ellipses, in order and near each other.
    pub(super) fn stitched(&mut self) -> Option<Hit> {
        let (quote, mut best) = (self.quote, None::<Hit>);
        let size = |piece: &Range<usize>| quote.tokens.text(piece.clone()).len();
        let anchor = (0..quote.pieces.len())
            .max_by_key(|&at| size(&quote.pieces[at]))
            .filter(|_| quote.pieces.len() > 1)?;
        let mut candidates = self.candidates_for(quote.pieces[anchor].clone());
        if candidates.is_empty() {
            let places = self
                .corpus
                .find(quote.tokens.text(quote.pieces[anchor].clone()).as_bytes(), &self.scope);
            candidates.extend(places.into_iter().map(|(document, start)| Candidate {
                document,
                start,
                support: 1.0,
            }));
        }
        let room = |pieces: usize| pieces * 3 * LONGEST_OMISSION + quote.folded().len() + SLACK;
        for candidate in candidates.iter().take(1 + 64 / quote.pieces.len()) {
            let window =
                self.around(candidate, room(anchor), room(quote.pieces.len() - 1 - anchor));
            for walks in self.chains(candidate, &window) {
                let parts: Vec<_> =
                    walks.iter().flat_map(|walk| walk.parts.iter().cloned()).collect();
                let hit = self.hit(
                    candidate.document,
                    &window,
                    &parts,
                    walks.iter().map(|walk| walk.cost).sum(),
                );
                best = best.filter(|best| best.rank() <= hit.rank()).or(Some(hit));
            }
        }
        best
    }

    /// The ways of placing every piece in a window.
    fn chains(&mut self, candidate: &Candidate, window: &Window<'a>) -> Vec<Vec<Walk>> {
        let (quote, source) = (self.quote, &window.tokens);
        let mut walker = Walker::new(&quote.tokens, source, quote.may_be_fuzzy());
        // For each piece, its walks, each with the walk of the piece before and any flaw so far.
        let mut layers: Vec<Vec<(Walk, usize, Option<String>)>> = Vec::new();
        for piece in &quote.pieces {
            let ends = || layers.last().into_iter().flatten().map(|(walk, ..)| walk.extent().end);
            let last_start = ends()
                .max()
                .map_or(window.index_at(candidate.start.saturating_add(SLACK)), |end| {
                    end + LONGEST_OMISSION
                });
            let mut layer = Vec::new();
            for walk in walker.walks(piece.clone(), ends().min().unwrap_or(0)..last_start + 1) {
                let own = edges::flaw(source, walk.extent(), None).map(|flaw| flaw.reason);
                let joins = layers.last().into_iter().flatten().enumerate().filter_map(
                    |(index, (before, _, flaw))| {
                        Some((
                            index,
                            flaw.clone().or(omission_flaw(
                                window,
                                before.extent().end..walk.extent().start,
                            )?),
                        ))
                    },
                );
                let joined = if layers.is_empty() {
                    Some((0, None))
                } else {
                    joins.min_by_key(|(index, flaw)| (flaw.is_some(), usize::MAX - index))
                };
                layer.extend(joined.map(|(before, flaw)| (walk, before, flaw.or(own))));
            }
            // The first piece may recur all over the window; those nearest the candidate matter.
            let surplus = layer.len().saturating_sub(MOST_CHAINS);
            layer.drain(if layers.is_empty() {
                0..surplus
            } else {
                layer.len() - surplus..layer.len()
            });
            if layer.is_empty() {
                return Vec::new();
            }
            layers.push(layer);
        }
        let mut chains = Vec::new();
        for (last, (.., flaw)) in layers[layers.len() - 1].iter().enumerate() {
            let mut index = last;
            let step_back = |layer: &Vec<(Walk, usize, _)>| {
                let (walk, before, _) = &layer[index];
                index = *before;
                walk.clone()
            };
            let mut walks: Vec<_> = layers.iter().rev().map(step_back).collect();
            walks.reverse();
            match flaw.clone() {
                None => chains.push(walks),
                Some(reason) => self.refuse(
                    candidate.document,
                    window,
                    Flaw {
                        reason,
                        passage: walks[0].extent().start..walks[walks.len() - 1].extent().end,
                    },
                ),
            }
        }
        chains
    }
}

/// What is wrong with leaving these tokens out. `None` when no ellipsis can stand for them.
fn omission_flaw(window: &Window<'_>, omitted: Range<usize>) -> Option<Option<String>> {
    let source = &window.tokens;
    let (end, start) =
        (source.list[omitted.start - 1].end as usize, source.list.get(omitted.end)?.start as usize);
    let between = source.original.get(end..start)?;
    // The punctuation at the pieces' ends is theirs.
    if omitted.end < omitted.start
        || between
            .trim_matches(|c: char| c.is_ascii_punctuation() || c == '。')
            .chars()
            .nth(LONGEST_OMISSION)
            .is_some()
    {
        return None;
    }
    if between.contains('\n')
        && let Some([first, second]) = two_speakers(source.original, [end, start])
    {
        return Some(Some(format!("quote joins two speakers: {first} and {second}")));
    }
    let negation = edges::omitted_negation(source, omitted)
        .map(|at| excerpt(&source.original[source.span(at..at + 1)]));
    Some(negation.map(|word| format!("negation differs: the ellipsis omits {word}")))
}
