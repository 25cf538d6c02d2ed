//! The `verdicts` report in words and a table. A headline never flatters.

use super::{Block, Column, charts, scoreboard::Section};
use crate::{
    figures::{ALL, Conclusion, FEWEST_WINDOWS, Lang, VerdictsRow},
    text::phrase::{counted, grouped},
};

type Verdicts<'a> = Section<'a, VerdictsRow>;

/// A 95% interval lies wholly above the truth one time in forty.
const LUCKY_SHARE: usize = 40;

pub fn blocks(section: &Verdicts<'_>) -> Vec<Block> {
    let mut lines = section.headlines(|total| headline(section, total));
    lines.extend(many_groups(section));
    lines.extend(caveats(section));
    let mut blocks = vec![section.title(), Block::Lines(lines)];
    blocks.extend(charts::lifts(section));
    blocks.push(table(section));
    blocks.extend(ledger(section));
    blocks.push(Block::Lines(footnotes(section)));
    blocks
}

/// The hit rate of the best constant answer, where that is as good as the model's.
pub fn constant_rival(row: &VerdictsRow) -> Option<f64> {
    row.majority_rate.filter(|&majority| row.hit_rate.is_some_and(|own| own <= majority))
}

pub fn headline(section: &Verdicts<'_>, total: &VerdictsRow) -> String {
    let lang = section.lang;
    if total.n == 0 {
        return lang.pick("Nothing could be scored.", "没有可评分的判断。").into();
    }
    let (shown, calls) = (
        section.of(&total.suppress),
        lang.pick(counted(total.n, "call"), format!("{} 次判断", grouped(total.n))),
    );
    if shown.hides("hit_rate") {
        return lang.pick(
            format!("The figures of {calls} are hidden, to protect small groups."),
            format!("为保护小样本，{calls}的数字已隐藏。"),
        );
    }
    let (right, base) =
        (section.show("hit_rate", total.hit_rate), section.show("base_rate", total.base_rate));
    if shown.hides("base_rate") {
        return shown.dated(lang.pick(
            format!("Right in {right} of {calls}. What luck gives is hidden, so this alone shows no skill."),
            format!("{calls}命中 {right}。基准率已隐藏，单凭此数不能说明能力。"),
        ));
    }
    let conclusion = match total.conclusion {
        Some(Conclusion::Supported) if section.is_contaminated() => {
            lang.pick("may be memory", "可能只是记忆")
        }
        conclusion => Conclusion::words(conclusion, lang),
    };
    let mut text = match lang {
        Lang::En => format!(
            "{}{}. Right in {right} of {calls}, where luck gives {base}.",
            conclusion[..1].to_uppercase(),
            &conclusion[1..]
        ),
        Lang::Zh => {
            format!("{conclusion}。{calls}命中 {right}，单凭运气为 {base}。")
        }
    };
    if let Some(majority) = constant_rival(total) {
        let (equal, majority) =
            (total.hit_rate == Some(majority), section.show("majority_rate", Some(majority)));
        text += &match (lang, equal) {
            (Lang::En, false) => format!(
                " Always giving the commonest answer would have been right more often ({majority})."
            ),
            (Lang::En, true) => {
                " It was right no more often than always giving the commonest answer.".into()
            }
            (Lang::Zh, false) => format!("始终给出最常见的答案，命中率反而更高（{majority}）。"),
            (Lang::Zh, true) => "命中率不高于始终给出最常见的答案。".into(),
        };
    }
    shown.dated(text)
}

fn many_groups(section: &Verdicts<'_>) -> Option<String> {
    let conclusions =
        || section.leaves().filter_map(|group| group.total.as_ref()).map(|total| total.conclusion);
    let (groups, supported) = (
        conclusions().count(),
        conclusions().filter(|&c| c == Some(Conclusion::Supported)).count(),
    );
    (!section.is_detailed() && conclusions().any(|conclusion| conclusion.is_some())).then(|| match section.lang {
        Lang::En => format!("Better than luck: {supported} of {groups} groups. Luck alone passes up to one group in {LUCKY_SHARE}."),
        Lang::Zh => format!("{groups} 组中有 {supported} 组好于运气。单凭运气，每 {LUCKY_SHARE} 组至多约有一组通过。"),
    })
}

fn caveats(section: &Verdicts<'_>) -> Vec<String> {
    let lang = section.lang;
    let scored = || {
        section
            .groups
            .iter()
            .flat_map(|group| group.total.iter().chain(&group.parts))
            .filter(|row| row.n > 0)
    };
    let mut lines = Vec::new();
    if section.is_contaminated() {
        lines.push(
            lang.pick(
                "The model may have seen these outcomes in training, so they show no skill.",
                "模型可能在训练中见过这些结果，因此不能据此认定其能力。",
            )
            .into(),
        );
    }
    if scored().any(|row| row.windows.is_none()) {
        let english = "Rows were treated as independent. If they overlap in time or share items, the intervals are too narrow.";
        lines.push(
            lang.pick(
                english,
                "各行被视为相互独立。若它们在时间上重叠或针对同一题目，区间会偏窄。",
            )
            .into(),
        );
    }
    lines
}

