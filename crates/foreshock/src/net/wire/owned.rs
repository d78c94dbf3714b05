//! A player's own state, exact: its unit, objects, delays and effects. It is a list of records of
//! words, each sent as its difference from a record that the client has.

use super::bits::{Reader, Writer, unzigzag, zigzag};
use crate::limits::OWNED_WORDS_MAX;
use crate::rules::Rules;
use crate::world::delay::Delay;
use crate::world::effect::Effect;
use crate::world::frame::Credit;
use crate::world::ids::{Path, UnitId, mix};
use crate::world::object::{Object, Touch};
use crate::world::settings::Stage;
use crate::world::state::{Seat, State};
use crate::world::time::Time;
use crate::world::unit::Body;
use crate::world::words::{Sink, Source, Words};

/// Ticks of own state that each side keeps as baselines.
pub(crate) const BASELINES: usize = 128;
/// A whole number of words, well inside a datagram.
pub(crate) const FRAGMENT_BITS: u32 = 8_192;
pub(crate) const FRAGMENTS_MAX: u32 = 128;
/// Above the most that a unit with every list at its limit takes.
const WORDS_MAX: usize = 1 << 17;

/// The first word of a record.
const UNIT: u64 = 0;
const EFFECT: u64 = 1;
const OBJECT: u64 = 2;
const DELAY: u64 = 3;

/// Where in a state the things of one source are.
#[derive(Debug, Default)]
pub(crate) struct Holdings {
    effects: Vec<(Seat, u16)>,
    objects: Vec<u32>,
    delays: Vec<u32>,
}

impl Holdings {
    /// One pass for all players. `owner` gives a source's index in `all`.
    pub fn collect(all: &mut [Self], state: &State, owner: impl Fn(UnitId) -> Option<usize>) {
        for holdings in all.iter_mut() {
            holdings.effects.clear();
            holdings.objects.clear();
            holdings.delays.clear();
        }
        for (seat, unit) in state.units.seats().zip(state.units.iter()) {
            for (effect, index) in unit.effects.iter().zip(0..) {
                if let Some(owner) =
                    owner(effect.credit.source).filter(|_| effect.credit.source != unit.id)
                {
                    all[owner].effects.push((seat, index));
                }
            }
        }
        for (object, index) in state.objects.iter().zip(0..) {
            if let Some(owner) = owner(object.credit.source) {
                all[owner].objects.push(index);
            }
        }
        for (delay, index) in state.delays.iter().zip(0..) {
            if let Some(owner) = owner(delay.frame.credit.source) {
                all[owner].delays.push(index);
            }
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Owned {
    /// `None` while it holds nothing.
    pub tick: Option<u64>,
    words: Vec<u64>,
    /// Each record's end in `words`, and on the server a name that it keeps from tick to tick.
    records: Vec<(u32, u64)>,
}

/// Writes words, leaving blank the units that the player may not know of.
struct Capture<'a, F> {
    owned: &'a mut Owned,
    sees: F,
}

impl<F: Fn(UnitId) -> bool> Sink for Capture<'_, F> {
    #[inline]
    fn word(&mut self, word: u64) {
        self.owned.words.push(word);
    }

    fn unit(&mut self, id: UnitId) {
        let shown = if (self.sees)(id) { id } else { UnitId::UNKNOWN };
        self.word(shown.to_bits().into());
    }
}

impl<F: Fn(UnitId) -> bool> Capture<'_, F> {
    fn record(&mut self, kind: u64, name: u64, put: impl FnOnce(&mut Self)) {
        self.word(kind);
        put(self);
        self.owned
            .records
            .push((self.owned.words.len() as u32, name << 2 | kind));
    }

    fn effect(&mut self, bearer: UnitId, effect: &Effect) {
        let name = u64::from(bearer.to_bits()) << 30 ^ u64::from(effect.serial);
        self.record(EFFECT, name, |sink| (bearer, *effect).put(sink));
    }

    fn object(&mut self, object: &Object, touches: &[Touch]) {
        self.record(OBJECT, object.path.id, |sink| {
            let (serial, turned) = (0, 0);
            Object {
                serial,
                turned,
                ..*object
            }
            .put(sink);
            for touch in touches {
                let unit = u32::try_from(touch.with).ok().and_then(UnitId::from_bits);
                if unit.is_some_and(&sink.sees) {
                    touch.put(sink);
                }
            }
        });
    }
}

