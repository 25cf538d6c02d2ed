//! The columns that every report shares, and what their codes mean.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::{Result, bail};

use super::settings::Settings;
use crate::{
    domain::{
        DateOrder, Day, Direction, EXCLUSIONS, FAILURES, FIXED_GROUPS, FieldPath, Label,
        RESOLVE_FIELDS, RowKind,
    },
    records::{
        batch::{CodeColumn, Codebook, Coder, Columns, NumberColumn},
        fields::{Field, Fields, Seen},
        json::{self, Json},
    },
};

/// How much the reports depend on a truth of labels.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truths {
    #[default]
    Unread,
    Optional,
    Needed,
}

/// What the reports ask to have read.
#[derive(Default)]
pub struct Declared {
    pub fields: Fields,
    pub columns: Columns,
    /// Whether a report compares verdicts with truths.
    pub reads_verdicts: bool,
    /// Whether a report has intervals that depend on dates or clusters.
    pub reads_slots: bool,
    /// Whether a report reads the truth as an event that happened or did not.
    pub reads_events: bool,
    pub truths: Truths,
}

impl Declared {
    /// The numbers in the field that `--name` names, or else in `name`.
    pub fn optional_number(&mut self, name: &str, flag: Option<&FieldPath>) -> NumberColumn {
        self.columns.number(self.fields.redirected(name, flag))
    }

    /// The same, of a field that some record must have.
    pub fn number(&mut self, name: &str, flag: Option<&FieldPath>) -> NumberColumn {
        let field = self.fields.redirected(name, flag);
        self.fields.need(&[field], &format!("name another with --{name}"));
        self.columns.number(field)
    }
}

/// What rows may share that makes them dependent.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Slot {
    Day(Day),
    UnreadableDate,
    Cluster(String),
}

/// Everything about a row that the shared counts tell apart, beside its group and slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Outcome {
    pub kind: RowKind,
    /// The code of the verdict's spelling; 0 for none.
    pub verdict: u32,
    /// The code of the truth's spellings; 0 for none.
    pub truth: u32,
    pub hit: bool,
    /// The truth as the outcome of an event, where it is one.
    pub event: Option<bool>,
    pub direction: Option<Direction>,
    pub forced: bool,
    pub degraded: bool,
}

impl Outcome {
    /// The code of the verdict, where the row is scored or waits for its truth.
    pub fn label(&self) -> Option<u32> {
        matches!(self.kind, RowKind::Scored | RowKind::Pending).then_some(self.verdict)
    }
}

/// A field to group by.
pub struct GroupColumn {
    pub name: String,
    pub values: Codebook<String>,
    pub column: CodeColumn,
    /// The field of `horizon` or `sample`, which is grouped on only where some record has it.
    pub fixed: Option<Field>,
}

/// How many columns make an outcome.
const OUTCOME_COLUMNS: usize = 13;

/// The declared columns, and the codebooks that all threads share.
pub struct Coding {
    pub groups: Vec<GroupColumn>,
    /// The cluster, or the date and then `resolve.start`.
    pub slot_column: Option<CodeColumn>,
    slot_coder: Option<Coder>,
    pub outcome_columns: [CodeColumn; OUTCOME_COLUMNS],
    pub group_keys: Codebook<Vec<u32>>,
    pub slots: Codebook<Slot>,
    pub verdicts: Codebook<String>,
    pub truths: Codebook<Vec<String>>,
    pub outcomes: Codebook<Outcome>,
    /// The first, in order of text, of the dates that could not be read.
    unreadable_dates: Arc<Mutex<BTreeSet<String>>>,
    positive: Option<Label>,
    /// A field whose presence shows that `resolve` wrote the verdict, and the verdict's name.
    conflict: Option<(Field, String)>,
    pub reads_verdicts: bool,
    pub reads_truths: bool,
    pub clustered: bool,
}

/// 1 for this label, 0 for anything else.
fn flag(label: &'static str) -> Coder {
    Arc::new(move |value| {
        u32::from(value.key().is_some_and(|text| Label::new(&text).as_str() == label))
    })
}

