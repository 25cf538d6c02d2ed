//! What is said about one quote: its status, where it stands, and its other mentions.

use super::{
    corpus::{Corpus, Scope},
    quote::Quote,
    search::{Hit, Search},
};
use crate::{
    figures::{GroundStatus, Grounding, Mention},
    text::{harmless::is_trivial, phrase::excerpt},
};

/// How many other mentions are listed.
const MOST_LISTED: usize = 10;

pub struct Verdict {
    pub grounding: Grounding,
    /// The source's own words, where the quote is grounded.
    pub verbatim: Option<String>,
}

impl Verdict {
    pub fn refusal(status: GroundStatus, reason: impl Into<String>) -> Self {
        Self { grounding: Grounding::new(status, Some(reason.into())), verbatim: None }
    }
}

/// Looks in the `cited` document, or in all.
pub fn judge(corpus: &Corpus, cited: Option<usize>, quote: &str) -> Verdict {
    let quote = Quote::new(quote);
    if is_trivial(&quote.tokens) {
        return Verdict::refusal(
            GroundStatus::Trivial,
            "the quote has only function words or punctuation",
        );
    }
    let scope = cited.map_or(corpus.whole(), |document| document..document + 1);
    let mut own = Search::new(corpus, &quote, scope.clone());
    if let Some(hit) = own.grounded() {
        return found(corpus, &scope, hit);
    }
    let mut others = (scope != corpus.whole()).then(|| Search::new(corpus, &quote, corpus.whole()));
    let elsewhere =
        others.as_mut().and_then(Search::grounded).filter(|hit| Some(hit.document) != cited).map(
            |hit| {
                let [id, cited] = [hit.document, scope.start]
                    .map(|at| excerpt(corpus.documents[at].id.as_deref().unwrap_or_default()));
                Hit {
                    status: GroundStatus::Elsewhere,
                    reason: Some(format!("the quote is in {id}, not in {cited}")),
                    ..hit
                }
            },
        );
    match elsewhere.or_else(|| own.altered(None)).or_else(|| others?.altered(cited)) {
        Some(hit) => {
            let (passage, grounding) = describe(corpus, hit);
            Verdict { grounding: Grounding { passage: Some(passage), ..grounding }, verbatim: None }
        }
        None => Verdict::refusal(GroundStatus::NotFound, "no passage is close"),
    }
}

fn mention(corpus: &Corpus, document: usize, spans: &[std::ops::Range<usize>]) -> Mention {
    let document = &corpus.documents[document];
    Mention {
        doc_id: document.id.clone(),
        spans: spans.iter().map(|span| document.span(span)).collect(),
    }
}

/// The source's words, and where they stand.
fn describe(corpus: &Corpus, hit: Hit) -> (String, Grounding) {
    let words: Vec<_> =
        hit.spans.iter().map(|span| &corpus.documents[hit.document].text[span.clone()]).collect();
    let mention = Some(mention(corpus, hit.document, &hit.spans));
    (
        words.join(" … "),
        Grounding { score: Some(hit.score), mention, ..Grounding::new(hit.status, hit.reason) },
    )
}

fn found(corpus: &Corpus, scope: &Scope, hit: Hit) -> Verdict {
    let mut others = Vec::new();
    if let Some(own) = &hit.folded {
        let places =
            corpus.find(&corpus.documents[hit.document].folded[own.clone()], scope).into_iter();
        let mentions = places.map(|(document, at)| (document, at..at + own.len()));
        others.extend(mentions.filter(|(document, at)| {
            corpus.documents[*document].is_whole(at) && (*document, at) != (hit.document, own)
        }));
    }
    let listed = others.iter().take(MOST_LISTED).map(|(document, folded)| {
        let window = corpus.documents[*document].window(folded.clone());
        mention(
            corpus,
            *document,
            &[window
                .tokens
                .span(window.index_at(folded.start)..window.index_at(folded.end - 1) + 1)],
        )
    });
    let (occurrences, also) = (Some(others.len() + 1), Some(listed.collect()));
    let (verbatim, grounding) = describe(corpus, hit);
    Verdict { grounding: Grounding { occurrences, also, ..grounding }, verbatim: Some(verbatim) }
}
