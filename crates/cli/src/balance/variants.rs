//! From the flags to the scenarios that are compared.

use std::path::{Path, PathBuf};

use foreshock::content::Pack;
use foreshock_lab::{Loader, Scenario};

use crate::failure::Failure;
use crate::output::tell;
use crate::overrides::{self, assignment};
use crate::starter;

/// Each gets a letter, and multiplies the work.
const VARIANTS_MAX: usize = 26;

#[derive(clap::Args)]
#[command(next_help_heading = "Variants")]
pub struct Variants {
    /// Compare values of a key with the first: unit.mage.stats.max_health=180,200,220
    #[arg(long, value_name = "KEY=A,B,C", value_parser = sweep)]
    sweep: Vec<Sweep>,
    /// Compare the pack in this folder or file with the scenario's own
    #[arg(long, value_name = "DIR")]
    against: Vec<PathBuf>,
    /// Any key of the content or the match, in every variant: ability.fireball.cooldown=1s
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// The first match's seed. The rest count up from it
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    seed: Option<String>,
    /// The length of each match, such as 2min
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    duration: Option<String>,
    /// Ticks a second
    #[arg(long, value_name = "HZ", allow_hyphen_values = true)]
    tick_rate: Option<String>,
}

#[derive(Clone)]
struct Sweep {
    key: String,
    values: Vec<String>,
}

fn sweep(text: &str) -> Result<Sweep, &'static str> {
    let (key, list) = (text.split_once('='))
        .ok_or("expected KEY=A,B,C, such as ability.fireball.cooldown=1s,2s")?;
    let (key, values) = (key.trim().to_owned(), split(list));
    if key == "match.seed" {
        Err("variants are compared on the same seeds; use --seed and --runs")
    } else if values.iter().any(String::is_empty) {
        Err("a value is empty")
    } else if values.len() < 2 {
        Err("give two or more values, with commas between; use --set for one")
    } else {
        Ok(Sweep { key, values })
    }
}

/// Splits at the commas outside brackets and quotes, so that `roll(1, 6)` is one value.
fn split(list: &str) -> Vec<String> {
    let (mut depth, mut quote) = (0, None);
    let values = list.split(|letter| {
        match (quote, letter) {
            (Some(open), _) => quote = (letter != open).then_some(open),
            (_, '"' | '\'') => quote = Some(letter),
            (_, '(' | '[' | '{') => depth += 1,
            (_, ')' | ']' | '}') => depth -= 1,
            _ => {}
        }
        letter == ',' && depth <= 0 && quote.is_none()
    });
    values.map(|value| value.trim().to_owned()).collect()
}

impl Variants {
    /// Every combination of a pack and swept values, by name. The first is the baseline.
    pub fn load(&self, path: Option<&Path>) -> Result<Vec<(String, Scenario)>, Failure> {
        self.check()?;
        let own = self.loader();
        let scenario = starter::scenario(own.clone(), path, "duel.toml")?;
        if scenario.groups.is_empty() {
            let name = &scenario.name;
            return Err(Failure::Input(format!(
                "{name} has no [[spawn]], so there is nobody to measure"
            )));
        }
        let named = self.sweep.is_empty() || !self.against.is_empty();
        let own_name = Vec::from_iter(named.then(|| "as written".to_owned()));
        let mut plans = vec![(own_name, own.clone(), None)];
        for folder in &self.against {
            let pack = starter::read_pack(folder)?;
            plans.push((vec![folder.display().to_string()], own.clone(), Some(pack)));
        }
        for Sweep { key, values } in &self.sweep {
            let combined = plans.iter().flat_map(|(name, loader, pack)| {
                values.iter().map(move |value| {
                    let setting = format!("{key}={value}");
                    let loader =
                        (loader.clone()).set_by_flag(&format!("--sweep {setting}"), key, value);
                    ([&name[..], &[setting]].concat(), loader, pack.clone())
                })
            });
            plans = combined.collect();
        }
        let load = |(name, loader, pack): (Vec<String>, Loader, Option<Pack>)| {
            let loader = pack.into_iter().fold(loader, Loader::with_pack);
            let name = name.join(", ");
            let scenario = starter::scenario(loader, path, "duel.toml");
            let scenario = scenario.inspect_err(|_| tell!("In the variant {name}:"))?;
            Ok((name, scenario))
        };
        plans.into_iter().map(load).collect()
    }

    fn check(&self) -> Result<(), Failure> {
        let swept: Vec<_> = self.sweep.iter().map(|sweep| &*sweep.key).collect();
        let mut keys = (self.set.iter().map(|set| set.0.trim())).chain(swept.iter().copied());
        let counts = self.sweep.iter().map(|sweep| sweep.values.len());
        let count = counts.fold(1 + self.against.len(), usize::saturating_mul);
        let twice = (0..swept.len()).find(|&i| swept[..i].contains(&swept[i]));
        let message = if let Some(key) = keys.find(|key| key.starts_with("link.")) {
            format!("balance plays with no network, so `{key}` would change nothing")
        } else if let Some(index) = twice {
            format!(
                "`{}` is swept twice; list all its values in one --sweep",
                swept[index]
            )
        } else if count > VARIANTS_MAX {
            format!("that makes {count} variants, and at most {VARIANTS_MAX} can be compared")
        } else {
            return Ok(());
        };
        Err(Failure::Input(message))
    }

    fn loader(&self) -> Loader {
        let flags = [
            ("--seed", "match.seed", &self.seed),
            ("--duration", "match.duration", &self.duration),
            ("--tick-rate", "match.tick_rate", &self.tick_rate),
        ];
        overrides::loader(&self.set, &flags)
    }
}
