//! A file takes its rights from its folder, and those in a user's profile are private.

use std::fs::{self, File};
use std::io;
use std::path::Path;

const DEVICES: [&str; 6] = ["CON", "CONIN$", "CONOUT$", "PRN", "AUX", "NUL"];
const NUMBERED_DEVICES: [&str; 2] = ["COM", "LPT"];

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

pub fn make_private(_file: &Path) -> io::Result<()> {
    Ok(())
}

pub fn allow_running(_file: &File) -> io::Result<()> {
    Ok(())
}

/// A folder cannot be flushed here.
pub fn sync_folder(_path: &Path) -> io::Result<()> {
    Ok(())
}

/// Others would be refused, or worse, be taken for another name or for a device.
pub(crate) fn is_usable_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let unnumbered = stem.strip_suffix(['1', '2', '3', '4', '5', '6', '7', '8', '9', '¹', '²', '³']);
    let is_device =
        DEVICES.contains(&&*stem) || unnumbered.is_some_and(|stem| NUMBERED_DEVICES.contains(&stem));
    !is_device && !name.ends_with(['.', ' ']) && !name.contains(['<', '>', ':', '"', '\\', '|', '?', '*'])
}
