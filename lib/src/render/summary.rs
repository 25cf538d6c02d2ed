//! What opens and closes a report of scores: the conclusion in one sentence, and the evidence card.

use super::{Block, releases::Latest, scoreboard::Section, verdicts};
use crate::{
    figures::{Conclusion, Lang, VerdictsRow},
    text::phrase::{counted, grouped},
};

type Sections<'a> = [Section<'a, VerdictsRow>];

/// A result that is better than luck is named, unless there are more than this.
const MOST_NAMED: usize = 3;

/// The total of each group, with its section and its name.
fn results<'a>(
    sections: &'a Sections<'a>,
) -> impl Iterator<Item = (&'a Section<'a, VerdictsRow>, String, &'a VerdictsRow)> {
    sections.iter().flat_map(|section| {
        section
            .leaves()
            .filter_map(move |group| Some((section, section.name(group), group.total.as_ref()?)))
    })
}

pub fn conclusion(sections: &Sections<'_>, lang: Lang) -> Option<Block> {
    let results: Vec<_> = results(sections).collect();
    if let [(section, _, total)] = results[..]
        && !section.is_contaminated()
    {
        return Some(Block::Summary(verdicts::headline(section, total)));
    }
    let all = Some(results.len()).filter(|&all| all > 0)?;
    let concluded = |total: &VerdictsRow| {
        total.conclusion.is_some_and(|conclusion| conclusion != Conclusion::TooFew)
    };
    let fair = || {
        results.iter().filter(|(section, _, total)| !section.is_contaminated() && concluded(total))
    };
    let skilled = fair().filter(|(.., total)| {
        total.conclusion == Some(Conclusion::Supported) && verdicts::constant_rival(total).is_none()
    });
    let name = |(section, name, _): &(&Section<'_, _>, String, _)| match &section.heading.horizon {
        Some(horizon) if name.is_empty() => horizon.clone(),
        Some(horizon) if sections.len() > 1 => {
            lang.pick(format!("{name} at {horizon}"), format!("{name}（{horizon}）"))
        }
        _ => name.clone(),
    };
    let (names, open): (Vec<_>, _) = (skilled.map(name).collect(), all - fair().count());
    let (count, is_named) =
        (names.len(), names.len() <= MOST_NAMED && !names.contains(&String::new()));
    let mut text = match (lang, count) {
        (Lang::En, 0) if open == all => {
            return Some(Block::Summary("No conclusion about skill can be shown.".into()));
        }
        (Lang::Zh, 0) if open == all => {
            return Some(Block::Summary("尚无可展示的能力结论。".into()));
        }
        (Lang::En, 0) => format!("None of {all} results beats both luck and a constant answer."),
        (Lang::Zh, 0) => format!("{all} 项结果中，没有一项同时胜过运气和固定答案。"),
        (Lang::En, _) => {
            let names = if is_named { format!(": {}", names.join(", ")) } else { String::new() };
            format!(
                "{count} of {all} results {} luck{names}.",
                if count == 1 { "beats" } else { "beat" }
            )
        }
        (Lang::Zh, _) if is_named => {
            format!("{all} 项结果中有 {count} 项好于运气：{}。", names.join("、"))
        }
        (Lang::Zh, _) => format!("{all} 项结果中有 {count} 项好于运气。"),
    };
    if open > 0 {
        text += &lang.pick(
            format!(" For {open}, no conclusion can be shown."),
            format!("有 {open} 项尚无可展示的结论。"),
        );
    }
    Some(Block::Summary(text))
}

fn rows_of(section: &Section<'_, VerdictsRow>) -> String {
    let sum = |count: fn(&VerdictsRow) -> u64| {
        section.leaves().filter_map(|group| group.total.as_ref()).map(count).sum::<u64>()
    };
    let (scored, others) = (sum(|row| row.n), verdicts::not_scored(section));
    let read =
        grouped(scored + sum(|row| row.pending + row.unclear + row.unanswered + row.excluded));
    let (subject, scored, others) =
        (section.subject(), grouped(scored), others.unwrap_or_default());
    section.lang.pick(
        format!("{subject}: {read} read, {scored} scored. {others}"),
        format!("{subject}：读入 {read} 条，已评分 {scored} 条。{others}"),
    )
}

