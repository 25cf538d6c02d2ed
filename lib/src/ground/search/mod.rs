//! Looking for one quote in some documents: as it is, with harmless differences, in pieces, and
//! at last for the passage that it was changed from.

mod ellipsis;

use std::ops::Range;

use super::{
    corpus::{Candidate, Corpus, Scope},
    document::{Document, Window},
    edges::{self, Flaw, Side},
    layout,
    likeness::align,
    quote::Quote,
    walk::Walker,
};
use crate::{figures::GroundStatus, text::lexicon::is_letter};

/// The least likeness of a passage that a quote is called an alteration of.
const ALIKE: f64 = 0.7;
/// Folded bytes on each side of a candidate: for words dropped, and for layout skipped.
const DRIFT: usize = 32;
const SLACK: usize = 240;
/// A text up to this length may share no run with the passage that it was changed from, so
/// documents up to this size are searched whole for it.
const SHORT: usize = 48;
const SMALL: usize = 8192;
/// How many mentions are looked at for one that is exact and does not mislead.
const MOST_JUDGED: usize = 2000;
/// How many candidates are aligned.
const MOST_ALIGNED: usize = 4;
/// A passage with a smaller share of a quote's runs is not worth aligning.
const LEAST_SUPPORT: f64 = 0.08;

/// A place in a document that a quote matches, or was changed from.
#[derive(Clone, Debug)]
pub struct Hit {
    pub status: GroundStatus,
    pub document: usize,
    /// Bytes of the original text.
    pub spans: Vec<Range<usize>>,
    /// The folded bytes of a single span, by which its other mentions are found.
    pub folded: Option<Range<usize>>,
    pub score: f64,
    pub reason: Option<String>,
}

pub struct Search<'a> {
    corpus: &'a Corpus,
    quote: &'a Quote<'a>,
    scope: Scope,
    candidates: Vec<Candidate>,
    /// The first place where the words are all there, but cut in a way that misleads.
    misleading: Option<Hit>,
}

impl<'a> Search<'a> {
    pub fn new(corpus: &'a Corpus, quote: &'a Quote<'a>, scope: Scope) -> Self {
        Self { corpus, quote, scope, candidates: Vec::new(), misleading: None }
    }

    /// The best honest match, the earliest among equals.
    pub fn grounded(&mut self) -> Option<Hit> {
        if let Some(hit) = self.folded_alike().or_else(|| self.inside_markup()) {
            return Some(hit);
        }
        self.candidates = self.candidates_for(self.quote.all());
        self.walked().or_else(|| self.stitched())
    }

