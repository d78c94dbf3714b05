//! How long `foreshock lsp` takes to answer in a pack of 500 abilities, each with a projectile and
//! an effect of its own: `cargo bench --bench lsp`.

#[path = "../tests/lsp/editor.rs"]
mod editor;

use std::time::{Duration, Instant};

use editor::Editor;

const FILES: usize = 25;
const ABILITIES_PER_FILE: usize = 20;
const KEYSTROKES: usize = 41;

fn ability(number: usize) -> String {
    format!(
        "[ability.a{number}]\ncooldown = '1.5s'\ncost = {{ mana = 20 }}\n\
        on_cast = [{{ spawn = 'o{number}' }}]\nmeta = {{ name = 'Ability {number}', icon = 'snow' }}\n\n\
        [object.o{number}]\nspeed = 25\nrange = 40\n\
        on_hit = [{{ damage = 'roll(8, 12) + source.power' }}, {{ apply = 'e{number}' }}]\n\n\
        [effect.e{number}]\nduration = '2s'\nmax_stacks = 3\n\
        modifiers = [{{ stat = 'move_speed', increase = '-15%' }}]\n\n"
    )
}

fn class(file: usize) -> (String, String) {
    let numbers = file * ABILITIES_PER_FILE..(file + 1) * ABILITIES_PER_FILE;
    let names: Vec<_> = numbers.clone().map(|it| format!("a{it}")).collect();
    let abilities: String = numbers.map(ability).collect();
    (
        format!("class{file}.toml"),
        format!("{abilities}[unit.u{file}]\nabilities = {names:?}\n"),
    )
}

fn main() {
    let mut files: Vec<_> = (0..FILES).map(class).collect();
    files.push(("basics.toml".into(), "[stat.power]\n[resource.mana]".into()));
    let mut editor = Editor::new(&files.iter().map(|it| (&*it.0, &*it.1)).collect::<Vec<_>>());
    let (name, text) = &files[0];
    println!("| answer | median | worst |\n|---|---|---|");
    for (method, word, cursor) in [
        ("diagnostics", "source.power", "source.power|"),
        ("completion", "source.power", "sou|"),
        ("hover", "ability.a0", "ability.|a0"),
        ("definition", "source.power", "source.|power"),
        ("references", "source.power", "source.|power"),
    ] {
        let keystroke = |count: usize| {
            let typed = format!("{}# {count}", text.replacen(word, cursor, 1));
            let mut start = Instant::now();
            let params = editor.type_in(name, &typed);
            if method != "diagnostics" {
                start = Instant::now();
                let answer = editor.request(&format!("textDocument/{method}"), params);
                assert!(answer.is_ok_and(|it| !it.is_null()), "{method}");
            }
            start.elapsed()
        };
        let mut times: Vec<Duration> = (0..KEYSTROKES).map(keystroke).collect();
        times.sort();
        let [median, worst] = [KEYSTROKES / 2, KEYSTROKES - 1].map(|it| times[it].as_millis());
        println!("| {method} | {median} ms | {worst} ms |");
    }
}
