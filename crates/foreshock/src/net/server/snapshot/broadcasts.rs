//! What a player overhears: the hits, cues and deaths of others. Its own are in its stream already.

use super::SnapshotWriter;
use crate::net::Number;
use crate::net::server::broadcasts::Broadcast;
use crate::net::server::schedule::Schedule;
use crate::net::server::stream::Stream;
use crate::net::wire::reports::{REPORT_BITS_MAX, Report, write_cue, write_number};
use crate::net::wire::snapshot::Section;
use crate::state::ids::UnitId;

impl SnapshotWriter<'_> {
    /// Deaths are few and games count them, so bystanders get them reliably too.
    pub(super) fn queue_deaths(&self, stream: &mut Stream) {
        let (own, deaths) = (
            self.visibility.viewer.id,
            &self.cache.broadcasts.deaths_by_slot,
        );
        deaths.visit(&self.scratch.visible, |_, (unit, killer)| {
            if killer != Some(own) {
                stream.push_death(unit, killer, self.visibility);
            }
        });
    }

    /// An animation must miss no cast, so those go reliably as well.
    pub(super) fn queue_casts(&self, stream: &mut Stream) {
        let (tick, casts) = (
            self.packer.header.tick,
            &self.cache.broadcasts.casts_by_slot,
        );
        casts.visit(&self.scratch.visible, |_, (unit, ability)| {
            stream.sender.push(Report::Cast {
                tick,
                unit,
                ability,
            });
        });
    }

    pub(super) fn write_broadcasts(&mut self, schedule: &Schedule) {
        let (visibility, cache, visible) = (self.visibility, self.cache, &self.scratch.visible);
        let overheard = match schedule.is_active() {
            true => &self.scratch.rates.detailed,
            false => visible,
        };
        let (packer, budget_bits, all) = (&mut self.packer, self.budget_bits, &cache.broadcasts);
        let (own, slot_bits) = (Some(visibility.viewer.id), packer.header.slot_bits);
        let is_wanted = |it: &Broadcast, bits: usize| {
            it.source != own && it.target != own && bits < budget_bits
        };
        let sees = |unit: Option<UnitId>| unit.is_some_and(|id| cache.is_among(visible, id));

        all.numbers_by_slot.visit(overheard, |_, it| {
            if !is_wanted(&it, packer.bits()) {
                return;
            }
            packer.item(Section::Numbers, REPORT_BITS_MAX);
            if sees(it.source) && sees(it.target) {
                return packer.w.append_span(&cache.bits, it.bits);
            }
            let number = Number {
                source: it.source.filter(|_| sees(it.source)),
                target: it.target.filter(|_| sees(it.target)),
                ..all.numbers[it.index as usize]
            };
            write_number(&number, slot_bits, visibility.world.rules(), packer.w);
        });
        all.cues_by_slot.visit(overheard, |slot, it| {
            let source = it.source.map(UnitId::slot);
            let is_repeat =
                source.is_some_and(|source| source != slot && overheard.contains(source));
            if is_repeat || !is_wanted(&it, packer.bits()) {
                return;
            }
            if sees(it.source) && (it.target.is_none() || sees(it.target)) {
                packer.item(Section::Cues, REPORT_BITS_MAX);
                packer.w.append_span(&cache.bits, it.bits);
            } else if let Some(cue) = visibility.censor(&all.cues[it.index as usize]) {
                packer.item(Section::Cues, REPORT_BITS_MAX);
                write_cue(&cue, false, slot_bits, visibility.world.rules(), packer.w);
            }
        });
    }
}
