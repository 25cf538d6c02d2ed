//! `--dedupe`: telling repeats by fingerprints, which `--seen` keeps across runs.
//!
//! Dropping a record that differs loses data, so a text is a near repeat only when it is a whole
//! earlier text with a few set-off words before or after it, none a number or a negation.

use std::{collections::BTreeSet, ops::Range, path::Path};

use anyhow::{Context, Result, ensure};
use url::Url;

use crate::{
    io::output::Output,
    records::json::Json,
    text::{
        digest::sha256,
        harmless::At,
        tokens::{Gap, Kind, Tokens},
        words::WORDING,
    },
};

const HEADER: &str = "probity seen 1";
#[rustfmt::skip]
const TRACKING: [&str; 12] = [
    "fbclid", "gclid", "dclid", "msclkid", "yclid", "igshid", "mc_cid", "mc_eid", "spm", "ref_src", "share_source", "share_medium",
];
const REPOST_MARKS: [&str; 6] = ["rt", "fw", "fwd", "via", "repost", "转"];
#[rustfmt::skip]
const CORRECTIONS: [&str; 24] = [
 "wrong", "false", "fake", "correction", "corrected", "retracted", "update", "updated", "rumor", "rumour",
 "debunked", "hoax", "untrue", "incorrect", "misleading", "myth", "disputed", "withdrawn", "错", "撤", "假", "谣", "更", "误",
];
/// The most tokens that a repost adds at one end, and the fewest folded bytes that it keeps.
const LONGEST_ADDITION: usize = 24;
const SHORTEST_CORE: usize = 40;

#[derive(Default)]
pub struct Repeats {
    prints: BTreeSet<u128>,
    /// By id, address, text and near text.
    pub counts: [u64; 4],
}

fn print(kind: &str, text: &str) -> u128 {
    u128::from_str_radix(&sha256(format!("{kind}:{text}").as_bytes())[..32], 16)
        .expect("a digest is hexadecimal")
}

fn without_tracking(address: &str) -> String {
    let Ok(mut url) = Url::parse(address) else { return address.into() };
    let pairs = url
        .query_pairs()
        .into_owned()
        .filter(|(name, _)| !name.starts_with("utm_") && !TRACKING.contains(&&**name));
    let kept: BTreeSet<_> = pairs.collect();
    url.query_pairs_mut().clear().extend_pairs(kept);
    url.into()
}

/// The folded words, and every digit, since folding drops those of footnote marks.
fn wording(tokens: &Tokens<'_>, part: Range<usize>) -> String {
    let start = if part.start == 0 { 0 } else { tokens.span(part.clone()).start };
    let end = tokens.list.get(part.end).map_or(tokens.original.len(), |next| next.start as usize);
    let digits = tokens.original[start..end.max(start)]
        .chars()
        .map(crate::text::fold::narrow)
        .filter(char::is_ascii_digit);
    sha256(tokens.text(part).chars().chain(digits).collect::<String>().as_bytes())
}

/// What is left without a prefix or a suffix that a repost might have added.
fn cores(tokens: &Tokens<'_>) -> Vec<Range<usize>> {
    let (all, most) = (tokens.len(), LONGEST_ADDITION.min(tokens.len() / 3));
    // Digits that are glued to a word belong to a name, as in @ann99.
    let is_harmless = |&at: &usize| {
        let is_number = tokens.kind(at) == Some(Kind::Number) && tokens.gap(at) != Gap::Glued
            || tokens.kind(at) != Some(Kind::Number) && At(tokens, at).is_numeral();
        !is_number
            && !At(tokens, at).denies()
            && !WORDING.denials.contains(tokens.word(at))
            && !CORRECTIONS.contains(&tokens.word(at))
    };
    let is_set_off = |&at: &usize| {
        let gap = || {
            tokens
                .original
                .get(tokens.list[at - 1].end as usize..tokens.list[at].start as usize)
                .unwrap_or_default()
        };
        tokens.gap(at) == Gap::Pause
            || tokens.list[at].opens_line
            || gap().contains(['】', ']', '/'])
    };
    // Anything else at the end may be an afterthought.
    let is_credit = |&at: &usize| {
        REPOST_MARKS.contains(&tokens.word(at)) || tokens.word(at).starts_with("http")
    };
    let starts = (0..most)
        .take_while(is_harmless)
        .map(|at| at + 1)
        .filter(is_set_off)
        .map(|start| start..all);
    let ends = (all - most..all)
        .rev()
        .take_while(is_harmless)
        .filter(is_set_off)
        .filter(is_credit)
        .map(|end| 0..end);
    starts.chain(ends).filter(|core| tokens.text(core.clone()).len() >= SHORTEST_CORE).collect()
}

impl Repeats {
    pub fn read(text: &str) -> Result<Self> {
        let mut lines = text.lines();
        ensure!(
            lines.next().is_none_or(|first| first == HEADER),
            "it is no file that --seen wrote; name another"
        );
        let prints = lines
            .map(|line| u128::from_str_radix(line, 16))
            .collect::<Result<_, _>>()
            .context("it is damaged")?;
        Ok(Self { prints, counts: [0; 4] })
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let mut file = Output::create(Some(path))?;
        let lines: String = self.prints.iter().map(|print| format!("{print:032x}\n")).collect();
        file.put(format!("{HEADER}\n{lines}").as_bytes())?;
        file.commit()
    }

    /// Remembers a record that is new, and counts one that is not.
    pub fn is_new(&mut self, record: &str) -> bool {
        let field = |name| Json(record).get(name).and_then(Json::spelling);
        // A document that could not be read whole must come through again once it can be.
        if Json(record)
            .get("ingest")
            .and_then(|book| book.get("status")?.text())
            .is_some_and(|status| status == "degraded")
        {
            return true;
        }
        let mut text = field("text").unwrap_or_default();
        // Entries share teasers such as "Read more".
        if text.len() < SHORTEST_CORE {
            text.extend(field("title"));
        }
        // A document's id is only its path, under which another text may stand later or elsewhere.
        let is_document = Json(record).get("ingest").is_some_and(|book| book.get("hash").is_some());
        let tokens = Tokens::of(&text);
        let whole = (tokens.len() > 0).then(|| wording(&tokens, 0..tokens.len()));
        let parts = cores(&tokens);
        let cores: Vec<_> = parts.iter().map(|core| wording(&tokens, core.clone())).collect();
        let own = [
            field("id").filter(|_| !is_document).map(|id| print("id", &id)),
            field("url").map(|url| print("url", &without_tracking(&url))),
            whole.as_ref().map(|whole| print("text", whole)),
        ];
        // Two texts with different prefixes may be about different things, unless both are marked as reposts.
        let is_marked = REPOST_MARKS.contains(&tokens.word(0));
        let reposted = cores
            .iter()
            .zip(&parts)
            .find(|(_, part)| is_marked && part.start > 0)
            .map(|(core, _)| print("repost", core));
        let mut near = cores
            .iter()
            .map(|core| print("text", core))
            .chain(whole.map(|whole| print("core", &whole)))
            .chain(reposted);
        let known =
            own.iter().position(|print| print.is_some_and(|print| self.prints.contains(&print)));
        if let Some(layer) =
            known.or_else(|| near.any(|print| self.prints.contains(&print)).then_some(3))
        {
            self.counts[layer] += 1;
            return false;
        }
        self.prints.extend(
            own.into_iter()
                .flatten()
                .chain(cores.iter().map(|core| print("core", core)))
                .chain(reposted),
        );
        true
    }
}
