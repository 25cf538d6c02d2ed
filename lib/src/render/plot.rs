//! What a plot shows. Only figures that may be seen are ever put in one.

pub enum Plot {
    Intervals(Intervals),
    /// Small charts side by side, under one caption.
    Charts {
        charts: Vec<Chart>,
        caption: String,
    },
}

/// Estimates with their intervals, one to a row, around 0.
pub struct Intervals {
    pub rows: Vec<Estimate>,
    /// What the left and the right mean.
    pub sides: [&'static str; 2],
    pub caption: String,
}

#[derive(Clone, Copy)]
pub enum Tone {
    Good,
    Bad,
    Unsure,
    /// Too little data to say anything.
    Faint,
}

pub struct Estimate {
    pub label: String,
    /// Whether it belongs to the last row that is no part.
    pub is_part: bool,
    pub value: Option<f64>,
    pub interval: Option<(f64, f64)>,
    /// The value in words, or why there is none.
    pub text: String,
    pub tone: Tone,
}

pub struct Chart {
    pub title: String,
    pub x_title: &'static str,
    pub y_title: &'static str,
    /// Places from 0 to 1, with their labels. All points are on that scale too.
    pub x_ticks: Vec<(f64, String)>,
    pub y_ticks: Vec<(f64, String)>,
    pub series: Vec<Series>,
}

pub struct Series {
    pub name: String,
    /// A line to compare with, which has no dots.
    pub is_reference: bool,
    /// `None` breaks the line.
    pub points: Vec<Option<Point>>,
}

#[derive(Clone, Copy)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    pub interval: Option<(f64, f64)>,
}

impl Point {
    pub fn at(x: f64, y: f64) -> Self {
        Self { x, y, interval: None }
    }
}

pub fn percent_ticks() -> Vec<(f64, String)> {
    [0, 25, 50, 75, 100].map(|percent| (f64::from(percent) / 100.0, format!("{percent}%"))).into()
}

/// The least of 1, 2 or 5 times a power of ten that reaches a positive size.
pub fn round_up(size: f64) -> f64 {
    let power = 10_f64.powf(size.log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|digit| digit * power)
        .find(|&round| round >= size)
        .unwrap_or(10.0 * power)
}
