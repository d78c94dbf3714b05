//! A player's own state, exact: its unit, objects, delays and effects. It is a list of records of
//! words, each sent as its difference from a record that the client has.

use super::bits::{Reader, Writer, golomb, unzigzag, zigzag};
use crate::net::buckets::Buckets;
use crate::prefetch::{prefetch, prefetch_bytes};
use crate::rules::Rules;
use crate::state::State;
use crate::state::codec::{StateCodec, StateReader, StateWriter};
use crate::state::credit::Credit;
use crate::state::delay::Delay;
use crate::state::effect::Effect;
use crate::state::ids::{Path, UnitId, mix};
use crate::state::object::{HitRecord, Object};
use crate::state::settings::Config;
use crate::state::time::Time;
use crate::state::unit::Body;
use crate::state::units::UnitIndex;

/// Ticks of own state that each side keeps as baselines.
pub(crate) const BASELINES: usize = 128;
/// Above the most that a unit with every list at its limit takes.
const WORDS_MAX: usize = 1 << 17;

/// The first word of a record.
const UNIT: u64 = 0;
const EFFECT: u64 = 1;
const OBJECT: u64 = 2;
const DELAY: u64 = 3;

/// A record's header holds its length in these low bits, and its name above them.
const LENGTH_BITS: u32 = 24;

/// Where in a state a thing of a player's is.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Holding {
    Object(u32),
    Delay(u32),
    Effect(UnitIndex, u16),
}

impl Holding {
    /// How much of an own state it takes, at most.
    pub fn words(self, state: &State) -> usize {
        2 + match self {
            Self::Object(index) => {
                Object::WORDS + state.objects.hit_records(index as usize).len() * HitRecord::WORDS
            }
            Self::Delay(_) => Delay::WORDS,
            Self::Effect(..) => UnitId::WORDS + Effect::WORDS,
        }
    }

    /// The unit that it is on or follows. A player that cannot see that unit is not sent it.
    pub fn bearer(self, state: &State) -> Option<UnitId> {
        match self {
            Self::Object(index) => state.objects[index as usize].attached,
            Self::Delay(_) => None,
            Self::Effect(unit_index, _) => Some(state.units[unit_index].id),
        }
    }

    /// One pass for all players. `owner` gives a source's key in `all`.
    pub fn collect(
        all: &mut Buckets<Self>,
        state: &State,
        owner: impl Fn(UnitId) -> Option<usize>,
    ) {
        let mut add = |source: UnitId, holding: Self| {
            if let Some(owner) = owner(source) {
                all.push(owner, holding);
            }
        };
        for (object, index) in state.objects.iter().zip(0..) {
            add(object.credit.source, Self::Object(index));
        }
        for (delay, index) in state.delays.iter().zip(0..) {
            add(delay.frame.credit.source, Self::Delay(index));
        }
        for (unit_index, unit) in state.units.indices().zip(state.units.iter()) {
            for (effect, index) in unit.effects.iter().zip(0..) {
                if effect.credit.source != unit.id {
                    add(effect.credit.source, Self::Effect(unit_index, index));
                }
            }
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Owned {
    /// `None` while it holds nothing.
    pub tick: Option<u64>,
    /// Each record after its header. On the server, a record keeps its name from tick to tick.
    words: Vec<u64>,
    records: usize,
}

/// Own states that are kept for their memory. When one has had to grow, all do, or each would
/// allocate in some later tick of its own.
#[derive(Debug, Default)]
pub(crate) struct Spares {
    list: Vec<Owned>,
    words: usize,
}

impl Spares {
    pub fn take(&mut self) -> Owned {
        self.list.pop().unwrap_or_default()
    }

    pub fn prefetch(&self) {
        prefetch_bytes(self.list.as_ptr_range().end.cast(), size_of::<Owned>());
    }

    pub fn keep(&mut self, mut owned: Owned) {
        owned.clear();
        owned.words.reserve_exact(self.words);
        if owned.words.capacity() > self.words {
            self.words = owned.words.capacity();
            for spare in &mut self.list {
                spare.words.reserve_exact(self.words);
            }
        }
        self.list.push(owned);
    }
}

impl Extend<Owned> for Spares {
    fn extend<I: IntoIterator<Item = Owned>>(&mut self, states: I) {
        states.into_iter().for_each(|owned| self.keep(owned));
    }
}

/// Writes words, leaving blank the units that the player may not know of.
struct Capture<'a, F> {
    owned: &'a mut Owned,
    sees: F,
}

/// The room for one value. Each word's place in it is known to the compiler.
struct Room<'a, F> {
    words: &'a mut [u64],
    filled: usize,
    sees: &'a F,
}

impl<F: Fn(UnitId) -> bool> StateWriter for Room<'_, F> {
    #[inline(always)]
    fn word(&mut self, word: u64) {
        self.words[self.filled] = word;
        self.filled += 1;
    }

