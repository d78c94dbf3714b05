//! Whatever the engine drops or cuts short, it reports.

use foreshock::{Event, UnitId};

use super::Tick;

#[derive(Default)]
pub struct Silence {
    /// The source of each delayed `echo`, and the tick by which it must have played.
    echoes: Vec<(UnitId, u64)>,
}

impl Silence {
    pub fn check(&mut self, tick: &mut Tick) {
        let is_report =
            |event: &Event| matches!(event, Event::LimitReached { .. } | Event::Overrun(_));
        let reported = tick.events.iter().any(is_report);
        for event in tick.events {
            match (event, tick.name(event)) {
                (Event::Cast { unit, .. }, "volley") => {
                    let is_its = |event: &&Event| matches!(event, Event::Cue(cue) if cue.source == Some(*unit));
                    let cues = tick.events.iter().filter(is_its);
                    let sparks = cues.filter(|it| tick.name(it) == "spark").count();
                    let whole = sparks >= tick.probes.volley as usize;
                    tick.require(
                        "no object is dropped in silence",
                        whole || reported,
                        (event, sparks),
                    );
                    let due = tick.number() + tick.ticks(tick.probes.delay_ms) + 2;
                    self.echoes.push((*unit, due));
                }
                (Event::Cue(cue), "echo") => {
                    if let Some(oldest) = self.echoes.iter().position(|it| Some(it.0) == cue.source)
                    {
                        let (_, due) = self.echoes.remove(oldest);
                        tick.require(DELAYS, tick.number() <= due, cue);
                    }
                }
                (Event::Hit(hit), _) => {
                    let whole = hit.amount < u32::MAX;
                    tick.require("no amount is cut in silence", whole || reported, hit);
                }
                _ => {}
            }
        }
        if reported {
            self.echoes.clear();
        }
        let now = tick.number();
        for late in self.echoes.extract_if(.., |it| it.1 < now) {
            tick.require(DELAYS, false, late);
        }
    }
}

const DELAYS: &str = "no delayed step is dropped in silence";
