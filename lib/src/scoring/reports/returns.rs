//! The `returns` report: an equity curve's return, drawdown and Sharpe ratio, deflated for luck.

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use crate::{
    domain::Day,
    figures::{Figure, Unit},
    records::batch::NumberColumn,
    scoring::{
        census::Rows,
        coding::Declared,
        keys::Dates,
        measure::{Measure, Place, Tally},
        report::{Report, Spec, Table},
        scores::Scores,
        settings::Settings,
    },
    stats::{Moments, Sharpe, luckiest_of, max_drawdown},
    text::phrase::counted,
};

const DAYS_A_YEAR: f64 = 365.25;

pub const SPEC: Spec = Spec {
    name: "returns",
    about: "an equity curve's return, drawdown and Sharpe ratio",
    title: ["Returns", "收益"],
    note: [
        "PSR is the confidence that the Sharpe ratio is above 0; DSR, that it beats the luckiest of the trials.",
        "PSR 是夏普比率大于 0 的把握；DSR 是它胜过所有尝试中最走运者的把握。",
    ],
    flags: &["value", "benchmark", "risk-free", "trials"],
    figures: &[
        Figure::plain("n", Unit::Count, "periods", "期数"),
        Figure::plain("invalid", Unit::Count, "invalid", "无效"),
        Figure::plain("total_return", Unit::Return, "return", "总收益"),
        Figure::plain("annual_return", Unit::Return, "a year", "年化收益"),
        Figure::plain("max_drawdown", Unit::Rate, "drawdown", "最大回撤"),
        Figure::plain("benchmark_return", Unit::Return, "benchmark", "基准收益"),
        Figure::plain("excess_return", Unit::Return, "excess", "超额收益"),
        Figure::plain("sharpe", Unit::Score, "Sharpe", "夏普比率"),
        Figure::plain("psr", Unit::Rate, "PSR", "PSR"),
        Figure::plain("dsr", Unit::Rate, "DSR", "DSR"),
    ],
    tables: &[&[
        "n",
        "invalid",
        "total_return",
        "annual_return",
        "excess_return",
        "max_drawdown",
        "sharpe",
        "psr",
        "dsr",
    ]],
    start,
    ..Spec::WITHOUT_MARGINS
};

#[derive(Default, Serialize)]
struct Row {
    n: usize,
    invalid: u64,
    total_return: Option<f64>,
    annual_return: Option<f64>,
    max_drawdown: Option<f64>,
    benchmark_return: Option<f64>,
    excess_return: Option<f64>,
    sharpe: Option<f64>,
    psr: Option<f64>,
    dsr: Option<f64>,
}

#[derive(Clone)]
struct Returns {
    dates: Dates,
    value: NumberColumn,
    benchmark: NumberColumn,
    risk_free: f64,
    trials: Option<u64>,
    /// The deviation of the groups' Sharpe ratios, where two or more have one.
    spread: Option<f64>,
}

#[derive(Clone, Copy)]
struct Point {
    day: Day,
    value: f64,
    benchmark: f64,
}

#[derive(Clone, Default)]
struct Curve {
    points: Vec<Point>,
    invalid: u64,
    /// Those of the invalid values that are 0 or less.
    ruined: u64,
    sharpe: Option<Sharpe>,
}

impl Tally for Curve {
    fn merge(&mut self, other: &Self) {
        self.points.extend(&other.points);
        self.invalid += other.invalid;
        self.ruined += other.ruined;
    }

    fn settle(&mut self) {
        self.points.sort_unstable_by_key(|point| point.day);
    }
}

impl Curve {
    /// The first point, the last, and the years between them.
    fn span(&self) -> Option<(Point, Point, f64)> {
        let [first, .., last] = self.points[..] else { return None };
        Some((first, last, f64::from(last.day.0 - first.day.0) / DAYS_A_YEAR))
    }
}

fn is_level(value: f64) -> bool {
    value > 0.0 && value.is_finite()
}

