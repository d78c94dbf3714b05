//! A bake as a unit for a pack.

use std::collections::BTreeSet;

use foreshock::Vec3;

use super::Baked;

/// Each key of `stance_clips`, and the words that usually name its clip, best first.
const STANCE_WORDS: [(&str, &[&str]); 5] = [
    ("idle", &["idle", "stand", "survey"]),
    ("walk", &["run", "walk", "jog"]),
    ("crouch", &["crouch_idle", "crouch"]),
    ("jump", &["jump"]),
    ("fall", &["fall"]),
];
const NAME_CHARS_MAX: usize = 48;

/// A name that content allows: `LeftArm.001` becomes `left_arm_001`.
pub(super) fn plain_name(name: &str) -> String {
    let (mut plain, mut last) = (String::new(), ' ');
    for letter in name.chars().take(NAME_CHARS_MAX) {
        let starts_a_word = letter.is_ascii_uppercase() && last.is_ascii_lowercase();
        if (starts_a_word || !last.is_ascii_alphanumeric()) && letter.is_ascii_alphanumeric() {
            plain.push('_');
        }
        plain.extend(
            letter
                .is_ascii_alphanumeric()
                .then(|| letter.to_ascii_lowercase()),
        );
        last = letter;
    }
    match plain.trim_start_matches('_') {
        name if name.starts_with(|it: char| it.is_ascii_alphabetic()) => name.to_owned(),
        name => format!("n{name}"),
    }
}

/// A bone's name without what exporters add: `mixamorig:Head` and `b_Head_05` are both `head`.
pub(super) fn part_name(bone: &str) -> String {
    let plain = plain_name(bone.rsplit([':', '|']).next().unwrap_or(bone));
    let prefixes = ["b_", "def_", "bip01_", "bone_"];
    let name = prefixes
        .iter()
        .find_map(|it| plain.strip_prefix(it))
        .unwrap_or(&plain);
    let numbered = name
        .rsplit_once('_')
        .filter(|it| it.1.bytes().all(|it| it.is_ascii_digit()));
    plain_name(numbered.map_or(name, |it| it.0))
}

/// The name, with a number after it if it is taken.
pub(super) fn unique(name: &str, taken: &mut BTreeSet<String>) -> String {
    let numbered = (2..).map(|number| format!("{name}_{number}"));
    let mut names = [name.to_owned()].into_iter().chain(numbered);
    names
        .find(|it| taken.insert(it.clone()))
        .expect("the numbers do not run out")
}

/// To the millimetre.
fn number(metres: f32) -> String {
    format!("{}", (metres * 1e3).round() / 1e3 + 0.0)
}

fn list<'a>(ends: impl IntoIterator<Item = &'a Vec3>) -> String {
    let numbers = ends.into_iter().flat_map(|end| <[f32; 3]>::from(*end));
    format!("[{}]", numbers.map(number).collect::<Vec<_>>().join(", "))
}

impl Baked {
    /// The first line of [`to_toml`](Self::to_toml).
    pub const HEADER: &str = "# Written by `foreshock bake`, which replaces this file.";

    /// A `[unit.NAME]` for other units to extend. `name` is made into a valid name first.
    pub fn to_toml(&self, name: &str) -> String {
        let name = plain_name(name);
        let mut lines = vec![
            Self::HEADER.to_owned(),
            format!("# Give a unit `extends = \"{name}\"`, and make your changes there.\n"),
            format!("[unit.{name}]"),
            format!("height = {}", number(self.height.max(0.001))),
            format!("radius = {}", number(self.radius.max(0.001))),
            format!(
                "stance_clips = {{ {} }}",
                self.guess_stance_clips().join(", ")
            ),
            "parts = [".to_owned(),
        ];
        for ((part, radius), ends) in self.parts.iter().zip(&self.rest.frame) {
            let (radius, ends) = (number(*radius), list(ends));
            lines.push(format!(
                "  {{ name = \"{part}\", radius = {radius}, ends = {ends} }},"
            ));
        }
        lines.push("]".to_owned());
        for clip in &self.clips {
            lines.push(format!("\n[unit.{name}.clips.{}]", clip.name));
            lines.push(format!(
                "duration = \"{}s\"\nframes = [",
                number(clip.duration)
            ));
            let frames = clip.frames.iter();
            lines.extend(frames.map(|frame| format!("  {},", list(frame.iter().flatten()))));
            lines.push("]".to_owned());
        }
        lines.join("\n") + "\n"
    }

    fn guess_stance_clips(&self) -> Vec<String> {
        let named = |word: &&str| {
            self.clips()
                .filter(|it| it.contains(word))
                .min_by_key(|it| it.len())
        };
        let guess = |(stance, words): &(&str, &[&str])| {
            Some(format!("{stance} = \"{}\"", words.iter().find_map(named)?))
        };
        STANCE_WORDS.iter().filter_map(guess).collect()
    }
}
