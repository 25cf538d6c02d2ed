//! Documents with an index of short runs of their folded text, so that a miss scans nothing.

use std::ops::Range;

use anyhow::{Result, ensure};
use memchr::memmem;

use super::document::Document;

/// The bytes of a run: nine letters, or three Han characters.
const RUN: usize = 9;
/// Only every third run is indexed. A quote looks up all of its own, so it meets them.
const STRIDE: usize = 3;
/// The most runs of a quote that vote, and the most places that one run votes for.
const MOST_RUNS: usize = 300;
const MOST_PLACES: usize = 200;
/// The rarest runs vote first, until there are this many votes.
const MOST_VOTES: usize = 3000;
/// Votes this near each other are for one passage with words dropped or added.
const DRIFT: usize = 32;
const MOST_CANDIDATES: usize = 48;

pub struct Corpus {
    pub documents: Vec<Document>,
    /// Where each document starts among all folded bytes, and where the last one ends.
    starts: Vec<usize>,
    /// Where each bucket starts in `places`, and where the last one ends.
    buckets: Vec<u32>,
    /// The places of runs, by bucket, rising within each.
    places: Vec<u32>,
}

/// Some of a corpus's documents.
pub type Scope = Range<usize>;

/// A place where a quote may start.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub document: usize,
    /// A folded offset.
    pub start: usize,
    /// The share of the quote's runs that voted for it, roughly.
    pub support: f64,
}

fn bucket(run: &[u8; RUN], buckets: usize) -> usize {
    let [first, rest @ ..] = *run;
    let hash = (u64::from_le_bytes(rest) ^ u64::from(first).wrapping_mul(0xff51_afd7_ed55_8ccd))
        .wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((u128::from(hash) * buckets as u128) >> 64) as usize
}

impl Corpus {
    pub fn new(documents: Vec<Document>) -> Result<Self> {
        let mut starts = vec![0];
        documents
            .iter()
            .for_each(|document| starts.push(starts[starts.len() - 1] + document.folded.len()));
        let size = starts[documents.len()];
        ensure!(
            u32::try_from(size).is_ok(),
            "the documents hold over 4 GiB of text; ground against a part at a time"
        );
        let count = size / STRIDE / 2 + 1;
        let runs = || {
            documents.iter().zip(&starts).flat_map(|(document, start)| {
                let runs = document.folded.array_windows().enumerate().step_by(STRIDE);
                runs.map(move |(at, run)| (bucket(run, count), (start + at) as u32))
            })
        };
        // A counting sort. Each count is two places on, so that filling leaves the starts behind.
        let mut buckets = vec![0_u32; count + 2];
        runs().for_each(|(bucket, _)| buckets[bucket + 2] += 1);
        (1..buckets.len()).for_each(|at| buckets[at] += buckets[at - 1]);
        let mut places = vec![0; buckets[count + 1] as usize];
        runs().for_each(|(bucket, place)| {
            places[buckets[bucket + 1] as usize] = place;
            buckets[bucket + 1] += 1;
        });
        buckets.pop();
        Ok(Self { documents, starts, buckets, places })
    }

    pub fn whole(&self) -> Scope {
        0..self.documents.len()
    }

    pub fn size(&self, scope: &Scope) -> usize {
        self.starts[scope.end] - self.starts[scope.start]
    }

    /// For some runs of the text, the offset of each and the places in scope that may hold it.
    fn look_up(&self, folded: &[u8], scope: &Scope) -> Vec<(usize, &[u32])> {
        // Of a long text, evenly spread groups of runs, one for each offset in a stride.
        let spacing = folded.len().div_ceil(MOST_RUNS).max(1);
        let runs = folded
            .array_windows()
            .enumerate()
            .filter(|(at, _)| (at / STRIDE).is_multiple_of(spacing));
        let places = |(at, run)| {
            let bucket = bucket(run, self.buckets.len() - 1);
            let all =
                &self.places[self.buckets[bucket] as usize..self.buckets[bucket + 1] as usize];
            let below = |document: usize| {
                all.partition_point(|&place| (place as usize) < self.starts[document])
            };
            (
                at,
                if *scope == self.whole() {
                    all
                } else {
                    &all[below(scope.start)..below(scope.end)]
                },
            )
        };
        runs.map(places).collect()
    }

    /// The document that holds a place, and the offset in it.
    fn locate(&self, place: usize) -> (usize, usize) {
        let document = self.starts.partition_point(|&start| start <= place) - 1;
        (document, place - self.starts[document])
    }

    /// Every place where the folded text stands, in order, as a document and an offset.
    pub fn find(&self, folded: &[u8], scope: &Scope) -> Vec<(usize, usize)> {
        let runs = self.look_up(folded, scope);
        let rarest = |phase| {
            runs.iter()
                .filter(|(at, _)| at % STRIDE == phase)
                .min_by_key(|(_, places)| places.len())
        };
        let rarest: Option<Vec<_>> = (0..STRIDE).map(rarest).collect();
        // A text too short to have a run in each phase, or so repetitive that a scan is quicker.
        let is_quick = |runs: &Vec<&(usize, &[u32])>| {
            runs.iter().map(|(_, places)| places.len()).sum::<usize>() * (folded.len() + 64)
                <= self.size(scope) + 4096
        };
        let Some(rarest) = rarest.filter(is_quick) else {
            let finder = &memmem::Finder::new(folded);
            return scope
                .clone()
                .flat_map(|document| {
                    finder.find_iter(&self.documents[document].folded).map(move |at| (document, at))
                })
                .collect();
        };
        let found = rarest.iter().flat_map(|&&(offset, places)| {
            places.iter().filter_map(move |&place| {
                let (document, at) = self.locate(place as usize);
                let start = at.checked_sub(offset)?;
                self.documents[document].folded[start..]
                    .starts_with(folded)
                    .then_some((document, start))
            })
        });
        let mut found: Vec<_> = found.collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The places that most of the text's runs vote for, the best first.
    pub fn candidates(&self, folded: &[u8], scope: &Scope) -> Vec<Candidate> {
        let mut runs = self.look_up(folded, scope);
        runs.sort_by_key(|(_, places)| places.len());
        let (mut votes, mut voters) = (Vec::new(), 0);
        for &(offset, places) in &runs {
            if votes.len() > MOST_VOTES {
                break;
            }
            voters += 1;
            votes.extend(
                places
                    .iter()
                    .take(MOST_PLACES)
                    .map(|&place| (i64::from(place) - offset as i64, place)),
            );
        }
        votes.sort_unstable();
        let drift = (DRIFT + folded.len() / 50) as i64;
        let mut passages: Vec<&[(i64, u32)]> = Vec::new();
        let mut rest = &votes[..];
        while let Some(&(first, _)) = rest.first() {
            let (passage, later) =
                rest.split_at(rest.partition_point(|&(start, _)| start <= first + drift));
            passages.push(passage);
            rest = later;
        }
        // A stable sort keeps the earliest first among equals.
        passages.sort_by_key(|votes| std::cmp::Reverse(votes.len()));
        let least = passages.first().map_or(0, |best| best.len().div_ceil(3));
        let candidate = |votes: &&[(i64, u32)]| {
            let (start, place) = votes[votes.len() / 2];
            let (document, at) = self.locate(place as usize);
            let support = (votes.len() * STRIDE) as f64 / f64::from(voters);
            Candidate {
                document,
                start: at.saturating_sub((i64::from(place) - start) as usize),
                support,
            }
        };
        passages
            .iter()
            .take(MOST_CANDIDATES)
            .take_while(|votes| votes.len() >= least)
            .map(candidate)
            .collect()
    }
}
