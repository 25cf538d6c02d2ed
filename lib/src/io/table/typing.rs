//! What a column holds, decided from all of its cells. What they leave open is never guessed.

use anyhow::{Result, bail};

use crate::{
    domain::{DateOrder, Day, WrittenDate},
    io::read::ReadOptions,
    records::json,
    text::{
        fold::narrowed,
        missing::is_missing,
        number::{DecimalMark, Spelled, is_code, is_plain_decimal},
    },
};

/// They stay as typed, as missing values do, and do not make a column text.
const INFINITIES: [&str; 4] = ["inf", "-inf", "infinity", "-infinity"];
/// So few different words among fractions are remarks such as "halted", however often they come.
const MOST_REMARKS: usize = 3;
/// No number or date is longer.
const LONGEST_VALUE: usize = 400;

/// What a cell looks like on its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    Missing,
    Number,
    Date,
    Text,
}

impl Look {
    pub fn is_typed(self) -> bool {
        matches!(self, Self::Number | Self::Date)
    }
}

pub fn look(cell: &str) -> Look {
    match Evidence::default().examine(cell, 0) {
        Class::Date => Look::Date,
        Class::Number { .. } | Class::Code => Look::Number,
        Class::Missing => Look::Missing,
        Class::Text | Class::Boolean => Look::Text,
    }
}

/// What a cell counts as.
#[derive(Clone, Copy)]
pub enum Class {
    Missing,
    Text,
    Boolean,
    Code,
    Date,
    Number { only_with: Option<DecimalMark> },
}

/// A cell to show in an error.
#[derive(Clone, Debug)]
struct Example {
    line: u64,
    cell: String,
}

fn remember(example: &mut Option<Example>, cell: &str, line: u64) {
    example.get_or_insert_with(|| Example { line, cell: cell.to_owned() });
}

/// What a column's cells have shown so far.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    texts: u64,
    booleans: u64,
    numbers: u64,
    codes: u64,
    dates: u64,
    /// Numbers that can be read with one decimal mark only, by [`DecimalMark`].
    only_with: [u64; 2],
    /// A number such as `1.234`, which reads either way, by the mark in it.
    either_way: [Option<Example>; 2],
    currencies: Vec<char>,
    /// The first few different words.
    remarks: Vec<String>,
    /// The first and last day under each of [`DateOrder::ALL`], of the dates that depend on it.
    spans: [Option<(Day, Day)>; 3],
    /// A date that cannot be read in each of [`DateOrder::ALL`].
    rules_out: [Option<Example>; 3],
    /// A date that two orders read differently, by the third order.
    tells_apart: [Option<Example>; 3],
}

impl Evidence {
    #[inline]
    pub fn count(&mut self, class: Class) {
        match class {
            Class::Missing => {}
            Class::Text => self.texts += 1,
            Class::Boolean => self.booleans += 1,
            Class::Code => self.codes += 1,
            Class::Date => self.dates += 1,
            Class::Number { only_with } => {
                self.numbers += 1;
                only_with.inspect(|&mark| self.only_with[mark as usize] += 1);
            }
        }
    }

    /// Notes what a cell shows, but for its count. A spelling shows nothing new a second time.
    pub fn examine(&mut self, cell: &str, line: u64) -> Class {
        if cell.len() > LONGEST_VALUE
            || !cell.bytes().any(|byte| byte.is_ascii_digit() || byte == 0xef)
        {
            // Without a digit, or the first byte of a full-width one, it is no number or date.
            return self.examine_word(cell);
        }
        let narrow = narrowed(cell);
        if is_code(&narrow) {
            Class::Code
        } else if let Some(number) = Spelled::parse(&narrow)
            && let fits @ ([true, _] | [_, true]) =
                [DecimalMark::Point, DecimalMark::Comma].map(|mark| number.fits(mark))
        {
            self.add_currency(number.currency);
            if let ([true, true], Some(mark)) = (fits, number.mark()) {
                remember(&mut self.either_way[mark as usize], cell, line);
            }
            Class::Number { only_with: sole_mark(fits.map(u64::from)) }
        } else if let Some(date) = WrittenDate::parse(&narrow) {
            let days = DateOrder::ALL.map(|order| date.day(order));
            for order in (0..3).filter(|_| days[0] != days[1] || days[1] != days[2]) {
                self.spans[order] = spanning(self.spans[order], days[order].map(|day| (day, day)));
                if days[order].is_none() {
                    remember(&mut self.rules_out[order], cell, line);
                }
                if days[(order + 1) % 3] != days[(order + 2) % 3] {
                    remember(&mut self.tells_apart[order], cell, line);
                }
            }
            Class::Date
        } else {
            self.examine_word(cell)
        }
    }