/// `counts` are the sections of the last release.
pub fn card(sections: &Sections<'_>, counts: &Sections<'_>, rows: &Latest, lang: Lang) -> Block {
    let totals = || results(sections).map(|(.., total)| total);
    let lines = |lines: &[(bool, &str, &str)]| -> Vec<String> {
        lines
            .iter()
            .filter(|(applies, ..)| *applies)
            .map(|&(_, english, chinese)| lang.pick(english, chinese).into())
            .collect()
    };
    let has = |name| rows.entries().any(|entry| entry.report.name == name);
    let (few, hidden) = (
        totals().filter(|total| total.conclusion == Some(Conclusion::TooFew)).count(),
        rows.hidden_cells(),
    );
    let methods = lines(&[
        (
            has("verdicts"),
            "Lift is the hit rate less the base rate: what the same answers would score if dealt out at random.",
            "提升等于命中率减去基准率，后者是把同样的判断随机分配所得的命中率。",
        ),
        (
            has("verdicts"),
            "A result beats luck when the whole 95% interval of its lift lies above 0.",
            "提升的 95% 区间整体高于 0，才算好于运气。",
        ),
        (
            totals().any(|total| total.windows.is_some()),
            "That interval allows for rows that overlap in time or share an item.",
            "该区间已考虑时间重叠或同题相关。",
        ),
        (
            has("calibration"),
            "Intervals of hit rates are Wilson's. Resolution is from Murphy's decomposition of the Brier score.",
            "命中率区间为 Wilson 区间；分辨力出自 Brier 分数的 Murphy 分解。",
        ),
        (
            true,
            "Rows without a clear answer or a known outcome are counted, but never scored.",
            "没有明确回答或尚无结果的行只计数，不评分。",
        ),
        (
            !rows.is_private,
            "Figures about few rows are hidden, and so are those that would give them away.",
            "样本过少的数字已隐藏，可据以推算的数字也一并隐藏。",
        ),
        (
            rows.is_log(),
            "Each row is as of the last release that could show it.",
            "每一行取自最近一次能够展示它的发布。",
        ),
    ]);
    let mut limits = lines(&[
        (
            sections.iter().any(Section::is_contaminated),
            "Nothing about skill follows from a contaminated sample: the model may have seen its outcomes.",
            "受污染样本不能说明能力：模型可能见过其结果。",
        ),
        (
            totals().any(|total| total.n > 0 && total.windows.is_none()),
            "Rows were treated as independent. If they overlap or share items, the intervals are too narrow.",
            "各行被视为相互独立；若有重叠或同题，区间会偏窄。",
        ),
        (
            totals().any(|total| total.windows.is_some_and(|windows| windows < total.n)),
            "Calls overlap, so they are worth far fewer independent observations than their number.",
            "判断之间相互重叠，独立观测数远少于判断条数。",
        ),
        (
            few > 0,
            &format!(
                "No conclusion for {} with too few rows or windows.",
                counted(few as u64, "group")
            ),
            &format!("有 {few} 组因行数或窗口太少而没有结论。"),
        ),
        (
            hidden > 0,
            &format!(
                "Nothing about the {}: hidden is not zero.",
                counted(hidden as u64, "hidden cell")
            ),
            &format!("{hidden} 个单元格已隐藏；隐藏不等于零。"),
        ),
        (
            totals().nth(1).is_some(),
            "No correction was made for comparing several groups. Luck alone passes up to one in forty.",
            "未对多组比较做校正；单凭运气，每四十组至多约有一组通过。",
        ),
    ]);
    limits.push(
        lang.pick(
            "These figures describe the rows scored, and promise nothing about others.",
            "这些数字只描述已评分的行，不保证其他情形。",
        )
        .into(),
    );
    self::evidence_card(counts.iter().map(rows_of).collect(), methods, limits, lang)
}

pub fn evidence_card(
    rows: Vec<String>,
    methods: Vec<String>,
    limits: Vec<String>,
    lang: Lang,
) -> Block {
    let names = lang
        .pick(["Rows", "Methods", "What cannot be claimed"], ["数据", "方法", "不能得出的结论"]);
    Block::Card {
        title: lang.pick("Evidence card", "证据卡"),
        parts: names.into_iter().zip([rows, methods, limits]).collect(),
    }
}
