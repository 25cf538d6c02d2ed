//! The dispatcher: `probity <filter>` runs the executable `probity-<filter>` beside it.

use std::{
    env,
    ffi::OsString,
    fs,
    path::Path,
    process::{Command, ExitCode},
};

use anyhow::{Context, Result, bail};
use clap::{CommandFactory, Parser, ValueEnum};
use clap_complete::Shell;
use probity_core::{
    ask,
    cli::{self, Status},
    export, gate, ground, guard, ingest, normalize, parse, resolve, score, suppress, vote,
};

/// The filters, in the order in which a pipeline uses them.
const FILTERS: &[fn() -> clap::Command] = &[
    ingest::Args::command,
    normalize::Args::command,
    ask::Args::command,
    ground::Args::command,
    parse::Args::command,
    vote::Args::command,
    guard::Args::command,
    resolve::Args::command,
    score::Args::command,
    gate::Args::command,
    suppress::Args::command,
    export::Args::command,
];

const EXAMPLE: &str = "\
Example: probity ingest runs/ --path '{date}/{asset}.md' | probity parse-verdict \\
           | probity resolve --prices prices.csv --horizon 7d,30d \\
           | probity score verdicts,calibration | probity export";
const ABOUT: &str = "Audit what language models say, with small filters that chain in a pipeline";

/// Everything after the filter's name is the filter's business.
#[derive(Parser)]
#[command(name = "probity", version, disable_help_flag = true)]
struct Args {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<OsString>,
}

fn main() -> ExitCode {
    cli::main(dispatch)
}

/// The whole suite as one command, for its help, completions and man page.
fn suite() -> clap::Command {
    let shell = clap::Arg::new("SHELL").required(true).value_parser(clap::value_parser!(Shell));
    let folder = clap::Arg::new("FOLDER").required(true).value_hint(clap::ValueHint::DirPath);
    clap::Command::new("probity")
        .version(env!("CARGO_PKG_VERSION"))
        .about(ABOUT)
        .before_help(EXAMPLE)
        .subcommand_value_name("FILTER")
        .subcommand_help_heading("Filters")
        .subcommands(FILTERS.iter().map(|filter| filter()))
        .subcommand(
            clap::Command::new("completions").about("Print completions for a shell").arg(shell),
        )
        .subcommand(
            clap::Command::new("man").about("Write the man pages into a folder").arg(folder),
        )
}

fn dispatch(args: Args) -> Result<Status> {
    let words: Vec<_> = args.words.iter().map(|word| word.to_string_lossy()).collect();
    match words.iter().map(|word| &**word).collect::<Vec<_>>()[..] {
        [] | ["help" | "-h" | "--help"] => cli::print(suite().render_help().to_string().as_bytes()),
        ["help", own @ ("completions" | "man")]
        | [own @ ("completions" | "man"), "-h" | "--help"] => {
            let help = suite().find_subcommand_mut(own).map(|own| {
                own.clone().bin_name(format!("probity {}", own.get_name())).render_help()
            });
            cli::print(help.unwrap_or_default().to_string().as_bytes())
        }
        ["completions", ref shell @ ..] => completions(shell),
        ["man", folder] if !folder.starts_with('-') => man_pages(Path::new(&args.words[1])),
        ["man", ..] => bail!("name one folder: `probity man ~/.local/share/man/man1`"),
        ["help", filter, ..] => execute(filter, &["--help".into()]),
        [filter, ..] => execute(filter, &args.words[1..]),
    }
}

fn completions(words: &[&str]) -> Result<Status> {
    let shell = words.first().and_then(|shell| Shell::from_str(shell, true).ok());
    let shell = shell
        .context("name a shell: `probity completions bash`, or zsh, fish, elvish or powershell")?;
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut suite(), "probity", &mut script);
    cli::print(&script)
}

fn man_pages(folder: &Path) -> Result<Status> {
    let suite = suite().disable_help_subcommand(true);
    let filters = suite.get_subcommands().map(|filter| {
        let name = filter.get_name();
        let filter = filter.clone().display_name(format!("probity-{name}"));
        // The generator leaves a flag without words where `-h` hides it.
        filter.bin_name(format!("probity {name}")).mut_args(|flag| flag.hide_short_help(false))
    });
    let write = |command| {
        let source = concat!("probity ", env!("CARGO_PKG_VERSION"));
        clap_mangen::Man::new(command).source(source).generate_to(folder).map(drop)
    };
    fs::create_dir_all(folder)
        .and_then(|()| filters.chain([suite.clone()]).try_for_each(write))
        .with_context(|| format!("cannot write into {}", folder.display()))?;
    Ok(Status::Done)
}

fn execute(filter: &str, arguments: &[OsString]) -> Result<Status> {
    // A package manager may link to the dispatcher from a folder that lacks the filters.
    let own = env::current_exe()
        .and_then(|path| path.canonicalize())
        .context("cannot find this program's folder")?;
    let program = own.with_file_name(format!("probity-{filter}{}", env::consts::EXE_SUFFIX));
    if !program.is_file() {
        let names: Vec<String> = FILTERS.iter().map(|filter| filter().get_name().into()).collect();
        if names.iter().any(|name| name == filter) {
            bail!(
                "{} is missing; install all of probity's executables in one folder",
                program.display()
            );
        }
        bail!("`{filter}` is no filter; the filters are {}", names.join(", "));
    }
    hand_over(Command::new(&program).args(arguments))
        .with_context(|| format!("cannot run {}", program.display()))
}

#[cfg(unix)]
fn hand_over(command: &mut Command) -> std::io::Result<Status> {
    Err(std::os::unix::process::CommandExt::exec(command))
}

#[cfg(not(unix))]
fn hand_over(command: &mut Command) -> std::io::Result<Status> {
    std::process::exit(command.status()?.code().unwrap_or(2))
}