/// Another's effect on the player: all that its modifiers, tags and procs read, and no roll key.
fn as_borne(effect: &Effect) -> Effect {
    Effect {
        inert: true,
        credit: Credit::new(effect.credit.source, effect.credit.team),
        path: Path::default(),
        next_pulse: Time::NEVER,
        every: Time::NEVER,
        pulses: 0,
        ..*effect
    }
}

impl Owned {
    /// Takes the state of the unit in `seat`. `stream_end` marks where this tick's reports end.
    /// Returns the serial from which its objects were left out for lack of room.
    pub fn capture(
        &mut self,
        state: &State,
        seat: Seat,
        holdings: &Holdings,
        stream_end: u64,
        sees: impl Fn(UnitId) -> bool,
    ) -> u64 {
        self.tick = Some(state.tick);
        self.words.clear();
        self.records.clear();
        let (unit, mut sink) = (&state.units[seat], Capture { owned: self, sees });
        sink.record(UNIT, 0, |sink| {
            sink.word(stream_end);
            unit.put(sink);
        });
        for effect in &unit.effects {
            let own = effect.credit.source == unit.id;
            sink.effect(unit.id, &if own { *effect } else { as_borne(effect) });
        }
        let full = sink.owned.words.len() + OWNED_WORDS_MAX;
        let mut left_out = u64::MAX;
        for index in &holdings.objects {
            let (object, touches) = (
                &state.objects[*index as usize],
                state.objects.touches(*index as usize),
            );
            if sink.owned.words.len() + touches.len() * Touch::WORDS >= full {
                left_out = object.serial;
                break;
            }
            if object.attached.is_none_or(&sink.sees) {
                sink.object(object, touches);
            }
        }
        for delay in holdings
            .delays
            .iter()
            .map(|index| &state.delays[*index as usize])
        {
            if sink.owned.words.len() < full {
                sink.record(DELAY, delay.frame.path.id, |sink| delay.put(sink));
            }
        }
        for (seat, index) in &holdings.effects {
            let bearer = &state.units[*seat];
            if sink.owned.words.len() < full && (sink.sees)(bearer.id) {
                sink.effect(bearer.id, &bearer.effects[usize::from(*index)]);
            }
        }
        left_out
    }

    fn record(&self, index: usize) -> &[u64] {
        let start = index
            .checked_sub(1)
            .map_or(0, |before| self.records[before].0);
        &self.words[start as usize..self.records[index].0 as usize]
    }

    fn each_record(&self) -> impl Iterator<Item = &[u64]> {
        (0..self.records.len()).map(|index| self.record(index))
    }

    /// Where the reports up to its tick end in the reliable stream.
    pub fn stream_end(&self) -> u64 {
        self.words.get(1).copied().unwrap_or(0)
    }

    /// A record starts from the baseline's of the same name if that lies ahead, else from the
    /// record before it if that is of its kind, else from zeros.
    pub fn write(&self, baseline: &Self, w: &mut Writer) {
        let now = Time::of_tick(self.tick.unwrap_or(0));
        let mut next = 0;
        w.small(self.records.len() as u64);
        for (index, words) in self.each_record().enumerate() {
            let name = self.records[index].1;
            let found = baseline.records[next..].iter().position(|it| it.1 == name);
            w.flag(found.is_some());
            let template = match found {
                Some(skipped) => {
                    w.small(skipped as u64);
                    next += skipped + 1;
                    baseline.record(next - 1)
                }
                None if w.flag(index > 0 && self.record(index - 1)[0] == words[0]) => {
                    self.record(index - 1)
                }
                None => &[],
            };
            write_record(words, template, now, w);
        }
    }

    pub fn read(&mut self, tick: u64, baseline: &Self, r: &mut Reader<'_>) -> Option<()> {
        self.tick = None;
        self.words.clear();
        self.records.clear();
        let mut next = 0usize;
        for index in 0..r.small::<usize>()? {
            let start = self.words.len();
            if r.flag()? {
                next = next
                    .checked_add(r.small()?)
                    .filter(|it| *it < baseline.records.len())?
                    + 1;
                self.words.extend(baseline.record(next - 1));
            } else if r.flag()? {
                let length = self.record(index.checked_sub(1)?).len();
                self.words.extend_from_within(start - length..);
            }
            let end = self.words.len().checked_add_signed(r.signed(0)? as isize);
            self.words
                .resize(end.filter(|end| (start + 1..WORDS_MAX).contains(end))?, 0);
            read_record(&mut self.words[start..], Time::of_tick(tick), r)?;
            self.records.push((self.words.len() as u32, 0));
        }
        self.tick = Some(tick);
        Some(())
    }

