//! Images that are sent with a prompt.

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use image::ImageFormat::{Gif, Jpeg, Png, WebP};

use crate::records::SIZE_LIMIT;

/// An image file as a data URL. Any other file is refused, so that a record cannot send one away.
pub fn data_url(path: &Path) -> Result<String> {
    let metadata = path.metadata()?;
    ensure!(
        metadata.is_file() && metadata.len() <= SIZE_LIMIT as u64,
        "it is no file of up to 64 MiB"
    );
    let bytes = fs::read(path)?;
    let format =
        image::guess_format(&bytes).ok().filter(|format| [Png, Jpeg, Gif, WebP].contains(format));
    let kind = format.context("it is no PNG, JPEG, GIF or WebP image")?.to_mime_type();
    Ok(format!("data:{kind};base64,{}", BASE64_STANDARD.encode(bytes)))
}
