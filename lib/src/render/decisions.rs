//! The records of `gate`, as pages and as JUnit XML.

use quick_xml::escape::escape;

use super::{Block, Column, Table, summary::evidence_card};
use crate::{
    figures::{CriterionStatus, Decision, Lang, LessonState, Standing},
    records::json::{name_of, to_string},
    text::phrase::{grouped, printable},
};

pub fn criteria(decisions: &[Decision], lang: Lang) -> Vec<Block> {
    let same_run = |a: &Decision, b: &Decision| {
        (&a.sha256, &a.today, a.gate_met) == (&b.sha256, &b.today, b.gate_met)
    };
    let method = lang.pick(
        "A criterion passes only when it has enough rows and every test is true.",
        "行数足够且每项检验都成立，标准才算通过。",
    );
    let limits = lang.pick(
        [
            "Underpowered, missing and early are no evidence either way.",
            "Only the commit that holds the SHA-256 shows that the criteria came before the data.",
        ],
        [
            "样本不足、缺少数据和未到期，都不构成任何一方的证据。",
            "只有含该 SHA-256 的提交记录，才能证明标准先于数据确定。",
        ],
    );
    let card =
        evidence_card(Vec::new(), vec![method.into()], limits.map(String::from).into(), lang);
    decisions.chunk_by(same_run).flat_map(|run| one_gate(run, lang)).chain([card]).collect()
}

fn one_gate(decisions: &[Decision], lang: Lang) -> [Block; 4] {
    let Decision { gate_met, today, sha256, .. } = &decisions[0];
    let (all, passed) = (
        decisions.len(),
        decisions.iter().filter(|decision| decision.status == CriterionStatus::Pass).count(),
    );
    let headline = match (lang, gate_met) {
        (Lang::En, true) => format!("The criteria are met: {passed} of {all} passed."),
        (Lang::En, false) => format!("The criteria are not met: {passed} of {all} passed."),
        (Lang::Zh, true) => format!("已达标。{all} 项标准中有 {passed} 项通过。"),
        (Lang::Zh, false) => format!("未达标。{all} 项标准中有 {passed} 项通过。"),
    };
    let status = |status| match (lang, status) {
        (Lang::En, _) => name_of(&status),
        (_, CriterionStatus::Pass) => "通过".into(),
        (_, CriterionStatus::Fail) => "未通过".into(),
        (_, CriterionStatus::Underpowered) => "样本不足".into(),
        (_, CriterionStatus::Missing) => "缺少数据".into(),
        (_, CriterionStatus::Early) => "未到期".into(),
    };
    let row = |decision: &Decision| {
        let group = decision.group.as_ref().map(|group| format!("{group}: ")).unwrap_or_default();
        vec![
            group + &decision.criterion,
            status(decision.status),
            decision.reason.clone().unwrap_or_default(),
        ]
    };
    let titles = lang.pick(["criterion", "status", "reason"], ["标准", "状态", "原因"]);
    let source = lang.pick(
        format!("Decided on {today}, by the criteria with SHA-256 {sha256}."),
        format!("判定日期 {today}，标准文件的 SHA-256 为 {sha256}。"),
    );
    [
        Block::Heading(lang.pick("Criteria", "预设标准").into()),
        Block::Lead(headline),
        Block::Table(Table {
            columns: titles.map(Column::text).into(),
            rows: decisions.iter().map(row).collect(),
        }),
        Block::Lines(vec![source]),
    ]
}

pub fn lessons(standings: &[Standing], lang: Lang) -> Vec<Block> {
    let (all, adopted) = (
        standings.len(),
        standings.iter().filter(|standing| standing.state == LessonState::Adopted).count(),
    );
    let evidence = |value: f64| {
        if (0.01..1e6).contains(&value) { format!("{value:.2}") } else { format!("{value:.1e}") }
    };
    let row = |standing: &Standing| {
        let state = match standing.state {
            LessonState::Candidate => lang.pick("candidate", "候选"),
            LessonState::Adopted => lang.pick("adopted", "已采纳"),
            LessonState::Demoted => lang.pick("demoted", "已降级"),
        };
        let since = standing.history.last().map(|change| grouped(change.n)).unwrap_or_default();
        let counts = [standing.n, standing.hits, standing.skipped].map(grouped);
        [
            &[standing.lesson.clone(), state.into(), since][..],
            &counts,
            &[standing.e_value, standing.e_needed].map(evidence),
        ]
        .concat()
    };
    let texts = lang.pick(["lesson", "state"], ["经验", "状态"]).map(Column::text);
    let numbers = lang.pick(
        ["since trial", "trials", "hits", "skipped", "evidence", "needed"],
        ["始于第几次", "试验数", "命中数", "已跳过", "证据", "所需证据"],
    );
    let columns = texts.into_iter().chain(numbers.map(Column::number)).collect();
    vec![
        Block::Heading(lang.pick("Lessons", "经验").into()),
        Block::Lead(lang.pick(format!("Lessons adopted: {adopted} of {all}."), format!("{all} 条经验中已采纳 {adopted} 条。"))),
        Block::Table(Table { columns, rows: standings.iter().map(row).collect() }),
        evidence_card(
            Vec::new(),
            vec![lang.pick("The evidence is a betting e-process, which may be read after every trial.", "证据为投注式 e 过程，每次试验后都可查看。").into()],
            vec![lang.pick("It holds only for trials that are independent, or start after the previous one has settled.", "仅当各次试验相互独立，或在前一次结束后才开始时成立。").into()],
            lang,
        ),
    ]
}

/// A criterion that did not pass is a failure, or is skipped where the gate was met without it,
/// so that a CI server shows what the exit status says.
pub fn junit(decisions: &[Decision]) -> String {
    // XML 1.0 cannot hold control characters or these two, even as references.
    let text = |text: &str| {
        escape(printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")).into_owned()
    };
    let (mut cases, mut failures, mut skipped) = (String::new(), 0, 0);
    for decision in decisions {
        let class =
            decision.group.as_ref().map_or("gate".into(), |group| format!("gate.{}", text(group)));
        cases += &format!(
            "    <testcase classname=\"{class}\" name=\"{}\">\n",
            text(&decision.criterion)
        );
        let (status, reason) =
            (name_of(&decision.status), text(decision.reason.as_deref().unwrap_or_default()));
        if decision.status != CriterionStatus::Pass && decision.gate_met {
            skipped += 1;
            cases += &format!("      <skipped message=\"{status}: {reason}\"/>\n");
        } else if decision.status != CriterionStatus::Pass {
            failures += 1;
            cases += &format!("      <failure type=\"{status}\" message=\"{reason}\"/>\n");
        }
        if let Some(observed) = &decision.observed {
            cases += &format!("      <system-out>{}</system-out>\n", text(&to_string(observed)));
        }
        cases += "    </testcase>\n";
    }
    let counts = format!(
        "tests=\"{}\" failures=\"{failures}\" errors=\"0\" skipped=\"{skipped}\"",
        decisions.len()
    );
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"probity gate\" {counts}>\n{cases}  </testsuite>\n</testsuites>\n"
    )
}