    fn examine_word(&mut self, cell: &str) -> Class {
        if boolean(cell).is_some() {
            Class::Boolean
        } else if is_missing(cell) || INFINITIES.iter().any(|word| word.eq_ignore_ascii_case(cell))
        {
            Class::Missing
        } else {
            self.add_remark(cell);
            Class::Text
        }
    }

    fn add_remark(&mut self, word: &str) {
        if self.remarks.len() <= MOST_REMARKS && self.remarks.iter().all(|known| known != word) {
            self.remarks.push(word.into());
        }
    }

    fn add_currency(&mut self, currency: Option<char>) {
        self.currencies.extend(currency.filter(|currency| !self.currencies.contains(currency)));
    }

    /// Adds the evidence of later rows.
    pub fn merge(&mut self, later: Self) {
        self.texts += later.texts;
        later.remarks.iter().for_each(|word| self.add_remark(word));
        self.spans = [0, 1, 2].map(|order| spanning(self.spans[order], later.spans[order]));
        self.booleans += later.booleans;
        self.numbers += later.numbers;
        self.codes += later.codes;
        self.dates += later.dates;
        self.only_with = [0, 1].map(|mark| self.only_with[mark] + later.only_with[mark]);
        later.currencies.into_iter().for_each(|currency| self.add_currency(Some(currency)));
        let own =
            self.either_way.iter_mut().chain(&mut self.rules_out).chain(&mut self.tells_apart);
        let later = later.either_way.into_iter().chain(later.rules_out).chain(later.tells_apart);
        own.zip(later).for_each(|(own, later)| *own = own.take().or(later));
    }

    fn filled(&self) -> u64 {
        self.texts + self.booleans + self.numbers + self.codes + self.dates
    }

    pub fn is_empty(&self) -> bool {
        self.filled() == 0
    }

    fn is_mostly(&self, count: u64) -> bool {
        count > 0 && 2 * count >= self.filled()
    }

    /// Dropping the signs of several currencies would make unlike amounts look alike.
    fn is_numeric(&self) -> bool {
        let among_remarks = self.only_with != [0, 0]
            && self.remarks.len() <= MOST_REMARKS
            && self.dates + self.booleans == 0;
        (self.is_mostly(self.numbers) || among_remarks)
            && self.codes == 0
            && self.currencies.len() < 2
    }

    /// The column's type. `file_mark` is the decimal mark that the whole table shows.
    pub fn settle(
        &self,
        name: &str,
        file_mark: Option<DecimalMark>,
        delimiter: u8,
        options: &ReadOptions,
    ) -> Result<Type> {
        Ok(if self.is_mostly(self.dates) {
            Type::Date(self.date_order(name, options.date_order)?)
        } else if self.is_numeric() {
            let mark = sole_mark(self.only_with).or(options.decimal).or(file_mark);
            mark.map_or_else(|| self.usual_mark(name, delimiter), Ok).map(Type::Number)?
        } else if self.is_mostly(self.booleans) {
            Type::Boolean
        } else {
            Type::Text
        })
    }

    /// The decimal mark where no number of the table settles it.
    fn usual_mark(&self, name: &str, delimiter: u8) -> Result<DecimalMark> {
        let [points, commas] = self.only_with;
        let [with_point, with_comma] = &self.either_way;
        let doubtful = match delimiter {
            _ if points > 0 && commas > 0 => with_point.as_ref().or(with_comma.as_ref()),
            b';' => with_point.as_ref(),
            _ => None,
        };
        if let Some(Example { line, cell }) = doubtful {
            bail!(
                "line {line}: {cell} in `{name}` may have a decimal mark or a thousands mark; pass --decimal point or --decimal comma"
            );
        }
        let comma = commas > points || delimiter == b';' && commas == points;
        Ok(if comma { DecimalMark::Comma } else { DecimalMark::Point })
    }

