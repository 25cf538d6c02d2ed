//! PDFs and images, read by poppler and tesseract.

use std::{
    fmt,
    io::{self, ErrorKind, Read},
    ops::Range,
    path::Path,
    process::{Command, Stdio},
    sync::{Arc, OnceLock},
};

use anyhow::{Context, Result, bail, ensure};
use image::ImageReader;
use tempfile::{NamedTempFile, TempDir};

use crate::{
    io::source::Source,
    records::SIZE_LIMIT,
    text::{lexicon::is_unspaced, phrase::listed},
};

/// A long screenshot is read in slices of this height, since tesseract refuses or garbles it whole.
const SLICE: u32 = 4000;
/// Each slice reaches this far into its neighbours, which is more than any line is high.
const OVERLAP: u32 = 200;
/// The long side of a scanned page: A4 at 300 dots an inch.
const PAGE_PIXELS: &str = "3500";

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
    // Documents are already read side by side.
    let done = match command.env("OMP_THREAD_LIMIT", "1").stdin(Stdio::null()).output() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!(Lacking(format!("{name} ({package})")))
        }
        done => done.with_context(|| format!("cannot run {name}"))?,
    };
    ensure!(
        done.status.success(),
        "{name} cannot read it: {}",
        String::from_utf8_lossy(&done.stderr).lines().last().unwrap_or_default()
    );
    ensure!(
        done.stdout.len() <= SIZE_LIMIT,
        "its text is larger than the limit of 64 MiB; split it"
    );
    Ok(String::from_utf8_lossy(&done.stdout).into())
}

/// The source as a file with a harmless name, also when it is a pipe or compressed.
fn as_file(source: &Arc<Source>) -> Result<NamedTempFile> {
    let mut file = NamedTempFile::new()?;
    let size = io::copy(&mut source.open()?.take(SIZE_LIMIT as u64 + 1), &mut file)?;
    ensure!(size <= SIZE_LIMIT as u64, "the document is larger than the limit of 64 MiB; split it");
    Ok(file)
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
        let open = || ImageReader::open(file.path())?.with_guessed_format();
        // Tesseract takes a file that is no image for a list of other files to read.
        let (width, height) =
            open()?.into_dimensions().context("it is no PNG, JPEG, WebP or TIFF image")?;
        if height <= SLICE.max(2 * width) {
            return self.read(file.path(), 0..u32::MAX);
        }
        self.languages()?;
        let (whole, folder, mut slices) = (open()?.decode()?, TempDir::new()?, Vec::new());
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
        let text = output(
            Command::new("pdftotext").args(["-enc", "UTF-8"]).arg(file.path()).arg("-"),
            "poppler-utils",
        )?;
        let mut pages: Vec<String> = text.split_terminator('\u{c}').map(String::from).collect();
        let (mut unread, mut cause) = (Vec::new(), None);
        for (page, number) in pages.iter_mut().zip(1..).filter(|(page, _)| page.trim().is_empty()) {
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
                output(
                    Command::new("pdftoppm").args(flags).arg(file.path()).arg(&stem),
                    "poppler-utils",
                )?;
                self.read(&stem.with_extension("pgm"), 0..u32::MAX)
            };
            match scan() {
                Ok(text) => *page = text,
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
