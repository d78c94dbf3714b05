//! Abilities of a known shape, mixed into a random pack.
//!
//! Nobody can say what a random ability should do. A probe's sizes and times are random too, but
//! its steps are fixed, so [`rules`](crate::rules) can tell a right result from a wrong one.

use crate::dice::{Dice, Table, quote};

pub const PROBES: [&str; 10] = [
    "doom", "hex", "seek", "beam", "swipe", "boulder", "blink", "rain", "arc", "volley",
];
/// A passive that keeps one object of the same name on its bearer.
pub const HALO: &str = "halo";
pub const BOULDER_LIFETIME_MS: i32 = 600;

/// One seed's probes. They stay the same through its reloads and scenes.
#[derive(Clone)]
pub struct Probes {
    /// How long the steps of `doom` and `volley` wait.
    pub delay_ms: i32,
    /// Of `rain` and `boulder`.
    pub range: i32,
    /// The objects that one `volley` makes.
    pub volley: i32,
    /// Whether the seed's packs may shove a unit through scenery.
    pub passes_scenery: bool,
    pub toml: String,
}

impl Probes {
    pub fn draw(dice: &mut Dice) -> Self {
        let (delay_ms, range) = (dice.roll(200, 1_200), dice.roll(3, 10));
        let volley = if dice.chance(3) { 300 } else { dice.roll(1, 3) };
        let heal = if dice.chance(3) { "pow(10, 10)" } else { "1" };
        let parts = [
            lives(dice, delay_ms),
            scenery(dice, range),
            reach(dice, range),
            // The loader refuses a constant that is past a limit, so these read the world.
            format!(
                r#"
[ability.volley]
cooldown = "900ms"
on_cast = [
  {{ spawn = "spark", count = "{volley} + 0 * source.power" }},
  {{ heal = "{heal} + 0 * source.power", to = "source" }},
  {{ after = "{delay_ms}ms", do = [{{ cue = "echo" }}] }},
]

[object.spark]
lifetime = "1ms"
on_spawn = [{{ cue = "spark" }}]
"#
            ),
        ];
        Self {
            delay_ms,
            range,
            volley,
            passes_scenery: dice.passes_scenery,
            toml: parts.concat() + "\n",
        }
    }
}

fn lives(dice: &mut Dice, delay_ms: i32) -> String {
    let doom = match dice.roll(0, 2) {
        0 => r#"aim = "unit""#,
        1 => r#"aim = "self""#,
        _ => r#"aim = "direction""#,
    };
    let to = if doom.contains("direction") {
        ", to = { area = 30 }"
    } else {
        ""
    };
    let hex = Table::default()
        .set("aim", quote("unit"))
        .set("who", quote("all"))
        .set("cooldown", quote("200ms"))
        .maybe(dice, 70, "cast_time", |d| d.time(100, 900))
        .maybe(dice, 30, "requires", |_| {
            quote("alive(target) or not alive(target)")
        })
        .set("channel", r#"{ duration = "900ms", every = "400ms" }"#)
        .set("on_start", r#"[{ cue = "hex_begun" }]"#)
        // A `cast` step runs this hook at no age, with no start to compare it with.
        .set("on_cast", r#"[{ cue = "hex_landed", if = "age > 0s" }]"#)
        .set("on_pulse", r#"[{ cue = "hex_landed" }]"#)
        .under("ability.hex");
    format!(
        r#"{hex}
[ability.doom]
{doom}
cooldown = "400ms"
on_cast = [{{ after = "{delay_ms}ms", do = [{{ damage = 1 }}]{to} }}]

[ability.seek]
aim = "unit"
cooldown = "700ms"
on_cast = [{{ cue = "seek" }}, {{ spawn = "seeker" }}]

[object.seeker]
speed = 2
homing = 90
lifetime = "2s"
scenery = "ignore"

[effect.{HALO}]
on_apply = [{{ spawn = "{HALO}" }}]

[object.{HALO}]
attach = "source"
"#
    )
}

fn scenery(dice: &mut Dice, range: i32) -> String {
    let width = dice.pick(&[0.0, 0.5, 1.5, 3.0]);
    let shape = dice.pick(&[
        "radius = 0.1",
        "radius = 0.6",
        "radius = 2",
        "box = [1, 1, 4]",
    ]);
    let blink = dice.pick(&[
        r#"teleport = "point""#,
        r#"summon = "statue", lifetime = "300ms""#,
    ]);
    let on_scenery = dice.word(&["destroy", "stop", "bounce"]);
    format!(
        r#"
[ability.beam]
cooldown = "200ms"
on_cast = [{{ damage = 1, to = {{ ray = 15, width = {width}, max = 3 }} }}]

[ability.swipe]
cooldown = "200ms"
on_cast = [{{ damage = 1, to = {{ cone = 120, range = 4, sight = true }} }}]

[ability.blink]
aim = "point"
cooldown = "1500ms"
on_cast = [{{ {blink} }}]

[unit.statue]

[ability.boulder]
cooldown = "300ms"
on_cast = [{{ spawn = "boulder" }}]

[object.boulder]
{shape}
speed = 20
range = {range}
lifetime = "{BOULDER_LIFETIME_MS}ms"
scenery = {on_scenery}
max_hits = 3
on_hit = [{{ damage = 1 }}]
"#
    )
}

fn reach(dice: &mut Dice, range: i32) -> String {
    let drop = r#"[{ cue = "rain", with = { distance = "distance(source, point)" } }]"#;
    let mut rain = Table::default();
    rain.set("aim", quote("point"))
        .set("range", range)
        .set("cooldown", quote("300ms"))
        .maybe(dice, 50, "cast_time", |d| d.time(50, 400))
        .set("channel", r#"{ duration = "600ms", every = "150ms" }"#);
    for hook in ["on_start", "on_cast", "on_pulse", "on_interrupt", "on_end"] {
        rain.set(hook, drop);
    }
    rain.under("ability.rain")
        + r#"[ability.arc]
aim = "unit"
cooldown = "300ms"
on_cast = [{ cue = "hop", if = "index > 0", with = { hidden = "if(has(target, hidden), 1, 0)" }, to = { chain = 4, range = 12 } }]
"#
}
