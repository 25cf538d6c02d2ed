//! The dispatcher: help, completions and man pages.

use std::fs;

use crate::shell::{Scratch, root};

fn filters(scratch: &Scratch) -> Vec<String> {
    let listing = scratch.output("probity");
    let names = listing
        .lines()
        .skip_while(|line| *line != "Filters:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    let filters: Vec<_> = names.take_while(|name| *name != "completions").map(Into::into).collect();
    assert_eq!(filters.len(), fs::read_dir(root().join("bins/src/bin")).unwrap().count());
    filters
}

#[test]
fn help_opens_with_an_example() {
    let scratch = Scratch::new();
    let reference = fs::read_to_string(root().join("docs/reference.md")).unwrap();
    for filter in filters(&scratch) {
        assert!(scratch.output(&format!("probity-{filter} --help")).starts_with("Example: "));
        assert!(
            reference.contains(&format!("$ probity {filter} --help")),
            "the reference lacks {filter}"
        );
    }
}

#[test]
fn bash_completes_a_filter_and_its_flags() {
    let complete = |words: &str, last: usize| {
        Scratch::new().output(&format!(
            r#"source <(probity completions bash); COMP_WORDS=({words}) COMP_CWORD={last}
            _probity probity "${{COMP_WORDS[{last}]}}" "${{COMP_WORDS[{last}-1]}}"; echo "${{COMPREPLY[@]}}""#
        ))
    };
    assert_eq!(complete("probity par", 1), "parse-verdict\n");
    assert_eq!(complete("probity score --mer", 2), "--merge\n");
    assert_eq!(complete("probity parse-verdict --sche", 2), "--schema\n");
}

#[test]
fn each_filter_has_a_man_page_with_every_flag() {
    let scratch = Scratch::new();
    scratch.output("probity man pages/man1");
    let page = |name: &str| {
        fs::read_to_string(scratch.path(&format!("pages/man1/{name}.1")))
            .unwrap()
            .replace("\\-", "-")
    };
    for filter in filters(&scratch) {
        let (help, own) =
            (scratch.output(&format!("probity {filter} -h")), format!("probity-{filter}"));
        let flags = help.split([' ', ',', '\n']).filter(|word| word.starts_with("--"));
        let text = page(&own);
        flags.for_each(|flag| assert!(text.contains(flag), "{own} lacks {flag}"));
        assert!(text.contains("Print no summary line") && !text.contains("\n\n.TP"), "{own}");
        assert!(page("probity").contains(&format!("{own}(1)")));
    }
}