fn table(section: &Verdicts<'_>) -> Block {
    let lang = section.lang;
    let mut columns = vec![Column::text(lang.pick("verdict", "判断"))];
    columns.extend(["n", "hit_rate", "base_rate", "lift"].map(|name| section.column(name)));
    columns.extend([section.interval_column(), section.column("conclusion")]);
    columns.extend(section.release_column());
    let cells = |row: &VerdictsRow| {
        let is_total = row.verdict == ALL;
        let mark = if constant_rival(row).is_some() { "†" } else { "" };
        let shown = section.of(&row.suppress);
        let cells = [
            if is_total { section.all().into() } else { row.verdict.clone() },
            grouped(row.n),
            shown.figure("hit_rate", row.hit_rate),
            shown.figure("base_rate", row.base_rate),
            shown.figure("lift", row.lift),
            shown.interval("lift_lo", row.lift_lo, row.lift_hi),
            shown.conclusion(row.conclusion) + mark,
        ];
        (is_total || row.n > 0).then(|| cells.into_iter().chain(shown.release()).collect())
    };
    Block::Table(section.table(columns, section.is_detailed(), cells))
}

/// What following the calls would have earned, where that is known.
fn ledger(section: &Verdicts<'_>) -> Option<Block> {
    let totals = || section.groups.iter().filter_map(|group| Some(&group.total.as_ref()?.ledger));
    let (excess, pnl) =
        (totals().any(|ledger| ledger.excess_n > 0), totals().any(|ledger| ledger.pnl_n > 0));
    let mut columns = vec![Column::text(section.lang.pick("verdict", "判断"))];
    if excess {
        columns.extend([
            section.column("excess_mean"),
            section.interval_column(),
            section.column("beat_rate"),
        ]);
    }
    if pnl {
        columns.extend(["pnl_n", "pnl_rate", "win_rate"].map(|name| section.column(name)));
    }
    columns.extend(section.release_column());
    let cells = |row: &VerdictsRow| {
        let (ledger, shown) = (&row.ledger, section.of(&row.suppress));
        let mut cells =
            vec![if row.verdict == ALL { section.all().into() } else { row.verdict.clone() }];
        if excess {
            cells.push(shown.figure("excess_mean", ledger.excess_mean));
            cells.push(shown.interval("excess_lo", ledger.excess_lo, ledger.excess_hi));
            cells.push(shown.figure("beat_rate", ledger.beat_rate));
        }
        if pnl {
            cells.extend([
                grouped(ledger.pnl_n),
                shown.figure("pnl_rate", ledger.pnl_rate),
                shown.figure("win_rate", ledger.win_rate),
            ]);
        }
        cells.extend(shown.release());
        (ledger.excess_n + ledger.pnl_n > 0).then_some(cells)
    };
    (excess || pnl).then(|| Block::Table(section.table(columns, section.is_detailed(), cells)))
}

fn footnotes(section: &Verdicts<'_>) -> Vec<String> {
    let lang = section.lang;
    let totals = || section.leaves().filter_map(|group| group.total.as_ref());
    let mut lines = Vec::new();
    if section.groups.iter().any(|group| group.total.as_ref().and_then(constant_rival).is_some()) {
        lines.push(
            lang.pick(
                "† No better than always giving the commonest answer.",
                "† 不优于始终给出最常见的答案。",
            )
            .into(),
        );
    }
    let mut method = String::from(lang.pick("Lift is in percentage points.", "提升以百分点计。"));
    let windows = || totals().filter_map(|total| total.windows);
    if let Some((fewest, most)) = windows().min().zip(windows().max()) {
        let span = if fewest == most {
            grouped(most)
        } else {
            format!("{}–{}", grouped(fewest), grouped(most))
        };
        method += &match (lang, section.heading.horizon.is_some()) {
            (Lang::En, true) => format!(
                " Its interval allows for overlap (independent windows: {span}; a conclusion needs {FEWEST_WINDOWS})."
            ),
            (Lang::En, false) => format!(
                " Its interval allows for shared items (clusters: {span}; a conclusion needs {FEWEST_WINDOWS})."
            ),
            (Lang::Zh, true) => {
                format!(
                    "区间已考虑窗口重叠（独立窗口 {span} 个，得出结论至少需要 {FEWEST_WINDOWS} 个）。"
                )
            }
            (Lang::Zh, false) => {
                format!(
                    "区间已考虑同题相关（{span} 个聚类，得出结论至少需要 {FEWEST_WINDOWS} 个）。"
                )
            }
        };
    }
    lines.push(method);
    // In a log these rows may be from earlier releases. The evidence card has the last counts.
    lines.extend(not_scored(section).filter(|_| !section.is_log));
    lines
}

pub fn not_scored(section: &Verdicts<'_>) -> Option<String> {
    let sum = |count: fn(&VerdictsRow) -> u64| {
        section.leaves().filter_map(|group| group.total.as_ref()).map(count).sum()
    };
    let counts = [
        ("pending", sum(|row| row.pending)),
        ("unclear", sum(|row| row.unclear)),
        ("unanswered", sum(|row| row.unanswered)),
        ("excluded", sum(|row| row.excluded)),
    ];
    section.left_out(section.lang.pick("Not scored", "未评分"), &counts)
}
