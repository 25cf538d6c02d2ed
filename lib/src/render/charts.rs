//! The plots of a report of scores. A hidden figure is null, so it can be in none.

use serde_json::Value;

use super::{
    Block,
    plot::{Chart, Estimate, Intervals, Plot, Point, Series, Tone, percent_ticks, round_up},
    scoreboard::{Group, Section},
    tables, verdicts,
};
use crate::figures::{ALL, CalibrationRow, Conclusion, VerdictsRow};

/// More labels than this would collide on a phone.
const MOST_PERIOD_LABELS: usize = 4;

pub fn lifts(section: &Section<'_, VerdictsRow>) -> Option<Block> {
    let lang = section.lang;
    let estimate = |label: String, row: &VerdictsRow| Estimate {
        label,
        is_part: row.verdict != ALL,
        value: row.lift,
        interval: row.lift_lo.zip(row.lift_hi),
        text: section.of(&row.suppress).figure("lift", row.lift),
        tone: match row.conclusion {
            _ if section.is_contaminated() => Tone::Faint,
            Some(Conclusion::Supported) if verdicts::constant_rival(row).is_none() => Tone::Good,
            Some(Conclusion::WorseThanBase) => Tone::Bad,
            Some(Conclusion::TooFew) | None => Tone::Faint,
            Some(_) => Tone::Unsure,
        },
    };
    let mut groups: Vec<_> =
        section.leaves().filter_map(|group| Some((group, group.total.as_ref()?))).collect();
    if !section.is_detailed() {
        groups.sort_by(|(_, a), (_, b)| {
            b.lift.unwrap_or(f64::MIN).total_cmp(&a.lift.unwrap_or(f64::MIN))
        });
    }
    let mut rows = Vec::new();
    for (group, total) in groups {
        let name = Some(section.name(group)).filter(|name| !name.is_empty());
        rows.push(estimate(
            name.unwrap_or_else(|| lang.pick("All calls", "全部判断").into()),
            total,
        ));
        // A later release without a lift adds nothing to the plot.
        let mut labels = foldhash::HashSet::from_iter([ALL]);
        let parts = group
            .parts
            .iter()
            .filter(|row| section.is_detailed() && row.n > 0 && labels.insert(&row.verdict));
        rows.extend(parts.map(|row| estimate(row.verdict.clone(), row)));
    }
    let caption = lang.pick(
        "Hit rate less base rate, in percentage points, with 95% intervals. A line that crosses 0 could be luck, and a hollow dot has too little data.",
        "命中率减基准率（百分点）及其 95% 区间。线段跨过 0 表示可能只是运气；空心点表示样本太少。",
    );
    let sides = lang.pick(["← worse", "better →"], ["← 更差", "更好 →"]);
    rows.iter()
        .any(|row| row.value.is_some())
        .then(|| Block::Plot(Plot::Intervals(Intervals { rows, sides, caption: caption.into() })))
}

/// A chart for each of the few groups, or one for all. Those without a point are left out.
fn for_each_group<R>(
    section: &Section<'_, R>,
    caption: &str,
    chart: impl Fn(&Group<R>) -> Chart,
) -> Option<Block> {
    let titled = |group| Chart { title: section.name(group), ..chart(group) };
    figure(section.featured().into_iter().map(titled).collect(), caption)
}

fn figure(mut charts: Vec<Chart>, caption: &str) -> Option<Block> {
    charts.retain(|chart| {
        chart
            .series
            .iter()
            .any(|series| !series.is_reference && series.points.iter().any(Option::is_some))
    });
    (!charts.is_empty()).then(|| Block::Plot(Plot::Charts { charts, caption: caption.into() }))
}

fn of_rates(x_title: &'static str, y_title: &'static str, series: Vec<Series>) -> Chart {
    Chart {
        title: String::new(),
        x_title,
        y_title,
        x_ticks: percent_ticks(),
        y_ticks: percent_ticks(),
        series,
    }
}

