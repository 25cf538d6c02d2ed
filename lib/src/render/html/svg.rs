//! Plots as inline SVG. Places are percentages, so that text keeps its size at any width, and
//! names are HTML, so that long ones wrap.

use super::{element, escaped};
use crate::render::plot::{Chart, Estimate, Intervals, Plot, Point, Tone, round_up};

pub fn figure(plot: &Plot) -> String {
    let (drawing, caption) = match plot {
        Plot::Intervals(plot) => (intervals(plot), &plot.caption),
        Plot::Charts { charts, caption } => {
            (element("div", "charts", &charts.iter().map(chart).collect::<String>()), caption)
        }
    };
    element("figure", "", &(drawing + &element("figcaption", "", &escaped(caption))))
}

/// Places run from 0 to 1, from the left and from the bottom.
fn line(class: &str, (x1, y1): (f64, f64), (x2, y2): (f64, f64)) -> String {
    let [x1, y1, x2, y2] = [x1, 1.0 - y1, x2, 1.0 - y2].map(|place| 100.0 * place);
    format!(
        "<line class=\"{class}\" x1=\"{x1:.1}%\" y1=\"{y1:.1}%\" x2=\"{x2:.1}%\" y2=\"{y2:.1}%\"/>"
    )
}

fn dot((x, y): (f64, f64)) -> String {
    format!("<circle cx=\"{:.1}%\" cy=\"{:.1}%\" r=\"4\"/>", 100.0 * x, 100.0 - 100.0 * y)
}

fn label(class: &str, (x, y): (f64, f64), text: &str) -> String {
    format!(
        "<text class=\"{class}\" x=\"{:.1}%\" y=\"{:.1}%\">{}</text>",
        100.0 * x,
        100.0 - 100.0 * y,
        escaped(text)
    )
}

/// The tables hold the same figures, so a screen reader is spared the shapes.
fn svg(shapes: &str) -> String {
    format!("<svg aria-hidden=\"true\">{shapes}</svg>")
}

fn intervals(Intervals { rows, sides, .. }: &Intervals) -> String {
    let ends = || {
        rows.iter()
            .flat_map(|row| row.interval.into_iter().flat_map(<[f64; 2]>::from).chain(row.value))
    };
    let (least, most) = (ends().fold(-0.02, f64::min), ends().fold(0.02, f64::max));
    let step = round_up((most - least) / 5.0);
    let (first, last) = ((least / step).floor() as i32, (most / step).ceil() as i32);
    let place = |value: f64| (value / step - f64::from(first)) / f64::from(last - first);
    let ticks = || (first..=last).map(|tick| (tick, f64::from(tick) * step));
    let rule = |(tick, value)| {
        line(if tick == 0 { "zero" } else { "grid" }, (place(value), 0.0), (place(value), 1.0))
    };
    let grid: String = ticks().map(rule).collect();
    let row = |class: &str, name: &str, shapes: &str, text: &str| {
        let parts = [
            element("span", "name", &escaped(name)),
            element("div", "track", &svg(shapes)),
            element("span", "value", &escaped(text)),
        ];
        element("div", &format!("row {class}"), &parts.concat()) + "\n"
    };
    let estimate = |estimate: &Estimate| {
        let range =
            estimate.interval.map(|(lo, hi)| line("range", (place(lo), 0.5), (place(hi), 0.5)));
        let shapes = [
            grid.clone(),
            range.unwrap_or_default(),
            estimate.value.map(|value| dot((place(value), 0.5))).unwrap_or_default(),
        ];
        let tone = match estimate.tone {
            Tone::Good => "good",
            Tone::Bad => "bad",
            Tone::Unsure => "unsure",
            Tone::Faint => "faint",
        };
        row(
            &format!("{tone} {}", if estimate.is_part { "part" } else { "whole" }),
            &estimate.label,
            &shapes.concat(),
            &estimate.text,
        )
    };
    let number = |(tick, value): (i32, f64)| {
        label(
            "middle",
            (place(value), 0.3),
            &if tick == 0 { "0".into() } else { format!("{:+.0}", 100.0 * value) },
        )
    };
    let axis = row("axis", "", &ticks().map(number).collect::<String>(), "");
    let sides = row(
        "axis",
        "",
        &(label("", (0.0, 0.3), sides[0]) + &label("end", (1.0, 0.3), sides[1])),
        "",
    );
    element(
        "div",
        "intervals",
        &[
            sides,
            axis.clone(),
            rows.iter().map(estimate).collect(),
            if rows.len() > 12 { axis } else { String::new() },
        ]
        .concat(),
    )
}

fn chart(chart: &Chart) -> String {
    let (mut shapes, mut legend) = (String::new(), String::new());
    for (y, text) in &chart.y_ticks {
        shapes += &(line("grid", (0.0, *y), (1.0, *y)) + &label("left", (0.0, *y), text));
    }
    shapes.extend(chart.x_ticks.iter().map(|(x, text)| label("below", (*x, 0.0), text)));
    for (index, series) in chart.series.iter().enumerate() {
        let class = if series.is_reference { "reference".into() } else { format!("series{index}") };
        let step = |pair: &[Option<Point>]| {
            Some(line("path", (pair[0]?.x, pair[0]?.y), (pair[1]?.x, pair[1]?.y)))
        };
        let mut drawn: String = series.points.windows(2).filter_map(step).collect();
        for &Point { x, y, interval } in
            series.points.iter().flatten().filter(|_| !series.is_reference)
        {
            drawn.extend(interval.map(|(lo, hi)| line("whisker", (x, lo), (x, hi))));
            drawn += &dot((x, y));
        }
        shapes += &element("g", &class, &drawn);
        legend += &element("span", &class, &escaped(&series.name));
    }
    let parts = [
        element("h3", "", &escaped(&chart.title)),
        element("p", "legend", &legend),
        element("p", "y", chart.y_title),
        element("div", "area", &svg(&shapes)),
        element("p", "x", chart.x_title),
    ];
    element("div", "chart", &parts.concat())
}
