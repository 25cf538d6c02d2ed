//! The formats that files come in, and how a file's name shows which.

use std::path::Path;

/// A format that can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    #[value(alias = "jsonl")]
    Ndjson,
    Json,
    Csv,
    Tsv,
    Xlsx,
    Parquet,
    #[value(alias = "txt")]
    Text,
    #[value(alias = "md")]
    Markdown,
    Html,
    Pdf,
    Docx,
    Image,
    #[value(alias = "rss", alias = "atom")]
    Feed,
}

impl Format {
    /// The format that the extension names, looking through `.gz` and `.zst`.
    pub fn of(path: &Path) -> Option<Self> {
        Some(match extension(uncompressed_name(path)).as_str() {
            "ndjson" | "jsonl" => Self::Ndjson,
            "json" => Self::Json,
            "csv" => Self::Csv,
            "tsv" | "tab" => Self::Tsv,
            "xlsx" | "xlsm" => Self::Xlsx,
            "parquet" | "pq" => Self::Parquet,
            "txt" | "text" => Self::Text,
            "md" | "markdown" => Self::Markdown,
            "html" | "htm" | "xhtml" => Self::Html,
            "pdf" => Self::Pdf,
            "docx" => Self::Docx,
            "png" | "jpg" | "jpeg" | "webp" | "tif" | "tiff" => Self::Image,
            "rss" | "atom" | "xml" => Self::Feed,
            _ => return None,
        })
    }

    /// Whether a file is one record of text, not a table.
    pub fn is_document(self) -> bool {
        matches!(
            self,
            Self::Text | Self::Markdown | Self::Html | Self::Pdf | Self::Docx | Self::Image
        )
    }
}

/// The extension in lower case, or nothing.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The file's name without `.gz` or `.zst`.
pub fn uncompressed_name(path: &Path) -> &Path {
    let compressed = matches!(extension(path).as_str(), "gz" | "zst");
    Path::new(if compressed { path.file_stem() } else { path.file_name() }.unwrap_or_default())
}
