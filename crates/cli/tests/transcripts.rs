//! Every `console` block of the manual is what the command prints. A line of `...` stands for any lines.

use std::fs;
use std::path::Path;
use std::process::Command;

/// Runs one line of a transcript in a folder, and returns what a terminal would show of it.
fn run(line: &str, folder: &Path) -> String {
    let silenced = line.strip_suffix(" > /dev/null");
    let arguments = silenced.unwrap_or(line).strip_prefix("foreshock ").unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_foreshock"))
        .args(arguments.split(' '))
        .current_dir(folder)
        .output()
        .unwrap();
    let shown = silenced.map_or(output.stdout, |_| output.stderr);
    String::from_utf8(shown).unwrap()
}

fn is_shown(quoted: &str, printed: &str) -> bool {
    let mut parts = quoted.split("...\n");
    let rest = printed.strip_prefix(parts.next().unwrap());
    let rest = parts.fold(rest, |rest, part| Some(rest?.split_once(part)?.1));
    rest.is_some_and(|rest| rest.is_empty() || quoted.ends_with("...\n"))
}

#[test]
fn each_command_in_the_manual_prints_what_the_manual_shows() {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs");
    let mut compared = 0;
    for page in fs::read_dir(docs).unwrap().map(|it| it.unwrap().path()) {
        if page.extension().is_none_or(|it| it != "md") {
            continue;
        }
        // A page's commands run in one folder, which starts with the files that go with the page.
        let folder = tempfile::tempdir().unwrap();
        for file in fs::read_dir(page.with_extension("")).into_iter().flatten() {
            let file = file.unwrap();
            fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
        }
        let text = fs::read_to_string(&page).unwrap().replace("\r\n", "\n");
        for block in text.split("```console\n").skip(1) {
            for command in block.split_once("```").unwrap().0.split("$ ").skip(1) {
                let (line, quoted) = command.split_once('\n').unwrap();
                let printed = run(line, folder.path());
                if !quoted.is_empty() {
                    assert!(is_shown(quoted, &printed), "{page:?}: {line}\n{printed}");
                    compared += 1;
                }
            }
        }
    }
    assert!(compared >= 7, "{compared}");
}
