//! Groups and their margins, in the order in which they are written.

use std::cmp::Ordering;

use anyhow::{Result, bail};
use foldhash::HashMap;

use super::coding::Coding;
use crate::{figures::ALL, records::fields::Seen};

/// A group, or several pooled.
pub struct Margin {
    /// The value of each group field, with `"*"` where it is pooled.
    pub values: Vec<Option<String>>,
    /// The codes of its groups.
    pub groups: Vec<u32>,
}

/// The names of the group fields, and every margin of those that may be pooled.
pub fn margins(coding: &Coding, seen: &Seen) -> Result<(Vec<String>, Vec<Margin>)> {
    let (texts, keys) = (coding.group_values.values(), coding.group_keys.values());
    let columns: Vec<_> = coding
        .groups
        .iter()
        .enumerate()
        .filter(|(_, column)| column.fixed.is_none_or(|field| seen.has(field)))
        .collect();
    let fixed = columns.iter().filter(|(_, column)| column.fixed.is_some()).count();

    // Ranks put the values in order, with null and then the pooled value after them all.
    let mut by_rank: Vec<usize> = (1..texts.len()).collect();
    by_rank.sort_by(|&a, &b| {
        natural(texts[a].as_deref().unwrap_or_default(), texts[b].as_deref().unwrap_or_default())
    });
    by_rank.push(0);
    let mut ranks = vec![0; texts.len()];
    by_rank.iter().enumerate().for_each(|(rank, &code)| ranks[code] = rank);
    let pooled = by_rank.len();

    let mut members: HashMap<Vec<usize>, Vec<u32>> = HashMap::default();
    for (group, key) in
        keys.iter().enumerate().filter_map(|(group, key)| Some((group as u32, key.as_ref()?)))
    {
        if let Some((_, column)) =
            columns.iter().find(|(index, _)| texts[key[*index] as usize].as_deref() == Some(ALL))
        {
            bail!(
                "a record's `{}` is \"*\", which stands for all groups; rename that value",
                column.name
            );
        }
        for mask in 0..1_usize << (columns.len() - fixed) {
            let rank = |(position, (index, _)): (usize, &(usize, _))| {
                if (mask << fixed) >> position & 1 == 1 {
                    pooled
                } else {
                    ranks[key[*index] as usize]
                }
            };
            members.entry(columns.iter().enumerate().map(rank).collect()).or_default().push(group);
        }
    }
    let mut members: Vec<_> = members.into_iter().collect();
    members.sort_unstable();
    let text =
        |rank: usize| by_rank.get(rank).map_or(Some(ALL.into()), |&code| texts[code].clone());
    let margins = members
        .into_iter()
        .map(|(ranks, groups)| Margin { values: ranks.into_iter().map(text).collect(), groups });
    Ok((columns.iter().map(|(_, column)| column.name.clone()).collect(), margins.collect()))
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