fn start(settings: &Settings, declared: &mut Declared) -> Result<Box<dyn Report>> {
    let risk_free = settings.risk_free.unwrap_or(0.0);
    ensure!(risk_free.abs() < 1.0, "--risk-free is a fraction: write 4% as 0.04");

    Returns {
        dates: Dates::new(settings, declared, "name another with --date"),
        value: declared.number("value", settings.value.as_ref()),
        benchmark: declared.optional_number("benchmark", settings.benchmark.as_ref()),
        risk_free,
        trials: settings.trials,
        spread: None,
    }
    .boxed()
}

impl Measure for Returns {
    type Tally = Curve;

    fn add(&self, rows: &Rows<'_>, row: usize, curve: &mut Curve) {
        let [value, benchmark] =
            [self.value, self.benchmark].map(|column| rows.number(column, row));
        match Dates::day(self.dates.code(rows, row)).filter(|_| is_level(value)) {
            _ if rows.is_excluded(row) => {}
            Some(day) => curve.points.push(Point { day, value, benchmark }),
            None => {
                curve.invalid += 1;
                curve.ruined += u64::from(value <= 0.0);
            }
        }
    }

    fn survey(&mut self, _: &Scores, curves: &mut [Curve]) -> Result<Vec<String>> {
        self.dates.check()?;
        let ruined = curves.iter().map(|curve| curve.ruined).sum();
        for curve in curves.iter_mut() {
            curve.points.sort_by_key(|point| point.day);
            curve.sharpe = curve.span().and_then(|(.., years)| {
                let free = self.risk_free * years / (curve.points.len() - 1) as f64;
                let gain = |pair: &[Point]| pair[1].value / pair[0].value - 1.0 - free;
                Sharpe::of(&curve.points.windows(2).map(gain).collect::<Vec<_>>())
            });
        }
        let steps = curves.iter().flat_map(|curve| curve.points.windows(2));
        if let Some(day) =
            steps.filter(|pair| pair[0].day == pair[1].day).map(|pair| pair[0].day).min()
        {
            bail!(
                "a curve has two values for {day}; tell the curves apart with --by, or remove one"
            );
        }
        let ratios = curves.iter().filter_map(|curve| Some(curve.sharpe?.ratio));
        self.spread = Moments::from_iter(ratios).deviation();
        self.trials.get_or_insert(curves.iter().filter_map(Curve::span).count() as u64);
        let warning = || {
            format!(
                "returns leaves out {} of 0 or less; if the money was lost, its figures are far too good",
                counted(ruined, "value")
            )
        };
        Ok(Vec::from_iter((ruined > 0).then(warning)))
    }

    fn write(&self, curve: &Curve, _: Place<'_>, table: &mut Table<'_>) -> Result<()> {
        let n = curve.points.len().saturating_sub(1);
        let mut row = Row { n, invalid: curve.invalid, ..Row::default() };
        if let Some((first, last, years)) = curve.span() {
            let growth = last.value / first.value;
            let passive = (is_level(first.benchmark) && is_level(last.benchmark))
                .then(|| last.benchmark / first.benchmark);

            let by_luck = self.spread.unwrap_or(1.0 / (n as f64 - 1.0).sqrt())
                * luckiest_of(self.trials.unwrap_or(1));
            row = Row {
                total_return: Some(growth - 1.0),
                annual_return: Some(growth.powf(1.0 / years) - 1.0),
                max_drawdown: Some(max_drawdown(curve.points.iter().map(|point| point.value))),
                benchmark_return: passive.map(|passive| passive - 1.0),
                excess_return: passive.map(|passive| growth - passive),
                sharpe: curve.sharpe.map(|sharpe| sharpe.ratio * (n as f64 / years).sqrt()),
                psr: curve.sharpe.and_then(|sharpe| sharpe.chance_above(0.0)),
                dsr: curve.sharpe.and_then(|sharpe| sharpe.chance_above(by_luck)),
                ..row
            };
        }
        table.push(&row);
        Ok(())
    }
}
