//! PDFs and images, read by poppler and tesseract.

use std::{
    fmt,
    fs::File,
    io::{ErrorKind, Seek},
    ops::Range,
    path::Path,
    process::{Command, Stdio},
    sync::{Arc, OnceLock},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use image::{DynamicImage, ImageDecoder, ImageReader, metadata::Orientation};
use tempfile::{NamedTempFile, TempDir};
use wait_timeout::ChildExt;

use super::pdf_layout;
use crate::{
    io::{decode::copy_within_limit, source::Source},
    text::{lexicon::is_unspaced, phrase::listed},
};

/// A long screenshot is read in slices of this height, since tesseract refuses or garbles it whole.
const SLICE: u32 = 4000;
/// Each slice reaches this far into its neighbours, which is more than any line is high.
const OVERLAP: u32 = 200;
/// The long side of a scanned page: A4 at 300 dots an inch.
const PAGE_PIXELS: &str = "3500";

const POPPLER: &str = "poppler-utils and poppler-data";
/// A page with a large picture and no more text than this is a scan, stamped by its scanner.
const LONGEST_STAMP: usize = 100;
const NARROWEST_SCAN: u32 = 500;
/// For one run of a program, which a damaged file can send into a loop.
const TIME_LIMIT: Duration = Duration::from_secs(300);

/// A program or language that must be installed. The file itself may be sound.
#[derive(Clone, Debug)]
pub struct Lacking(String);

impl fmt::Display for Lacking {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "install {}", self.0)
    }
}

impl std::error::Error for Lacking {}

fn output(command: &mut Command, package: &str) -> Result<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let (mut out, mut err) = (tempfile::tempfile()?, tempfile::tempfile()?);
    // Documents are already read side by side.
    command
        .env("OMP_THREAD_LIMIT", "1")
        .stdin(Stdio::null())
        .stdout(out.try_clone()?)
        .stderr(err.try_clone()?);
    let mut child = match command.spawn() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!(Lacking(format!("{name} ({package})")))
        }
        child => child.with_context(|| format!("cannot run {name}"))?,
    };
    let Some(status) = child.wait_timeout(TIME_LIMIT)? else {
        child.kill().and_then(|()| child.wait())?;
        bail!("{name} took more than {} minutes", TIME_LIMIT.as_secs() / 60);
    };
    let read = |file: &mut File| {
        let mut bytes = Vec::new();
        file.rewind()?;
        copy_within_limit(file, &mut bytes, "its text")?;
        anyhow::Ok(String::from_utf8_lossy(&bytes).into_owned())
    };
    ensure!(
        status.success(),
        "{name} cannot read it: {}",
        read(&mut err)?.lines().last().unwrap_or_default()
    );
    read(&mut out)
}

/// The source as a file with a harmless name, also when it is a pipe or compressed.
fn as_file(source: &Arc<Source>) -> Result<NamedTempFile> {
    let mut file = NamedTempFile::new()?;
    copy_within_limit(source.open()?, &mut file, "the document")?;
    Ok(file)
}

/// The pages that hold a picture large enough to be a scan.
fn pictured_pages(pdf: &Path) -> Result<Vec<u32>> {
    let large = |line: &str| {
        let [page, _, _, width, ..] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            return None;
        };
        (width.parse::<u32>().ok()? >= NARROWEST_SCAN).then(|| page.parse().ok())?
    };
    Ok(output(Command::new("pdfimages").arg("-list").arg(pdf), POPPLER)?
        .lines()
        .filter_map(large)
        .collect())
}

pub struct Ocr {
    asked: Option<String>,
    languages: OnceLock<Result<String, Lacking>>,
}

impl Ocr {
    pub fn new(asked: Option<String>) -> Self {
        Self { asked, languages: OnceLock::new() }
    }

    /// Tesseract goes on without a language that it lacks, and gives nonsense, so that is checked.
    fn languages(&self) -> Result<&str> {
        let find = || {
            let list = output(Command::new("tesseract").arg("--list-langs"), "")
                .map_err(|_| Lacking("tesseract (tesseract-ocr)".into()))?;
            let has = |language: &&str| list.lines().any(|line| line == *language);
            let wanted = self.asked.as_deref().unwrap_or(if has(&"chi_sim") {
                "chi_sim+eng"
            } else {
                "eng"
            });
            match wanted.split('+').find(|language| !has(language)) {
                Some(language) => Err(Lacking(format!("tesseract's language {language}"))),
                None => Ok(wanted.to_owned()),
            }
        };
        Ok(self.languages.get_or_init(find).as_ref().map_err(Clone::clone)?)
    }