    fn document(&self, index: usize) -> &'a Document {
        &self.corpus.documents[index]
    }

    fn refuse(&mut self, document: usize, window: &Window<'_>, flaw: Flaw) {
        let passage = window.tokens.text(flaw.passage.clone()).len();
        let length = self.quote.folded().len();
        let score = 2.0 * length.min(passage) as f64 / (length + passage) as f64;
        let spans = Vec::from([window.tokens.span(flaw.passage)]);
        self.misleading.get_or_insert(Hit {
            status: GroundStatus::Altered,
            document,
            spans,
            folded: None,
            score,
            reason: Some(flaw.reason),
        });
    }

    fn folded_alike(&mut self) -> Option<Hit> {
        let (quote, mut best) = (self.quote, None);
        let places = self
            .corpus
            .find(quote.folded(), &self.scope)
            .into_iter()
            .map(|(document, at)| (document, at..at + quote.folded().len()));
        let (whole, cut): (Vec<_>, Vec<_>) =
            places.partition(|(document, folded)| self.document(*document).is_whole(folded));
        let most = MOST_JUDGED.min(1 + (1 << 20) / quote.folded().len());
        for (document, folded) in whole.into_iter().take(most).chain(cut.into_iter().take(1)) {
            let window = self.document(document).window(folded.clone());
            let tokens = window.index_at(folded.start)..window.index_at(folded.end - 1) + 1;
            let whole = window.folded(tokens.clone());
            let cut = (whole != folded).then_some(if whole.start < folded.start {
                Side::Start
            } else {
                Side::End
            });
            if let Some(flaw) = edges::flaw(&window.tokens, tokens.clone(), cut) {
                // Letters that only happen to run across several words are no cut.
                if cut.is_none() || tokens.len() == quote.tokens.len() {
                    self.refuse(document, &window, flaw);
                }
                continue;
            }
            let words = window.tokens.span(tokens.clone());
            let start = words.start.checked_sub(quote.ends().0.len());
            if let Some(start) = start.filter(|&start| {
                window.tokens.original.get(start..).is_some_and(|text| text.starts_with(quote.text))
            }) {
                return Some(Hit {
                    status: GroundStatus::Exact,
                    spans: Vec::from_iter(Some(start..start + quote.text.len())),
                    ..self.hit(document, &window, &[tokens], 0)
                });
            }
            if best.is_none()
                && !Walker::new(&quote.tokens, &window.tokens, false)
                    .walks(quote.all(), tokens.start..tokens.start + 1)
                    .is_empty()
            {
                best = Some(self.hit(document, &window, &[tokens], 0));
            }
        }
        best
    }

    /// A quote that starts or ends inside markup folds otherwise than its source does.
    fn inside_markup(&self) -> Option<Hit> {
        let text = self.quote.text;
        let has_markup = text.contains(['[', ']', '<', '>', '&', '/'])
            || !text.starts_with(char::is_alphanumeric);
        if self.misleading.is_some()
            || !has_markup
            || self.scope.len() > 1 && self.corpus.size(&self.scope) > SMALL
        {
            return None;
        }
        self.scope.clone().find_map(|document| {
            let source = &self.document(document).text;
            let joins = |before: &str, after: &str| {
                let digit = |c: char| c.is_ascii_digit();
                before.ends_with(is_letter) && after.starts_with(is_letter)
                    || before.ends_with(digit)
                        && after
                            .strip_prefix(['.', ','])
                            .is_some_and(|rest| rest.starts_with(digit))
                    || after.starts_with(digit)
                        && before.strip_suffix(['.', ',']).is_some_and(|rest| rest.ends_with(digit))
            };
            let mut spans =
                memchr::memmem::find_iter(source.as_bytes(), text).map(|at| at..at + text.len());
            let span = spans.find(|span| {
                [span.start, span.end].iter().all(|&at| !joins(&source[..at], &source[at..]))
            })?;
            let from = self.document(document).folded_before(span.start);
            let window = self.document(document).window(from..from + 2 * SLACK + text.len());
            let [first, last] = [span.start, span.end]
                .map(|at| window.tokens.list.partition_point(|token| token.end as usize <= at));
            let is_sound =
                first >= last || edges::flaw(&window.tokens, first..last, None).is_none();
            is_sound.then(|| Hit {
                status: GroundStatus::Exact,
                document,
                spans: vec![span],
                folded: None,
                score: 1.0,
                reason: None,
            })
        })
    }

    /// A match of some runs of tokens, at this cost in bytes that differ.
    fn hit(
        &self,
        document: usize,
        window: &Window<'_>,
        parts: &[Range<usize>],
        cost: usize,
    ) -> Hit {
        let mut spans: Vec<_> = parts.iter().map(|part| window.tokens.span(part.clone())).collect();
        // The source's own punctuation comes along where the quote has some.
        let (text, (lead, trail), last) =
            (window.tokens.original, self.quote.ends(), spans.len() - 1);
        let opening = text[..spans[0].start]
            .chars()
            .rev()
            .take(lead.trim().chars().count())
            .take_while(|&c| "\"'([“‘「『（《【¿¡".contains(c));
        spans[0].start -= opening.map(char::len_utf8).sum::<usize>();
        let closing = text[spans[last].end..]
            .chars()
            .take(trail.trim().chars().count())
            .take_while(|&c| "\"').!?”’」』）》】。！？".contains(c));
        spans[last].end += closing.map(char::len_utf8).sum::<usize>();
        let (status, folded) = match parts {
            [only] => (
                if cost == 0 { GroundStatus::Normalized } else { GroundStatus::Fuzzy },
                Some(window.folded(only.clone())),
            ),
            _ => (GroundStatus::Stitched, None),
        };
        let length = 2 * self.quote.folded().len();
        Hit {
            status,
            document,
            spans,
            folded,
            score: length as f64 / (length + cost) as f64,
            reason: None,
        }
    }

    /// Where a piece of the quote may start. With no candidate, a small document is one as a whole.
    fn candidates_for(&self, piece: Range<usize>) -> Vec<Candidate> {
        let folded = self.quote.tokens.text(piece).as_bytes();
        let mut candidates = self.corpus.candidates(folded, &self.scope);
        if folded.len() <= SHORT && self.corpus.size(&self.scope) <= SMALL {
            candidates = self
                .scope
                .clone()
                .map(|document| Candidate { document, start: usize::MAX, support: 1.0 })
                .collect();
        }
        candidates
    }

    /// The tokens around a candidate, with room for so many folded bytes before and after its start.
    fn around(&self, candidate: &Candidate, before: usize, after: usize) -> Window<'a> {
        let (document, start) = (self.document(candidate.document), candidate.start);
        document.window(if start == usize::MAX {
            0..start
        } else {
            start.saturating_sub(before)..start + after
        })
    }

    /// The whole quote, with harmless differences and across layout.
    fn walked(&mut self) -> Option<Hit> {
        let (quote, mut best) = (self.quote, None::<Hit>);
        let (length, drift) = (quote.folded().len(), DRIFT + quote.folded().len() / 4);
        // Layout may break a long quote into many short runs, of which none has much support.
        let is_worth_a_walk =
            |candidate: &&Candidate| candidate.support >= LEAST_SUPPORT || length > 2 * SLACK;
        for candidate in
            self.candidates.clone().iter().filter(is_worth_a_walk).take(1 + (1 << 16) / length)
        {
            // Subtitle cues can take more room than the words between them.
            let wide = SLACK + drift + 2 * length;
            let near =
                candidate.start.saturating_sub(wide)..candidate.start.saturating_add(length + wide);
            let slack = if layout::may_be_in(self.document(candidate.document).text_around(near)) {
                wide
            } else {
                drift
            };
            let window = self.around(candidate, slack, length + slack);
            let last_start = window.index_at(candidate.start.saturating_add(drift));
            for walk in Walker::new(&quote.tokens, &window.tokens, quote.may_be_fuzzy())
                .walks(quote.all(), 0..last_start + 1)
            {
                let hit = self.hit(candidate.document, &window, &walk.parts, walk.cost);
                match edges::flaw(&window.tokens, walk.extent(), None) {
                    Some(flaw) => self.refuse(candidate.document, &window, flaw),
                    None if best.as_ref().is_none_or(|best| hit.rank() < best.rank()) => {
                        best = Some(hit)
                    }
                    None => {}
                }
            }
        }
        best
    }

    /// After [`Self::grounded`] has failed: the passage that the quote was changed from.
    pub fn altered(mut self, except: Option<usize>) -> Option<Hit> {
        self.candidates.retain(|candidate| {
            Some(candidate.document) != except && candidate.support >= LEAST_SUPPORT
        });
        let (quote, length) = (&self.quote.tokens, self.quote.folded().len());
        let aligned = self.candidates.iter().take(MOST_ALIGNED).filter_map(|candidate| {
            let slack = 48 + length / 4;
            let window = self.around(candidate, slack, length + slack);
            let near =
                if candidate.start == usize::MAX { 0 } else { window.index_at(candidate.start) };
            let alignment =
                align(quote, &window.tokens, near).filter(|alignment| alignment.score >= ALIKE)?;
            Some((candidate.document, window, alignment))
        });
        let best = || aligned.min_by(|a, b| b.2.score.total_cmp(&a.2.score));
        self.misleading.clone().or_else(|| {
            let (document, window, alignment) = best()?;
            let reason = Some(alignment.reason(quote, &window.tokens));
            let spans = Vec::from([window.tokens.span(alignment.passage)]);
            Some(Hit {
                status: GroundStatus::Altered,
                document,
                spans,
                folded: None,
                score: alignment.score,
                reason,
            })
            .filter(|hit| !hit.spans[0].is_empty())
        })
    }
}

impl Hit {
    /// Lower is better.
    fn rank(&self) -> impl PartialOrd + use<> {
        (self.status, -self.score, self.document, self.spans[0].start)
    }
}