    /// Adds it to a state that holds the other units. Returns the sum of the hashes of the effects
    /// that had no bearer there, or `None` if it is not the state of `own`.
    pub fn restore(
        &self,
        own: UnitId,
        rules: &Rules,
        stage: &Stage,
        state: &mut State,
    ) -> Option<u64> {
        state.tick = self.tick?;
        let mut records = self.each_record();
        let words = records.next().filter(|words| words[0] == UNIT)?.get(2..)?;
        let mut source = Source { words, rules };
        let mut body: Body = source.take().filter(|body: &Body| body.id == own)?;
        (body.heard, body.control.stamp) = (
            body.heard.min(state.tick),
            body.control.stamp.min(state.tick),
        );
        body.control.input = body.control.input.sanitised();
        let own_seat = state.units.insert(rules, body);
        state.units[own_seat].take_lists(&mut source)?;

        let mut homeless = 0u64;
        for words in records {
            let mut source = Source {
                words: &words[1..],
                rules,
            };
            match words[0] {
                EFFECT => match restore_effect(source.take()?, stage, state) {
                    Some(seat) if seat != own_seat => state.derive(rules, stage, seat),
                    Some(_) => {}
                    None => homeless = homeless.wrapping_add(hash(words)),
                },
                OBJECT => {
                    let index = state.objects.push(source.take()?);
                    state
                        .objects
                        .touches_mut(index)
                        .extend(std::iter::from_fn(|| source.take::<Touch>()));
                }
                DELAY => state.delays.push_back(source.take::<Delay>()?),
                _ => return None,
            }
        }
        state.derive(rules, stage, own_seat);
        Some(homeless)
    }

    /// The same whatever order the records are in.
    #[cfg(feature = "unstable")]
    pub fn hash(&self) -> u64 {
        self.each_record().map(hash).fold(0, u64::wrapping_add)
    }
}

fn hash(words: &[u64]) -> u64 {
    words.iter().copied().fold(0, mix)
}

/// Takes the place of the copy that all are told of, so that it counts once.
fn restore_effect(
    (bearer, mut effect): (UnitId, Effect),
    stage: &Stage,
    state: &mut State,
) -> Option<Seat> {
    let seat = state.units.seat(bearer)?;
    let unit = &mut state.units[seat];
    effect.every = effect.every.max(stage.rate.period(0.0));
    unit.next_serial = unit.next_serial.max(effect.serial.saturating_add(1));
    match unit
        .effects
        .binary_search_by_key(&effect.serial, |it| it.serial)
    {
        Ok(index) => unit.effects[index] = effect,
        Err(index) => unit.effects.insert(index, effect),
    }
    Some(seat)
}

/// What a changed word can be sent as an offset from. Most words are times, or did not move far.
fn anchors(old: u64, now: Time) -> [u64; 4] {
    [old, now.0 as u64, 0, Time::NEVER.0 as u64]
}

fn write_record(words: &[u64], template: &[u64], now: Time, w: &mut Writer) {
    w.signed(words.len() as i64 - template.len() as i64, 0);
    let mut from = 0;
    if words != template {
        for (index, word) in words.iter().enumerate() {
            let old = template.get(index).copied().unwrap_or(0);
            if *word != old {
                let [a, b, c, d] =
                    anchors(old, now).map(|anchor| zigzag(word.wrapping_sub(anchor) as i64));
                let (offset, anchor) = (a, 0).min((b, 1)).min((c, 2)).min((d, 3));
                w.small((index - from + 1) as u64);
                w.exact(anchor, 2);
                w.wide(offset);
                from = index + 1;
            }
        }
    }
    w.small(0u8);
}

fn read_record(mut words: &mut [u64], now: Time, r: &mut Reader<'_>) -> Option<()> {
    while let Some(unchanged) = r.small::<usize>()?.checked_sub(1) {
        let (word, rest) = words.get_mut(unchanged..)?.split_first_mut()?;
        let anchor = anchors(*word, now)[r.bits(2)? as usize];
        *word = anchor.wrapping_add(unzigzag(r.wide()?) as u64);
        words = rest;
    }
    Some(())
}