    /// The lines whose middle lies within these rows of pixels.
    fn read(&self, image: &Path, rows: Range<u32>) -> Result<String> {
        let mut command = Command::new("tesseract");
        let table = output(
            command.arg(image).args([
                "stdout",
                "-l",
                self.languages()?,
                "-c",
                "tessedit_create_tsv=1",
            ]),
            "tesseract-ocr",
        )?;
        let (mut text, mut is_wanted, mut pages) = (String::new(), false, 0);
        for cells in table.lines().map(|line| line.split('\t').collect::<Vec<_>>()) {
            let [level, _, _, _, _, _, _, top, _, height, _, word] = cells[..] else { continue };
            match level {
                "1" => {
                    text.extend((pages > 0).then_some('\u{c}'));
                    pages += 1;
                }
                "4" => {
                    is_wanted = rows.contains(&(top.parse::<u32>()? + height.parse::<u32>()? / 2));
                    text.extend((is_wanted && !text.is_empty()).then_some('\n'));
                }
                "5" if is_wanted => {
                    let joins = text.is_empty()
                        || text.ends_with(|c| c == '\n' || is_unspaced(c))
                        || word.starts_with(is_unspaced);
                    text.extend([if joins { "" } else { " " }, word]);
                }
                _ => {}
            }
        }
        Ok(text)
    }

    pub fn image(&self, source: &Arc<Source>) -> Result<String> {
        let file = as_file(source)?;
        // Tesseract takes a file that is no image for a list of other files to read.
        let decoder = ImageReader::open(file.path())?.with_guessed_format()?.into_decoder();
        let mut decoder = decoder.context("it is no PNG, JPEG, WebP or TIFF image")?;
        let ((width, height), orientation) = (decoder.dimensions(), decoder.orientation()?);
        ensure!(
            decoder.total_bytes() <= 1 << 30,
            "unpacked, the image is larger than 1 GiB; split it"
        );
        if height <= SLICE.max(2 * width) && orientation == Orientation::NoTransforms {
            return self.read(file.path(), 0..u32::MAX);
        }
        self.languages()?;
        let (mut whole, folder, mut slices) =
            (DynamicImage::from_decoder(decoder)?, TempDir::new()?, Vec::new());
        whole.apply_orientation(orientation);
        let (width, height) = (whole.width(), whole.height());
        for start in (0..height).step_by(SLICE as usize) {
            let (top, path) = (start.saturating_sub(OVERLAP), folder.path().join("slice.png"));
            whole.crop_imm(0, top, width, start + SLICE + OVERLAP - top).save(&path)?;
            slices.push(self.read(&path, start - top..start - top + SLICE)?);
        }
        Ok(slices.join("\n"))
    }

    /// The pages, parted by form feeds, and why some could not be read.
    pub fn pdf(&self, source: &Arc<Source>) -> Result<(String, Option<String>)> {
        let (file, folder) = (as_file(source)?, TempDir::new()?);
        let layout = output(
            Command::new("pdftotext")
                .args(["-enc", "UTF-8", "-bbox-layout"])
                .arg(file.path())
                .arg("-"),
            POPPLER,
        )?;
        let (mut pages, mut unread, mut cause) = (pdf_layout::pages(&layout)?, Vec::new(), None);
        let is_slight =
            |page: &String| !page.trim().is_empty() && page.chars().nth(LONGEST_STAMP).is_none();
        // Without a list of pictures, a slight page is taken at its word.
        let pictured = pages
            .iter()
            .any(is_slight)
            .then(|| pictured_pages(file.path()).ok())
            .flatten()
            .unwrap_or_default();
        let is_scan = |(page, number): &(&mut String, u32)| {
            page.trim().is_empty() || is_slight(page) && pictured.contains(number)
        };
        for (page, number) in pages.iter_mut().zip(1..).filter(is_scan) {
            let (number, stem) = (u32::to_string(&number), folder.path().join("page"));
            let scan = || {
                self.languages()?;
                let flags = [
                    "-gray",
                    "-singlefile",
                    "-scale-to",
                    PAGE_PIXELS,
                    "-f",
                    &number,
                    "-l",
                    &number,
                ];
                output(Command::new("pdftoppm").args(flags).arg(file.path()).arg(&stem), POPPLER)?;
                self.read(&stem.with_extension("pgm"), 0..u32::MAX)
            };
            match scan() {
                Ok(text) if text.len() > page.trim().len() => *page = text,
                Ok(_) => {}
                Err(error) => {
                    unread.push(number);
                    cause = Some(error);
                }
            }
        }
        Ok((
            pages.join("\u{c}"),
            cause.map(|cause| format!("no text layer on page {}; {cause}", listed(unread, 8))),
        ))
    }
}