impl Coding {
    pub fn new(settings: &Settings, declared: &mut Declared) -> Result<Self> {
        let Declared { fields, columns, reads_verdicts, reads_slots, reads_events, truths: wanted } =
            declared;
        let reads_truths = *wanted != Truths::Unread;
        let (verdicts, truths) = (Codebook::default(), Codebook::default());
        let verdict = fields.redirected("verdict", settings.verdict.as_ref());
        let truth = fields.redirected("truth", settings.truth.as_ref());
        if *reads_verdicts {
            fields.need(
                &[verdict],
                "name another with --verdict, or run `probity parse-verdict` first",
            );
        }
        if *wanted == Truths::Needed {
            fields.need(&[truth], "name another with --truth, or run `probity resolve` first");
        }
        let conflict =
            reads_verdicts.then(|| leak(settings, fields, verdict, truth)).transpose()?;

        // Where there is an event the label is for that, and verdicts are still compared with labels.
        let positive = settings.positive.as_deref().map(Label::new);
        let for_verdicts = positive.clone().filter(|_| !*reads_events);
        let truth_coder = truths.coder(move |value| {
            let labels = reads_truths.then(|| value.truths())??;
            let holds = |positive: &Label| {
                vec![labels.iter().any(|label| Label::new(label) == *positive).to_string()]
            };
            Some(for_verdicts.as_ref().map(holds).unwrap_or(labels))
        });
        let moves = [flag("up"), flag("flat"), flag("down")];
        let direction = Arc::new(move |value: Json<'_>| {
            moves.iter().zip(1..).map(|(is, code)| is(value) * code).sum()
        });
        let is_true: Coder = Arc::new(|value| {
            u32::from(value.key().and_then(|text| Label::new(&text).as_bool()) == Some(true))
        });
        let any: Coder = Arc::new(|_| 1);
        let objects = ["parse", "vote"].map(|name| columns.is_object(fields.named(name)));
        let [verdict, truth] = [
            columns.coded(verdict, verdicts.coder(|value| value.spelling())),
            columns.coded(truth, truth_coder),
        ];
        let mut coded = |name, coder| columns.coded(fields.named(name), coder);
        let outcome_columns = [
            verdict,
            truth,
            coded("direction", direction),
            coded("forced", Arc::clone(&is_true)),
            coded("degraded", is_true),
            coded(EXCLUSIONS[0].0, flag(EXCLUSIONS[0].1)),
            coded(EXCLUSIONS[1].0, flag(EXCLUSIONS[1].1)),
            coded(FAILURES[0].0, flag(FAILURES[0].1)),
            coded(FAILURES[1].0, flag(FAILURES[1].1)),
            objects[0],
            objects[1],
            // A flattened table has these in place of the objects.
            coded("parse.status", Arc::clone(&any)),
            coded("vote.status", any),
        ];
        let mut coding = Self {
            groups: Vec::new(),
            slot_column: None,
            slot_coder: None,
            outcome_columns,
            group_keys: Codebook::default(),
            slots: Codebook::default(),
            verdicts,
            truths,
            outcomes: Codebook::default(),
            unreadable_dates: Arc::default(),
            positive: positive.filter(|_| *reads_events),
            conflict,
            reads_verdicts: *reads_verdicts,
            reads_truths,
            clustered: settings.cluster.is_some(),
        };
        let dates = settings.date_fields(fields);
        coding.declare_groups(settings, dates, fields, columns)?;
        let cluster = settings.cluster.as_ref().map(|path| fields.needed(path, "check --cluster"));
        if *reads_slots {
            coding.declare_slots(cluster, dates, settings.date_order, columns);
        }
        Ok(coding)
    }

    fn declare_groups(
        &mut self,
        settings: &Settings,
        dates: [Field; 2],
        fields: &mut Fields,
        columns: &mut Columns,
    ) -> Result<()> {
        let fixed = FIXED_GROUPS.map(FieldPath::dotted);
        for path in &settings.by {
            if settings.period.is_none() || path.to_string() != "period" {
                fields.needed(path, "check --by");
            }
        }
        for path in fixed.iter().chain(&settings.by) {
            let (name, field) = (path.to_string(), fields.add(path));
            if self.groups.iter().all(|group| group.name != name)
                && (name != "period" || settings.period.is_none())
            {
                let values = Codebook::default();
                let column =
                    columns.coded(field, values.coder(|value| value.key().map(String::from)));
                self.groups.push(GroupColumn {
                    name,
                    values,
                    column,
                    fixed: fixed.contains(path).then_some(field),
                });
            }
        }
        if let Some(period) = settings.period {
            let order = settings.date_order;
            let values = Codebook::default();
            let coder =
                values.coder(move |value| Some(Day::read(&value.key()?, order)?.period(period)));
            let column = columns.either(dates, &coder, 0);
            self.groups.push(GroupColumn { name: "period".into(), values, column, fixed: None });
        }
        // Each doubles the margins that are written.
        if self.groups.len() > FIXED_GROUPS.len() + 10 {
            bail!("--by takes at most 10 fields; name fewer");
        }
        Ok(())
    }

    fn declare_slots(
        &mut self,
        cluster: Option<Field>,
        dates: [Field; 2],
        order: Option<DateOrder>,
        columns: &mut Columns,
    ) {
        if let Some(cluster) = cluster {
            let coder = self.slots.coder(|value| Some(Slot::Cluster(value.key()?.into())));
            self.slot_column = Some(columns.coded(cluster, Arc::clone(&coder)));
            self.slot_coder = Some(coder);
            return;
        }
        let unreadable = Arc::clone(&self.unreadable_dates);
        let coder = self.slots.coder(move |value| {
            let text = value.spelling()?;
            Some(Day::read(&text, order).map_or_else(
                || {
                    let mut examples = unreadable.lock().unwrap_or_else(PoisonError::into_inner);
                    examples.insert(text);
                    if examples.len() > 1 {
                        examples.pop_last();
                    }
                    Slot::UnreadableDate
                },
                Slot::Day,
            ))
        });
        self.slot_column =
            Some(columns.either(dates, &coder, self.slots.code(Slot::UnreadableDate)));
        self.slot_coder = Some(coder);
    }

    /// Each slot code's date or cluster, as text that [`Self::slot_code`] reads back.
    pub fn slot_spellings(&self) -> Vec<Option<String>> {
        let spelling = |slot| match slot {
            Slot::Day(day) => day.to_string(),
            Slot::UnreadableDate => self.unreadable_date_example(),
            Slot::Cluster(name) => name,
        };
        self.slots.values().into_iter().map(|slot| slot.map(spelling)).collect()
    }

    pub fn slot_code(&self, spelling: Option<&str>) -> u32 {
        spelling
            .zip(self.slot_coder.as_ref())
            .map_or(0, |(text, coder)| coder(Json(&json::to_string(text))))
    }

    pub fn unreadable_date_example(&self) -> String {
        self.unreadable_dates
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .first()
            .cloned()
            .unwrap_or_default()
    }

    /// Fails when the verdict turned out to be something that `resolve` wrote.
    pub fn check_for_leak(&self, seen: &Seen) -> Result<()> {
        self.conflict
            .iter()
            .filter(|(witness, _)| seen.has(*witness))
            .try_for_each(|(_, name)| Err(leak_error(name)))
    }

    /// The label of `--positive`, where no truth holds it.
    pub fn unheld_positive(&self) -> Option<&str> {
        let outcomes = self.outcomes.values();
        let events = || {
            outcomes
                .iter()
                .flatten()
                .filter(|outcome| outcome.truth != 0)
                .map(|outcome| outcome.event)
        };
        self.positive
            .as_ref()
            .map(Label::as_str)
            .filter(|_| events().next().is_some() && events().all(|event| event == Some(false)))
    }

    /// What the codes of the outcome columns amount to.
    pub fn outcome(&self, codes: [u32; OUTCOME_COLUMNS]) -> Outcome {
        let [
            verdict,
            truth,
            direction,
            forced,
            degraded,
            screened,
            skipped,
            ask_failed,
            vote_failed,
            answered @ ..,
        ] = codes;
        let label = self.verdicts.value(verdict).map(|spelling| Label::new(&spelling));
        let right: Vec<Label> = self
            .truths
            .value(truth)
            .iter()
            .flatten()
            .map(|spelling| Label::new(spelling))
            .collect();
        let unclear = label.as_ref().is_none_or(Label::is_unclear);
        let kind = match () {
            () if screened + skipped > 0 => RowKind::Excluded,
            () if !self.reads_verdicts => {
                if truth == 0 {
                    RowKind::Pending
                } else {
                    RowKind::Scored
                }
            }
            () if ask_failed + vote_failed > 0 || label.is_none() && answered == [0; 4] => {
                RowKind::Unanswered
            }
            () if unclear => RowKind::Unclear,
            () if truth == 0 => RowKind::Pending,
            () => RowKind::Scored,
        };
        Outcome {
            kind,
            verdict: if unclear || !self.reads_verdicts { 0 } else { verdict },
            truth,
            hit: label.is_some_and(|label| right.contains(&label)),
            event: match (&self.positive, &right[..]) {
                (Some(positive), right) => Some(right.contains(positive)),
                (None, [only]) => only.as_bool(),
                (None, _) => None,
            },
            direction: [None, Some(Direction::Up), Some(Direction::Flat), Some(Direction::Down)]
                [direction as usize],
            forced: forced > 0,
            degraded: degraded > 0,
        }
    }
}

/// Refuses a verdict that is the truth itself. One that `resolve` may have written is refused
/// once `resolve` is seen, unless the truth is its own as well.
fn leak(
    settings: &Settings,
    fields: &mut Fields,
    verdict: Field,
    truth: Field,
) -> Result<(Field, String)> {
    let (name, steps) = (fields.name(verdict), fields.steps(verdict));
    let written = RESOLVE_FIELDS.contains(&steps[0].as_str())
        || steps[0] == "resolve" && !name.starts_with("resolve.was.");
    if steps.starts_with(fields.steps(truth)) || written && settings.truth.is_none() {
        return Err(leak_error(&name));
    }
    // `--outcomes` writes whatever columns its table has, and keeps what they replace.
    let witness = if written { "resolve".into() } else { format!("resolve.was.{name}") };
    Ok((fields.named(&witness), name))
}

fn leak_error(name: &str) -> anyhow::Error {
    anyhow::anyhow!(
        "`{name}` holds an outcome, which would be scored against itself; point --verdict at the model's answer"
    )
}
