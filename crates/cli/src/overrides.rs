//! The flags that change a scenario without editing it.

use foreshock_lab::Loader;

use crate::starter;

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Overrides")]
pub struct Overrides {
    /// Every player's round trip, such as 150ms
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    rtt: Option<String>,
    /// How early or late a packet may be, each way
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    jitter: Option<String>,
    /// The share of packets lost each way, such as 2%
    #[arg(long, value_name = "SHARE", allow_hyphen_values = true)]
    loss: Option<String>,
    /// Decides the rolls, the bots and the link
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    seed: Option<String>,
    /// The length of the match, such as 2min
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    duration: Option<String>,
    /// Ticks a second
    #[arg(long, value_name = "HZ", allow_hyphen_values = true)]
    tick_rate: Option<String>,
    /// Any key of the content, the match or the link: ability.fireball.cooldown=1s
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
}

pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) =
        (text.split_once('=')).ok_or("expected KEY=VALUE, such as ability.fireball.cooldown=1s")?;
    Ok((key.to_owned(), value.to_owned()))
}

impl Overrides {
    /// A loader that applies these and knows the starter pack.
    pub fn loader(&self) -> Loader {
        let flags = [
            ("--rtt", "link.rtt", &self.rtt),
            ("--jitter", "link.jitter", &self.jitter),
            ("--loss", "link.loss", &self.loss),
            ("--seed", "match.seed", &self.seed),
            ("--duration", "match.duration", &self.duration),
            ("--tick-rate", "match.tick_rate", &self.tick_rate),
        ];
        loader(&self.set, &flags)
    }
}

/// A loader that knows the starter pack. Each of `flags` is a flag, the key that it sets and any
/// value given.
pub fn loader(set: &[(String, String)], flags: &[(&str, &str, &Option<String>)]) -> Loader {
    let mut loader = Loader::new().with_starter(starter::pack());
    for (key, value) in set {
        loader = loader.set(key, value);
    }
    for (flag, key, value) in flags {
        if let Some(value) = value {
            loader = loader.set_by_flag(&format!("{flag} {value}"), key, value);
        }
    }
    loader
}
