//! Random choices, and TOML tables made of them.

use std::fmt::Display;

use foreshock::rng::DeterministicRng;

pub struct Dice {
    rng: DeterministicRng,
    /// Whether to draw only what a client can predict.
    pub predictable: bool,
    /// Whether to draw only what a saved unit takes along: no rolls, objects, delays or movement.
    pub solo: bool,
    /// Whether to draw only what no round trip may change: no rolls, and nothing that moves a unit.
    pub still: bool,
    /// Whether to draw pushes and dashes that pass scenery. Without them no shove may enter a wall.
    pub passes_scenery: bool,
    /// Whether to draw units that fall, jump and block each other, and objects that are scenery.
    pub has_bodies: bool,
}

impl Dice {
    pub fn new(seed: u64, predictable: bool) -> Self {
        let mut rng = DeterministicRng::from_key(seed);
        Self {
            passes_scenery: rng.next_below(3) == 0,
            has_bodies: rng.next_below(4) == 0 && !predictable,
            rng,
            predictable,
            solo: false,
            still: false,
        }
    }

    pub fn solo(seed: u64) -> Self {
        Self {
            solo: true,
            has_bodies: false,
            ..Self::new(seed.rotate_left(32) ^ 1, false)
        }
    }

    pub fn still(seed: u64) -> Self {
        Self {
            still: true,
            ..Self::new(seed.rotate_left(32) ^ 2, true)
        }
    }

    pub fn has_rolls(&self) -> bool {
        !self.solo && !self.still
    }

    /// Both ends included.
    pub fn roll(&mut self, low: i32, high: i32) -> i32 {
        self.rng.range(low, high + 1)
    }

    pub fn index(&mut self, len: usize) -> usize {
        self.rng.next_below(len as i32) as usize
    }

    pub fn chance(&mut self, percent: i32) -> bool {
        self.roll(1, 100) <= percent
    }

    /// The odds of something that no client can predict: 0 in a predictable match.
    pub fn unpredictable(&self, percent: i32) -> i32 {
        if self.predictable { 0 } else { percent }
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.index(choices.len())].clone()
    }

    /// One of the words, as a TOML string.
    pub fn word(&mut self, words: &[impl Display + Clone]) -> String {
        quote(self.pick(words))
    }

    /// A TOML list of one or two of the words.
    pub fn words(&mut self, words: &[impl Display + Clone]) -> String {
        let mut chosen = vec![self.word(words), self.word(words)];
        chosen.dedup();
        list(chosen)
    }

    /// A duration between two numbers of milliseconds.
    pub fn time(&mut self, low: i32, high: i32) -> String {
        quote(format!("{}ms", self.roll(low, high)))
    }
}

pub fn quote(text: impl Display) -> String {
    format!("\"{text}\"")
}

pub fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", items.into_iter().collect::<Vec<_>>().join(", "))
}

#[derive(Default)]
pub struct Table(Vec<(&'static str, String)>);

impl Table {
    pub fn set(&mut self, key: &'static str, value: impl Display) -> &mut Self {
        self.0.push((key, value.to_string()));
        self
    }

    /// Sets the key `percent` times in a hundred.
    pub fn maybe<T: Display>(
        &mut self,
        dice: &mut Dice,
        percent: i32,
        key: &'static str,
        value: impl FnOnce(&mut Dice) -> T,
    ) -> &mut Self {
        if dice.chance(percent) {
            self.set(key, value(dice));
        }
        self
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.iter().any(|entry| entry.0 == key)
    }

    fn lines(&self) -> Vec<String> {
        let entries = self.0.iter();
        entries
            .map(|(key, value)| format!("{key} = {value}"))
            .collect()
    }

    pub fn inline(&self) -> String {
        format!("{{ {} }}", self.lines().join(", "))
    }

    pub fn under(&self, header: &str) -> String {
        format!("[{header}]\n{}\n\n", self.lines().join("\n"))
    }
}
