//! The sending end of one peer's reliable stream of hits, cues and deaths.

use super::visibility::Visibility;
use crate::limits::BACKLOG_MAX;
use crate::net::Number;
use crate::net::reliable::Sender;
use crate::net::replication::Codec;
use crate::net::wire::SEQUENCE_BITS;
use crate::net::wire::reports::{REPORT_BITS_MAX, Report, STALE_SECONDS};
use crate::net::wire::snapshot::{Packer, Section};
use crate::state::events::Event;
use crate::state::history::SUBTICKS;
use crate::state::ids::UnitId;
use crate::state::impact::Impact;
use crate::world::reload::Translation;

#[derive(Debug)]
pub(super) struct Stream {
    pub sender: Sender<Report>,
}

impl Stream {
    pub fn starting_at(first: u64) -> Self {
        Self {
            sender: Sender::starting_at(first),
        }
    }

    /// Queues as much of an event as the player may know.
    pub fn push(&mut self, event: &Event, visibility: Visibility<'_>) {
        let tick = visibility.world.tick();
        match event {
            Event::Hit(hit) | Event::Overkill(hit) => self.sender.push(Report::Hit(Number {
                source: visibility.filter(Some(hit.source)),
                target: visibility.filter(Some(hit.target)),
                overkill: matches!(event, Event::Overkill(_)),
                ..Number::of(hit, tick)
            })),
            Event::Cue(cue) => {
                if let Some(cue) = visibility.censor(cue) {
                    self.sender.push(Report::Cue { tick, cue });
                }
            }
            Event::Died { unit, killer } => self.push_death(*unit, *killer, visibility),
            _ => {}
        }
    }

    pub fn push_death(&mut self, unit: UnitId, killer: Option<UnitId>, visibility: Visibility<'_>) {
        if visibility.sees(unit) {
            let killer = visibility.filter(killer);
            let (tick, units) = (visibility.world.tick(), &visibility.world.state().units);
            let aimer = killer.filter(|_| unit == visibility.viewer.id);
            let seen = aimer.and_then(|id| units.get(id)?.viewpoint(tick));
            let lag = seen.map_or(0, |seen| (tick as i64 * SUBTICKS - seen.time) as u16);
            self.sender.push(Report::Death { unit, killer, lag });
        }
    }

    /// Gives the waiting reports the ids of new content.
    pub fn translate(&mut self, translation: Translation<'_>) {
        let translate_part = |impact: &mut Option<Impact>| {
            if let Some(impact) = impact {
                impact.part = impact.part.and_then(|it| translation.id(it));
            }
        };
        for entry in self.sender.iter_mut() {
            match entry {
                Report::Hit(number) => {
                    number.damage_type = number.damage_type.and_then(|it| translation.id(it));
                    translate_part(&mut number.impact);
                    number.cancelled_as = number.cancelled_as.and_then(|it| translation.id(it));
                }
                Report::Cue { cue, .. } => match translation.id(cue.cue_type) {
                    Some(cue_type) => {
                        let (keys, values) = (&translation.old.cues[cue.cue_type].keys, cue.values);
                        let kept = &translation.new.cues[cue_type].keys;
                        for (value, key) in cue.values.iter_mut().zip(kept) {
                            *value = keys.binary_search(key).map_or(0.0, |place| values[place]);
                        }
                        translate_part(&mut cue.impact);
                        cue.cue_type = cue_type;
                    }
                    None => *entry = Report::SpentCue(cue.id),
                },
                Report::Cast { ability, .. } => match translation.id(*ability) {
                    Some(kept) => *ability = kept,
                    None => *entry = Report::Void,
                },
                Report::Death { .. } | Report::SpentCue(_) | Report::Void => {}
            }
        }
    }

    /// Writes the reports that are due: at least one, and then more until `until_bits`.
    pub fn write(
        &mut self,
        packer: &mut Packer<'_>,
        codec: Codec<'_>,
        is_lossy: bool,
        until_bits: usize,
    ) {
        let stale = codec
            .tick
            .saturating_sub(codec.rate.span(STALE_SECONDS).tick());
        let is_swamped = self.sender.len() > BACKLOG_MAX / 2;
        let mut next = None;
        self.sender.send(codec.tick, is_lossy, |sequence, report| {
            // Cues that have waited too long to be played make way for the rest.
            match *report {
                Report::Cue { tick, .. } if tick < stale && is_swamped => *report = Report::Void,
                Report::Cue { tick, cue } if tick < stale => *report = Report::SpentCue(cue.id),
                _ => {}
            }
            let opens = packer.item(Section::Stream, REPORT_BITS_MAX);
            if packer
                .w
                .flag(next.replace(sequence + 1) != Some(sequence) || opens)
            {
                packer.w.bits(sequence, SEQUENCE_BITS);
            }
            report.write(codec.tick, packer.header.slot_bits, codec.rules, packer.w);
            packer.bits() < until_bits
        });
    }
}
