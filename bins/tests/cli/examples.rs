//! Runs every `console` block of the README, the manual and `testdata/cases`.
//!
//! `$ ` starts a command and `> ` continues it. Then come its standard output, its standard error
//! and `[exit N]` unless N is 0. A line of `...` stands for any lines. The blocks of one file share
//! a folder. With `UPDATE=1`, output that differs is written into the file.

use std::{env, fs, path::Path};

use crate::shell::{Scratch, root};

fn matches(expected: &[&str], actual: &[&str]) -> bool {
    match expected.split_first() {
        None => actual.is_empty(),
        Some((&"...", rest)) => (0..=actual.len()).any(|skipped| matches(rest, &actual[skipped..])),
        Some((line, rest)) => actual.first() == Some(line) && matches(rest, &actual[1..]),
    }
}

/// The file as it should be, and the commands whose output it has wrong.
fn replay(text: &str) -> (String, Vec<String>) {
    let (scratch, mut lines) = (Scratch::new(), text.lines().peekable());
    let (mut fresh, mut stale, mut fence) = (Vec::<String>::new(), Vec::new(), None);
    while let Some(line) = lines.next() {
        fresh.push(line.into());
        let (Some(closer), Some(first)) = (fence, line.strip_prefix("$ ")) else {
            fence = line
                .strip_suffix("console")
                .filter(|ticks| ticks.starts_with("```"))
                .or(fence.filter(|&ticks| ticks != line));
            continue;
        };
        let mut script = first.to_owned();
        while let Some(more) = lines.next_if(|line| line.starts_with("> ") || *line == ">") {
            fresh.push(more.into());
            script = format!("{script}\n{}", more.get(2..).unwrap_or_default());
        }
        let expected: Vec<_> =
            std::iter::from_fn(|| lines.next_if(|line| !line.starts_with("$ ") && *line != closer))
                .collect();
        let ran = scratch.run(&script);
        let status = if ran.status == 0 { String::new() } else { format!("[exit {}]", ran.status) };
        let actual: Vec<_> = [&ran.out, &ran.err, &status]
            .into_iter()
            .flat_map(|text| text.lines())
            .map(str::trim_end)
            .collect();
        let holds =
            matches(&expected, &actual) && (ran.status == 0 || expected.last() == actual.last());
        stale.extend((!holds).then(|| format!("$ {script}\n{}\n", actual.join("\n"))));
        fresh.extend(if holds { expected } else { actual }.into_iter().map(String::from));
    }
    (fresh.join("\n") + "\n", stale)
}

fn check(paths: impl IntoIterator<Item = impl AsRef<Path>>) {
    let (mut report, mut commands) = (String::new(), 0);
    for path in paths {
        let text = fs::read_to_string(&path).unwrap();
        commands += text.matches("\n$ ").count();
        let (fresh, stale) = replay(&text);
        if env::var_os("UPDATE").is_some() {
            fs::write(&path, fresh).unwrap();
        } else if !stale.is_empty() {
            report += &format!("{} should have:\n{}", path.as_ref().display(), stale.concat());
        }
    }
    assert!(commands > 0 && report.is_empty(), "{report}");
}

fn pages(folder: &str) -> impl Iterator<Item = std::path::PathBuf> {
    let paths = fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"))
}

#[test]
fn readme_shows_what_happens() {
    check([root().join("README.md")]);
}

#[test]
fn manual_shows_what_happens() {
    check(pages("docs"));
}

#[test]
fn cases_hold() {
    check(pages("testdata/cases"));
}