    #[inline(always)]
    fn unit(&mut self, id: UnitId) {
        let shown = if (self.sees)(id) { id } else { UnitId::UNKNOWN };
        self.word(shown.to_bits().into());
    }
}

impl<F: Fn(UnitId) -> bool> StateWriter for Capture<'_, F> {
    #[inline]
    fn word(&mut self, word: u64) {
        self.owned.words.push(word);
    }

    fn unit(&mut self, id: UnitId) {
        self.value(&id);
    }

    #[inline]
    fn value<T: StateCodec>(&mut self, value: &T) {
        let (start, words) = (self.len(), &mut self.owned.words);
        words.resize(start + T::WORDS, 0);
        value.put(&mut Room {
            words: &mut words[start..][..T::WORDS],
            filled: 0,
            sees: &self.sees,
        });
    }
}

impl<F: Fn(UnitId) -> bool> Capture<'_, F> {
    fn len(&self) -> usize {
        self.owned.words.len()
    }

    fn record(&mut self, kind: u64, name: u64, put: impl FnOnce(&mut Self)) {
        let header = self.len();
        self.owned.words.extend([0, kind]);
        put(self);
        self.owned.close_record(header, name << 2 | kind);
    }

    fn effect(&mut self, bearer: UnitId, effect: &Effect) {
        let name = u64::from(bearer.to_bits()) << 16 ^ u64::from(effect.serial);
        self.record(EFFECT, name, |sink| {
            sink.unit(bearer);
            sink.value(effect);
        });
    }

    fn object(&mut self, object: &Object, touches: &[HitRecord]) {
        self.record(OBJECT, object.path.id, |sink| {
            let (serial, turned) = (0, 0);
            sink.value(&Object {
                serial,
                turned,
                ..*object
            });
            for touch in touches {
                let unit = u32::try_from(touch.with).ok().and_then(UnitId::from_bits);
                if unit.is_some_and(&sink.sees) {
                    sink.value(touch);
                }
            }
        });
    }
}

