//! A report that tallies each group row by row, and pools tallies for its margins.

use std::any::Any;

use anyhow::{Result, bail};
use serde_json::Value;

use super::{
    census::Rows,
    coding::Coding,
    groups::Margin,
    report::{Report, Table},
    scores::Scores,
};

/// One group's rows. The result may not depend on the order of adding and merging.
pub trait Tally: Clone + Default + Send + Sync + 'static {
    fn merge(&mut self, other: &Self);

    /// See [`Report::settle`].
    fn settle(&mut self) {}

    /// See [`Report::pack`]. Whole rows are never packed.
    fn pack(&self) -> Result<Vec<Value>> {
        Ok(Vec::new())
    }

    fn unpack(_: Value) -> Result<Self> {
        bail!("the report has no tallies of its own")
    }
}

pub trait Measure: Clone + Send + Sync + 'static {
    type Tally: Tally;

    fn add(&self, rows: &Rows<'_>, row: usize, tally: &mut Self::Tally);

    /// Sees all tallies, by the code of their group, before any is written. Returns warnings.
    fn survey(&mut self, _: &Scores, _: &mut [Self::Tally]) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn write(&self, tally: &Self::Tally, place: Place<'_>, table: &mut Table<'_>) -> Result<()>;

    fn boxed(self) -> Result<Box<dyn Report>> {
        Ok(Box::new(ByGroup { measure: self, tallies: Vec::new() }))
    }
}

/// The group or margin whose rows are being written.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub scores: &'a Scores,
    pub margin: &'a Margin,
}

#[derive(Clone)]
struct ByGroup<M: Measure> {
    measure: M,
    tallies: Vec<M::Tally>,
}

impl<M: Measure> ByGroup<M> {
    fn reserve(&mut self, groups: usize) {
        if self.tallies.len() < groups {
            self.tallies.resize_with(groups, Default::default);
        }
    }
}

impl<M: Measure> Report for ByGroup<M> {
    fn fresh(&self) -> Box<dyn Report> {
        Box::new(Self { measure: self.measure.clone(), tallies: Vec::new() })
    }

    fn add(&mut self, rows: &Rows<'_>) {
        self.reserve(rows.groups.iter().max().map_or(0, |&last| last as usize + 1));
        for (row, &group) in rows.groups.iter().enumerate() {
            self.measure.add(rows, row, &mut self.tallies[group as usize]);
        }
    }

    fn merge(&mut self, other: Box<dyn Any>) {
        let other = other.downcast::<Self>().expect("reports merge with their own kind");
        self.reserve(other.tallies.len());
        self.tallies.iter_mut().zip(other.tallies).for_each(|(own, other)| own.merge(&other));
    }

    fn settle(&mut self) {
        self.tallies.iter_mut().for_each(Tally::settle);
    }

    fn pack(&self, _: &Scores, group: u32) -> Result<Vec<Value>> {
        self.tallies.get(group as usize).map_or(Ok(Vec::new()), Tally::pack)
    }

    fn unpack(&mut self, piece: Value, group: u32, _: &Coding) -> Result<()> {
        self.reserve(group as usize + 1);
        self.tallies[group as usize].merge(&Tally::unpack(piece)?);
        Ok(())
    }

    fn survey(&mut self, scores: &Scores) -> Result<Vec<String>> {
        self.reserve(scores.margins.iter().filter(|margin| !margin.is_pooled()).count() + 1);
        self.measure.survey(scores, &mut self.tallies)
    }

    fn write(&self, scores: &Scores, margin: &Margin, table: &mut Table<'_>) -> Result<()> {
        let place = Place { scores, margin };
        if let [only] = margin.groups[..] {
            return self.measure.write(&self.tallies[only as usize], place, table);
        }
        let mut pooled = M::Tally::default();
        margin.groups.iter().for_each(|&group| pooled.merge(&self.tallies[group as usize]));
        self.measure.write(&pooled, place, table)
    }
}