pub fn reliability(section: &Section<'_, CalibrationRow>) -> Option<Block> {
    let lang = section.lang;
    let caption = lang.pick(
        "Each dot is a bin of stated confidence, with its 95% interval. Dots below the diagonal are overconfident.",
        "每个点是一个置信度区段及其 95% 区间。位于对角线下方表示过度自信。",
    );
    for_each_group(section, caption, |group| {
        let point = |bin: &CalibrationRow| {
            Some(Point {
                x: bin.mean_confidence?,
                y: bin.hit_rate?,
                interval: bin.hit_lo.zip(bin.hit_hi),
            })
        };
        let points = group.parts.iter().filter(|bin| bin.n > 0).map(point).collect();
        let diagonal = [0.0, 1.0].map(|rate| Some(Point::at(rate, rate))).into();
        let series = vec![
            Series { name: lang.pick("observed", "实际").into(), is_reference: false, points },
            Series {
                name: lang.pick("perfectly calibrated", "完全校准").into(),
                is_reference: true,
                points: diagonal,
            },
        ];
        of_rates(
            lang.pick("stated confidence", "自报置信度"),
            lang.pick("came true", "实际命中率"),
            series,
        )
    })
}

pub fn sweep(section: &Section<'_, tables::Row>) -> Option<Block> {
    let lang = section.lang;
    let caption = lang.pick(
        "What saying yes from each probability upwards would give.",
        "概率达到阈值即判为“是”时的表现。",
    );
    for_each_group(section, caption, |group| {
        let series = |name: &str| {
            let point = |row: &tables::Row| {
                let [x, y] = ["threshold", name].map(|name| row.get(name).and_then(Value::as_f64));
                Some(Point::at(x?, y?))
            };
            Series {
                name: section.column(name).title,
                is_reference: false,
                points: group.parts.iter().map(point).collect(),
            }
        };
        of_rates(
            lang.pick("threshold", "阈值"),
            "",
            ["accuracy", "recall", "precision"].map(series).into(),
        )
    })
}

pub fn resolution_by_period(section: &Section<'_, CalibrationRow>) -> Option<Block> {
    let lang = section.lang;
    let chart = |(title, periods): (String, Vec<(&str, &Group<CalibrationRow>)>)| {
        let parts: Vec<_> =
            periods.iter().map(|(_, group)| group.total.as_ref()?.total.as_ref()).collect();
        let figures: Vec<_> = parts
            .iter()
            .map(|parts| parts.map_or([None; 2], |parts| [parts.resolution, parts.resolution_luck]))
            .collect();
        let top = round_up(figures.iter().flatten().flatten().copied().fold(0.001, f64::max));
        let x = |at: usize| {
            if periods.len() > 1 { at as f64 / (periods.len() - 1) as f64 } else { 0.5 }
        };
        let series = |(which, name): (usize, &str)| Series {
            name: section.column(name).title,
            is_reference: which == 1,
            points: figures
                .iter()
                .enumerate()
                .map(|(at, figures)| Some(Point::at(x(at), figures[which]? / top)))
                .collect(),
        };
        let labelled =
            periods.iter().enumerate().step_by(periods.len().div_ceil(MOST_PERIOD_LABELS).max(1));
        Chart {
            title,
            x_title: "",
            y_title: "",
            x_ticks: labelled.map(|(at, (period, _))| (x(at), (*period).into())).collect(),
            y_ticks: [0.0, 0.5, 1.0]
                .map(|share| (share, format!("{}", (1e6 * share * top).round() / 1e6)))
                .into(),
            series: ["resolution", "resolution_luck"].into_iter().enumerate().map(series).collect(),
        }
    };
    let caption = lang.pick(
        "How well confidence tells hits from misses, by period. Only resolution that rises above luck shows learning.",
        "各时期置信度区分命中与否的能力。只有高于随机水平且不断上升，才说明在学习。",
    );
    figure(section.by_period().into_iter().map(chart).collect(), caption)
}
