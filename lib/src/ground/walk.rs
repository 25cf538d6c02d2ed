//! Walking a quote and a source side by side, past nothing but harmless differences and layout.

use std::ops::Range;

use foldhash::HashSet;

use super::layout;
use crate::text::{
    harmless::{At, Step, same, steps},
    tokens::Tokens,
};

/// A dead end is retried from this many tokens back, since a number or a filler may start there.
const BACKTRACK: usize = 12;

/// The source's tokens that say what a piece of the quote says.
#[derive(Clone, Debug)]
pub struct Walk {
    /// Several where layout was skipped.
    pub parts: Vec<Range<usize>>,
    /// How many bytes differ.
    pub cost: usize,
}

impl Walk {
    pub fn extent(&self) -> Range<usize> {
        self.parts[0].start..self.parts[self.parts.len() - 1].end
    }
}

/// A place in both texts, and how it was reached.
#[derive(Clone, Copy)]
struct State {
    quote: usize,
    source: usize,
    cost: usize,
    previous: usize,
    skipped_layout: bool,
}

pub struct Walker<'a> {
    quote: &'a Tokens<'a>,
    source: &'a Tokens<'a>,
    fuzzy: bool,
    /// How many more steps may be taken. It keeps repetitive text linear.
    fuel: usize,
    states: Vec<State>,
    open: Vec<usize>,
    tried: HashSet<(usize, usize)>,
}

impl<'a> Walker<'a> {
    /// Unless `fuzzy`, only layout may differ.
    pub fn new(quote: &'a Tokens<'a>, source: &'a Tokens<'a>, fuzzy: bool) -> Self {
        let fuel = 2000 + 16 * (quote.len() + source.len());
        Self {
            quote,
            source,
            fuzzy,
            fuel,
            states: Vec::new(),
            open: Vec::new(),
            tried: HashSet::default(),
        }
    }

    /// The walks of a piece of the quote that start at one of these tokens.
    pub fn walks(&mut self, piece: Range<usize>, starts: Range<usize>) -> Vec<Walk> {
        let starts = starts.start..starts.end.min(self.source.len());
        starts.filter_map(|start| self.walk(&piece, start)).collect()
    }

    fn walk(&mut self, piece: &Range<usize>, start: usize) -> Option<Walk> {
        self.states.clear();
        self.open.clear();
        if !self.tried.is_empty() {
            self.tried.clear();
        }
        self.states.push(State {
            quote: piece.start,
            source: start,
            cost: 0,
            previous: usize::MAX,
            skipped_layout: false,
        });
        self.open.push(0);
        while let Some(mut here) = self.open.pop() {
            let first = self.states.len();
            let mut state = self.states[here];
            while state.quote < piece.end
                && let Some(step) = same(At(self.quote, state.quote), At(self.source, state.source))
                && state.quote + step.left <= piece.end
            {
                self.fuel = self.fuel.checked_sub(1)?;
                here = self.advance(here, step, false);
                state = self.states[here];
            }
            if state.quote == piece.end && state.source > start {
                return Some(self.retrace(here)).filter(|walk| !walk.parts.is_empty());
            }
            let matched = self.states.len() - first;
            let recent = std::iter::successors(Some(here), |&at| Some(self.states[at].previous))
                .take(1 + matched.min(BACKTRACK));
            // The nearest is pushed last, and so tried first.
            for at in
                smallvec::SmallVec::<[usize; BACKTRACK + 1]>::from_iter(recent).into_iter().rev()
            {
                self.branch(at, piece, start)?;
            }
        }
        None
    }

    fn advance(&mut self, from: usize, step: Step, skipped_layout: bool) -> usize {
        let State { quote, source, cost, .. } = self.states[from];
        self.states.push(State {
            quote: quote + step.left,
            source: source + step.right,
            cost: cost + step.cost,
            previous: from,
            skipped_layout,
        });
        self.states.len() - 1
    }

    /// Opens the other ways on from a state. `None` when the fuel is gone.
    fn branch(&mut self, from: usize, piece: &Range<usize>, start: usize) -> Option<()> {
        let State { quote, source, .. } = self.states[from];
        let mut ways = smallvec::SmallVec::<[(Step, bool); 4]>::new();
        if source > start && self.source.list.get(source).is_some_and(|token| token.opens_line) {
            let (end, next) = (
                self.source.list[source - 1].end as usize,
                self.source.list[source].start as usize,
            );
            for resume in layout::resumptions(self.source.original, end, next) {
                let after =
                    self.source.list.partition_point(|token| (token.start as usize) < resume);
                ways.extend(
                    (after > source)
                        .then(|| (Step { left: 0, right: after - source, cost: 0 }, true)),
                );
            }
        }
        let has_break = |At(tokens, at): At<'_>| tokens.is_break(at);
        let (left, right) = (At(self.quote, quote), At(self.source, source));
        if self.fuzzy || has_break(left) || has_break(right) {
            // A filler before the first word is no part of the passage.
            ways.extend(
                steps(left, right)
                    .into_iter()
                    .filter(|step| source > start || step.left > 0)
                    .map(|step| (step, false)),
            );
        }
        for (step, is_layout) in ways.into_iter().filter(|(step, _)| quote + step.left <= piece.end)
        {
            self.fuel = self.fuel.checked_sub(1)?;
            if self.tried.insert((quote + step.left, source + step.right)) {
                let next = self.advance(from, step, is_layout);
                self.open.push(next);
            }
        }
        Some(())
    }

    fn retrace(&self, last: usize) -> Walk {
        let (mut state, mut parts) = (self.states[last], Vec::new());
        let mut end = state.source;
        while let Some(&before) = self.states.get(state.previous) {
            if state.skipped_layout {
                parts.push(state.source..end);
                end = before.source;
            }
            state = before;
        }
        parts.push(state.source..end);
        // A break between numbers has no text of its own to start or end a span with.
        let is_break = |at: usize| self.source.is_break(at);
        let trimmed = parts.into_iter().rev().map(|part| {
            part.start + usize::from(is_break(part.start))
                ..part.end - usize::from(!part.is_empty() && is_break(part.end - 1))
        });
        Walk {
            parts: trimmed.filter(|part| !part.is_empty()).collect(),
            cost: self.states[last].cost,
        }
    }
}