/// Another's effect on the player: all that its modifiers, tags and procs read, and no roll key.
fn as_borne(effect: &Effect, rules: &Rules) -> Effect {
    let needed = rules.disclosure.effect(effect.effect_type).bearer_captures;
    let mut captures = effect.captures;
    for (place, value) in captures.values.iter_mut().enumerate() {
        if needed >> place & 1 == 0 {
            *value = 0.0;
        }
    }
    Effect {
        captures,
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
    pub fn clear(&mut self) {
        self.words.clear();
        (self.tick, self.records) = (None, 0);
    }

    /// Asks for its words, and for the room that as many will take in `next`.
    pub fn prefetch(&self, next: Option<&Self>) {
        prefetch(self.words.as_slice());
        if let Some(next) = next {
            prefetch_bytes(
                next.words.as_ptr().cast(),
                size_of_val(self.words.as_slice()),
            );
        }
    }

    /// Takes the state of the unit in `seat`. `stream_end` marks where this tick's reports end.
    pub fn capture(
        &mut self,
        rules: &Rules,
        state: &State,
        unit_index: UnitIndex,
        holdings: impl Iterator<Item = Holding>,
        stream_end: u64,
        sees: impl Fn(UnitId) -> bool,
    ) {
        self.clear();
        self.tick = Some(state.tick);
        let (unit, mut sink) = (&state.units[unit_index], Capture { owned: self, sees });
        sink.record(UNIT, 0, |sink| {
            sink.word(stream_end);
            unit.put(sink);
        });
        for effect in &unit.effects {
            let own = effect.credit.source == unit.id;
            sink.effect(
                unit.id,
                &if own {
                    *effect
                } else {
                    as_borne(effect, rules)
                },
            );
        }
        for holding in holdings {
            match holding {
                Holding::Object(index) => {
                    let index = index as usize;
                    sink.object(&state.objects[index], state.objects.hit_records(index));
                }
                Holding::Delay(index) => {
                    let delay = &state.delays[index as usize];
                    sink.record(DELAY, delay.frame.path.id, |sink| sink.value(delay));
                }
                Holding::Effect(unit_index, index) => {
                    let bearer = &state.units[unit_index];
                    sink.effect(bearer.id, &bearer.effects[usize::from(index)]);
                }
            }
        }
    }

    fn close_record(&mut self, header: usize, name: u64) {
        self.words[header] = name << LENGTH_BITS | (self.words.len() - header - 1) as u64;
        self.records += 1;
    }

    /// Each with its name.
    fn named_records(&self) -> impl Iterator<Item = (u64, &[u64])> + Clone {
        let mut rest = self.words.as_slice();
        std::iter::from_fn(move || {
            let header = *rest.split_off_first()?;
            let words = rest.split_off(..(header % (1 << LENGTH_BITS)) as usize)?;
            Some((header >> LENGTH_BITS, words))
        })
    }

    fn each_record(&self) -> impl Iterator<Item = &[u64]> {
        self.named_records().map(|(_, words)| words)
    }

    /// Where the reports up to its tick end in the reliable stream.
    pub fn stream_end(&self) -> u64 {
        self.words.get(2).copied().unwrap_or(0)
    }

    /// A record starts from the baseline's of the same name if that lies ahead, else from the
    /// record before it if that is of its kind, else from zeros.
    pub fn write(&self, baseline: &Self, w: &mut Writer) {
        let now = Time::of_tick(self.tick.unwrap_or(0));
        let (mut ahead, mut before) = (baseline.named_records(), [].as_slice());
        w.small(self.records as u64);
        for (name, words) in self.named_records() {
            let mut search = ahead.clone();
            let found = (0u64..).zip(&mut search).find(|(_, it)| it.0 == name);
            w.flag(found.is_some());
            let template = match found {
                Some((skipped, (_, template))) => {
                    w.small(skipped);
                    ahead = search;
                    template
                }
                None if w.flag(before.first() == words.first()) => before,
                None => &[],
            };
            write_record(words, template, now, w);
            before = words;
        }
    }

    pub fn read(&mut self, tick: u64, baseline: &Self, r: &mut Reader<'_>) -> Option<()> {
        self.clear();
        let (mut ahead, mut before) = (baseline.each_record(), None);
        for _ in 0..r.small::<usize>()? {
            self.words.push(0);
            let start = self.words.len();
            if r.flag()? {
                self.words.extend(ahead.nth(r.small()?)?);
            } else if r.flag()? {
                self.words.extend_from_within(before?..start - 1);
            }
            let end = self.words.len().checked_add_signed(r.signed(0)? as isize);
            self.words
                .resize(end.filter(|end| (start + 1..WORDS_MAX).contains(end))?, 0);
            read_record(&mut self.words[start..], Time::of_tick(tick), r)?;
            self.close_record(start - 1, 0);
            before = Some(start);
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
        config: &Config,
        state: &mut State,
    ) -> Option<u64> {
        state.tick = self.tick?;
        let mut records = self.each_record();
        let words = records.next().filter(|words| words[0] == UNIT)?.get(2..)?;
        let mut source = StateReader { words, rules };
        let mut body: Body = source.take().filter(|body: &Body| body.id == own)?;
        (body.last_input_tick, body.control.stamp) = (
            body.last_input_tick.min(state.tick),
            body.control.stamp.min(state.tick),
        );
        body.control.input = body.control.input.sanitised();
        let own_index = state.units.insert(rules, body);
        state.units[own_index].take_lists(&mut source)?;

        let mut homeless = 0u64;
        for words in records {
            let mut source = StateReader {
                words: &words[1..],
                rules,
            };
            match words[0] {
                EFFECT => match restore_effect(source.take()?, config, state) {
                    Some(unit_index) if unit_index != own_index => {
                        state.derive(rules, config, unit_index)
                    }
                    Some(_) => {}
                    None => homeless = homeless.wrapping_add(hash(words)),
                },
                OBJECT => {
                    let index = state.objects.push(source.take()?);
                    state
                        .objects
                        .hit_records_mut(index)
                        .extend(std::iter::from_fn(|| source.take::<HitRecord>()));
                }
                DELAY => state.delays.push_back(source.take::<Delay>()?),
                _ => return None,
            }
        }
        state.derive(rules, config, own_index);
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
    config: &Config,
    state: &mut State,
) -> Option<UnitIndex> {
    let unit_index = state.units.index_of(bearer)?;
    let unit = &mut state.units[unit_index];
    effect.every = effect.every.max(config.rate.period(0.0));
    unit.next_serial = unit.next_serial.max(effect.serial.saturating_add(1));
    match unit
        .effects
        .binary_search_by_key(&effect.serial, |it| it.serial)
    {
        Ok(index) => unit.effects[index] = effect,
        Err(index) => unit.effects.insert(index, effect),
    }
    Some(unit_index)
}

/// What a changed word can be sent as an offset from. Most words are times, or did not move far.
fn anchors(old: u64, now: Time) -> [u64; 4] {
    [old, now.0 as u64, 0, Time::NEVER.0 as u64]
}

fn write_record(words: &[u64], template: &[u64], now: Time, w: &mut Writer) {
    w.signed(words.len() as i64 - template.len() as i64, 0);
    let mut from = 0;
    for start in (0..words.len()).step_by(64) {
        let chunk = &words[start..words.len().min(start + 64)];
        let mut changes = differences(chunk, template.get(start..).unwrap_or(&[]));
        while changes != 0 {
            let index = start + changes.trailing_zeros() as usize;
            let (word, old) = (words[index], template.get(index).copied().unwrap_or(0));
            let offsets = anchors(old, now).map(|anchor| zigzag(word.wrapping_sub(anchor) as i64));
            let offset = offsets.into_iter().fold(u64::MAX, u64::min);
            let misses = |sum, it: &u64| (sum + 1) * u64::from(*it != offset);
            let anchor = offsets.iter().rfold(0, misses);
            let (gap, count) = golomb((index - from + 1) as u64, 0);
            w.exact(gap | anchor << count, count + 2);
            w.wide(offset);
            (from, changes) = (index + 1, changes & (changes - 1));
        }
    }
    w.small(0u8);
}

/// A bit for each of up to 64 words that is not the template's, which goes on in zeros.
fn differences(words: &[u64], template: &[u64]) -> u64 {
    let (shared, beyond) = words.split_at(words.len().min(template.len()));
    let pairs = shared.iter().zip(&template[..shared.len()]);
    // Most records have not changed, and this much is worked out several words at a time.
    if beyond.is_empty() && pairs.clone().fold(0, |any, (word, old)| any | word ^ old) == 0 {
        return 0;
    }
    let mark = |changes: u64, differs: bool| changes << 1 | u64::from(differs);
    let changes = beyond.iter().map(|word| *word != 0).rfold(0, mark);
    pairs.map(|(word, old)| word != old).rfold(changes, mark)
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
