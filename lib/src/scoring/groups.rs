//! Groups and their margins, in the order in which they are written.

use std::cmp::Ordering;

use anyhow::{Result, bail};
use foldhash::HashMap;

use super::coding::{Coding, GroupColumn};
use crate::{figures::ALL, records::fields::Seen};

/// A group, or several pooled.
pub struct Margin {
    /// The value of each group field, with `"*"` where it is pooled.
    pub values: Vec<Option<String>>,
    /// The codes of its groups.
    pub groups: Vec<u32>,
}

impl Margin {
    pub fn is_pooled(&self) -> bool {
        self.values.iter().any(|value| value.as_deref() == Some(ALL))
    }
}

/// One group field's values, in order, with null last.
struct Ranked {
    /// Its place among all group columns.
    column: usize,
    values: Vec<Option<String>>,
    rank_of_code: Vec<usize>,
}

impl Ranked {
    fn new(column: usize, group: &GroupColumn) -> Self {
        let mut coded: Vec<_> = group.values.values().into_iter().enumerate().collect();
        coded.sort_by(|(_, a), (_, b)| {
            a.as_ref().zip(b.as_ref()).map_or(b.cmp(a), |(a, b)| natural(a, b))
        });
        let mut rank_of_code = vec![0; coded.len()];
        coded.iter().enumerate().for_each(|(rank, &(code, _))| rank_of_code[code] = rank);
        Self { column, values: coded.into_iter().map(|(_, value)| value).collect(), rank_of_code }
    }
}

/// The names of the group fields, and every margin of those that may be pooled.
pub fn margins(coding: &Coding, seen: &Seen) -> Result<(Vec<String>, Vec<Margin>)> {
    const POOLED: usize = usize::MAX;
    let present = || {
        coding
            .groups
            .iter()
            .enumerate()
            .filter(|(_, group)| group.fixed.is_none_or(|field| seen.has(field)))
    };
    let fields: Vec<_> = present().map(|(column, group)| Ranked::new(column, group)).collect();
    let names: Vec<_> = present().map(|(_, group)| group.name.clone()).collect();
    let fixed = present().filter(|(_, group)| group.fixed.is_some()).count();

    let mut members: HashMap<Vec<usize>, Vec<u32>> = HashMap::default();
    for (key, group) in coding.group_keys.values().into_iter().flatten().zip(1..) {
        let ranks: Vec<usize> =
            fields.iter().map(|field| field.rank_of_code[key[field.column] as usize]).collect();
        if let Some(at) =
            (0..ranks.len()).find(|&at| fields[at].values[ranks[at]].as_deref() == Some(ALL))
        {
            bail!(
                "a record's `{}` is \"*\", which stands for all groups; rename that value",
                names[at]
            );
        }
        for mask in 0..1_usize << (fields.len() - fixed) {
            let pooled = ranks
                .iter()
                .enumerate()
                .map(|(at, &rank)| if (mask << fixed) >> at & 1 == 1 { POOLED } else { rank });
            members.entry(pooled.collect()).or_default().push(group);
        }
    }
    let mut members: Vec<_> = members.into_iter().collect();
    members.sort_unstable();
    let value = |(field, rank): (&Ranked, usize)| {
        field.values.get(rank).cloned().unwrap_or_else(|| Some(ALL.into()))
    };
    let margin = |(ranks, groups): (Vec<_>, _)| Margin {
        values: fields.iter().zip(ranks).map(value).collect(),
        groups,
    };
    Ok((names, members.into_iter().map(margin).collect()))
}

/// The order of text in which a run of digits counts as a number: `7d` comes before `30d`.
pub fn natural(a: &str, b: &str) -> Ordering {
    fn runs(text: &str) -> impl Iterator<Item = (bool, usize, &[u8])> {
        text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(|run| {
            let zeros = run.iter().take_while(|&&byte| byte == b'0').count();
            if run[0].is_ascii_digit() {
                (false, run.len() - zeros, &run[zeros..])
            } else {
                (true, 0, run)
            }
        })
    }
    runs(a).cmp(runs(b)).then(a.cmp(b))
}
