//! Finds the word that was probably meant.

/// Our words, each with what other games and tools call the same thing.
const SYNONYMS: [(&str, &[&str]); 16] = [
    ("ability", &["spell", "skill"]),
    ("aim", &["target", "targeting"]),
    ("area", &["radius", "circle", "sphere", "aoe"]),
    ("duration", &["lifetime"]),
    ("effect", &["buff", "debuff", "aura", "status"]),
    ("every", &["interval", "period", "tick"]),
    ("health", &["hp", "life"]),
    ("if", &["chance", "condition", "when"]),
    ("lifetime", &["duration"]),
    ("max_health", &["max_hp"]),
    ("meta", &["name", "description", "icon", "tooltip"]),
    ("object", &["projectile", "missile", "zone"]),
    ("on_pulse", &["on_tick"]),
    ("roll", &["random", "rand"]),
    ("rtt", &["ping", "latency", "lag"]),
    ("source", &["caster", "attacker", "owner"]),
];

/// The candidate that `word` is most likely a misspelling of, or another word for, if any is.
pub fn suggest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Comparing is quadratic in length, and a hostile pack could ask for it with every error.
    const WORD_BYTES_MAX: usize = 48;
    const CANDIDATES_MAX: usize = 8_192;
    let word = Some(word)
        .filter(|word| word.len() <= WORD_BYTES_MAX)?
        .to_lowercase();
    let allowed = (word.len() / 3).max(1);
    let ours = SYNONYMS.iter().find(|(_, others)| others.contains(&&*word));
    let is_ours = |candidate: &str| ours.is_some_and(|(ours, _)| *ours == candidate);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= allowed || is_ours(candidate))
        .take(CANDIDATES_MAX)
        .map(|candidate| match is_ours(candidate) {
            true => (1, candidate),
            false => (
                strsim::osa_distance(&word, &candidate.to_lowercase()),
                candidate,
            ),
        })
        .filter(|&(distance, _)| distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}

/// The help "did you mean", if one of the known words is close.
pub(in crate::content) fn similar<'a>(
    word: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    suggest(word, known).map(|name| format!("did you mean `{name}`?"))
}

/// The likeliest of the known words, or else a list of them.
pub(in crate::content) fn one_of<'a>(
    word: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> String {
    const LISTED: usize = 32;
    let known: Vec<_> = known.into_iter().collect();
    similar(word, known.iter().copied()).unwrap_or_else(|| match known.len() {
        0 => "there are none".to_owned(),
        1..=LISTED => format!("expected one of `{}`", known.join("`, `")),
        _ => format!("expected one of `{}`, ...", known[..LISTED].join("`, `")),
    })
}