    fn date_order(&self, name: &str, stated: Option<DateOrder>) -> Result<DateOrder> {
        let mut possible: Vec<_> = DateOrder::ALL
            .into_iter()
            .filter(|&order| self.rules_out[order as usize].is_none())
            .collect();
        if let Some(stated) = stated {
            return match &self.rules_out[stated as usize] {
                Some(Example { line, cell }) if !possible.is_empty() => {
                    bail!(
                        "line {line}: {cell} in `{name}` contradicts --date-order; drop the flag, or mend the date"
                    )
                }
                _ => Ok(stated),
            };
        }
        // Read year-first, the days of `15/01/24` and `31/01/24` would lie sixteen years apart.
        let length =
            |order: DateOrder| self.spans[order as usize].map_or(0, |(first, last)| last - first);
        if let [other, .., DateOrder::Ymd] = possible[..]
            && length(DateOrder::Ymd) > 365 + 2 * length(other)
        {
            possible.pop();
        }
        let doubt = match possible[..] {
            [] => self.rules_out[0].as_ref(),
            [_] => None,
            [a, b] => self.tells_apart[3 - a as usize - b as usize].as_ref(),
            _ => self.tells_apart.iter().flatten().next(),
        };
        let Some(Example { line, cell }) = doubt else { return Ok(possible[0]) };
        let cause = if possible.is_empty() {
            "is in another order than other dates"
        } else {
            "can be read in more than one order"
        };
        let year_first = if possible.contains(&DateOrder::Ymd) { ", or ymd" } else { "" };
        bail!("line {line}: {cell} in `{name}` {cause}; pass --date-order dmy or mdy{year_first}")
    }
}

fn spanning(a: Option<(Day, Day)>, b: Option<(Day, Day)>) -> Option<(Day, Day)> {
    a.into_iter().chain(b).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

fn sole_mark(only_with: [u64; 2]) -> Option<DecimalMark> {
    match only_with {
        [0, 0] => None,
        [_, 0] => Some(DecimalMark::Point),
        [0, _] => Some(DecimalMark::Comma),
        _ => None,
    }
}

/// The decimal mark on which all columns of numbers agree.
pub fn file_mark(columns: &[Evidence]) -> Option<DecimalMark> {
    let numeric = || columns.iter().filter(|column| column.is_numeric());
    sole_mark([0, 1].map(|mark| numeric().map(|column| column.only_with[mark]).sum()))
}

fn boolean(cell: &str) -> Option<bool> {
    let is = |word: &str| cell.eq_ignore_ascii_case(word);
    (is("true") || is("false")).then(|| is("true"))
}

/// What a column holds.
#[derive(Clone, Copy, Debug)]
pub enum Type {
    Text,
    Boolean,
    Number(DecimalMark),
    Date(DateOrder),
}

impl Type {
    /// Appends a cell as JSON. One that does not fit stays as typed. A plain one needs no escapes.
    #[inline(always)]
    pub fn write(self, cell: &str, is_plain: bool, out: &mut Vec<u8>) {
        let start = out.len();
        let written = match self {
            _ if cell.is_empty() => return out.extend_from_slice(b"null"),
            Self::Text => None,
            _ if cell.len() > LONGEST_VALUE => None,
            Self::Boolean => boolean(cell).map(|value| json::write(out, &value)),
            // `1.10` may be an id, so a number that is JSON already keeps its spelling.
            Self::Number(DecimalMark::Point) if is_plain_decimal(cell) => {
                return out.extend_from_slice(cell.as_bytes());
            }
            Self::Number(mark) => {
                Spelled::parse(&narrowed(cell)).and_then(|number| number.write(mark, out))
            }
            // A real day that is spelled so is ISO already.
            Self::Date(_)
                if matches!(
                    cell.as_bytes(),
                    [_, _, _, b'0'..=b'9', b'-', _, _, b'-', _, b'0'..=b'9']
                ) && cell.is_ascii() =>
            {
                None
            }
            Self::Date(order) => {
                out.push(b'"');
                WrittenDate::parse(&narrowed(cell))
                    .and_then(|date| date.write(order, out))
                    .map(|()| out.push(b'"'))
            }
        };
        if written.is_some() {
            return;
        }
        out.truncate(start);
        if is_plain { json::write_plain(out, cell) } else { json::write(out, cell) }
    }
}
