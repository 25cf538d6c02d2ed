//! The `calibration` report in words and a table.

use super::{Block, Column, charts, scoreboard::Section};
use crate::{
    figures::{ALL, CalibrationRow, Decomposition, Lang},
    text::phrase::grouped,
};

type Calibration<'a> = Section<'a, CalibrationRow>;

pub fn blocks(section: &Calibration<'_>) -> Vec<Block> {
    let lang = section.lang;
    let mut columns = vec![Column::text(lang.pick("confidence", "置信度"))];
    columns.extend(["n", "mean_confidence", "hit_rate"].map(|name| section.column(name)));
    columns.extend([
        section.interval_column(),
        section.column("brier"),
        section.column("base_brier"),
    ]);
    columns.extend(section.release_column());
    let cells = |row: &CalibrationRow| {
        let shown = section.of(&row.suppress);
        let cells = [
            if row.bin == ALL { section.all().into() } else { row.bin.clone() },
            grouped(row.n),
            shown.figure("mean_confidence", row.mean_confidence),
            shown.figure("hit_rate", row.hit_rate),
            shown.interval("hit_lo", row.hit_lo, row.hit_hi),
            shown.figure("brier", row.brier),
            shown.figure("base_brier", row.base_brier),
        ];
        (row.bin == ALL || row.n > 0).then(|| cells.into_iter().chain(shown.release()).collect())
    };
    let totals = || section.leaves().filter_map(|group| group.total.as_ref());
    let mut blocks = vec![
        section.title(),
        Block::Lines(
            section.headlines(|total| section.of(&total.suppress).dated(headline(section, total))),
        ),
    ];
    blocks.extend(
        [charts::reliability(section), charts::resolution_by_period(section)].into_iter().flatten(),
    );
    let mut footnotes = Vec::new();
    if section
        .groups
        .iter()
        .flat_map(|group| group.total.iter().chain(&group.parts))
        .any(|row| row.n > 0)
    {
        blocks.push(Block::Table(section.table(columns, section.is_detailed(), cells)));
        let english = "A lower Brier score is better. These intervals treat rows as independent.";
        footnotes
            .push(lang.pick(english, "Brier 分数越低越好。这些区间把各行视为相互独立。").into());
    }
    let sum = |count: fn(&Decomposition) -> u64| {
        totals().filter_map(|row| row.total.as_ref()).map(count).sum()
    };
    let counts = [
        ("invalid", sum(|total| total.invalid)),
        ("zero_confidence", sum(|total| total.zero_confidence)),
    ];
    footnotes.extend(section.left_out(lang.pick("Left out", "未计入"), &counts));
    blocks.push(Block::Lines(footnotes));
    blocks
}

fn headline(section: &Calibration<'_>, total: &CalibrationRow) -> String {
    let lang = section.lang;
    if total.n == 0 {
        return lang
            .pick("No scored row states a usable confidence.", "已评分的行都没有可用的置信度。")
            .into();
    }
    if section.of(&total.suppress).hides("hit_rate") {
        return lang
            .pick("The figures are hidden, to protect small groups.", "为保护小样本，数字已隐藏。")
            .into();
    }
    let (stated, right) = (
        section.show("mean_confidence", total.mean_confidence),
        section.show("hit_rate", total.hit_rate),
    );
    let constant = total
        .total
        .as_ref()
        .is_some_and(|total| total.distinct == Some(1) && total.top_share.is_some());
    let useless = total.brier.zip(total.base_brier).is_some_and(|(own, base)| own > base);
    match lang {
        Lang::En => {
            let states = if constant && total.n > 1 {
                format!("Always states {stated}")
            } else {
                format!("States {stated} on average")
            };
            let rival = if useless {
                format!(" Always stating {right} would have scored better.")
            } else {
                String::new()
            };
            format!("{states}, and that comes true {right} of the time.{rival}")
        }
        Lang::Zh => {
            let rival = if useless {
                format!("始终报 {right} 的得分反而更好。")
            } else {
                String::new()
            };
            format!(
                "{}自报 {stated}，实际命中 {right}。{rival}",
                if constant && total.n > 1 { "总是" } else { "平均" }
            )
        }
    }
}
