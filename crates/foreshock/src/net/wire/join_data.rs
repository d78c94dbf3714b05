//! What a client must have before it can play: the settings without their secret, the level, and the
//! content as TOML. The last two are left out for a client that has them.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use miniz_oxide::{deflate, inflate};

use super::bits::{BitReader, BitWriter};
use super::{Decoded, Malformed, narrow, within};
use crate::limits::{LEVEL_TRIANGLES_MAX, TEAM_RELATIONS_MAX, WALLS_MAX};
use crate::space::{Mesh, Vec3, Wall};
use crate::state::ids::Team;
use crate::state::relation::Relation;
use crate::state::settings::Settings;

/// As many vertices and triangles as a level may have, and their count.
const LEVEL_BYTES_MAX: usize = 24 * LEVEL_TRIANGLES_MAX + 4;
/// A compressed level of length 0.
const NO_LEVEL: &[u8] = &[0; 4];

#[derive(Default)]
pub(crate) struct JoinData {
    settings: Vec<u8>,
    /// The level's hash, and its length and compressed bytes.
    level: Option<(u64, Vec<u8>)>,
    toml: String,
}

/// The join data of one client, in pieces that follow one another.
pub(crate) struct Download<'a>([&'a [u8]; 3]);

impl Download<'_> {
    pub fn len(&self) -> usize {
        self.0.iter().map(|piece| piece.len()).sum()
    }

    pub fn bytes(&self, range: Range<usize>) -> Vec<u8> {
        let bytes = self.0.into_iter().flatten().copied();
        bytes.skip(range.start).take(range.len()).collect()
    }
}

impl JoinData {
    /// Takes on new settings and content. A level that has stayed the same is not compressed again.
    pub fn renewed(self, settings: &Settings, toml: &str) -> Self {
        let level = settings.level.as_ref().map(|level| {
            let kept = self.level.filter(|it| it.0 == level.hash());
            kept.unwrap_or_else(|| {
                let packed = deflate::compress_to_vec(&level.to_bytes(), 3);
                let length = (packed.len() as u32).to_le_bytes();
                (level.hash(), [&length[..], &packed].concat())
            })
        });
        Self {
            settings: write_settings(settings),
            level,
            toml: toml.to_owned(),
        }
    }

    pub fn download(&self, held_level: Option<u64>, needs_rules: bool) -> Download<'_> {
        let level = match &self.level {
            None => &[],
            Some((hash, _)) if held_level == Some(*hash) => NO_LEVEL,
            Some((_, packed)) => packed,
        };
        let toml = if needs_rules { &self.toml } else { "" };
        Download([&self.settings, level, toml.as_bytes()])
    }

    /// The settings are not yet checked. The TOML is `None` if it was left out.
    pub fn read<'a>(
        bytes: &'a [u8],
        held_level: Option<&Arc<Mesh>>,
    ) -> Decoded<(Settings, Option<&'a str>)> {
        let r = &mut BitReader::new(bytes);
        let mut settings = read_settings(r)?;
        let level_hash = r.maybe(|r| r.bits(64))?;
        let mut rest = r.rest();
        if let Some(hash) = level_hash {
            let level = take_level(&mut rest, hash, held_level);
            settings.level = Some(level.ok_or(Malformed::JoinData)?);
        }
        let toml = str::from_utf8(rest).map_err(|_| Malformed::JoinData)?;
        Ok((settings, Some(toml).filter(|toml| !toml.is_empty())))
    }
}

fn write_settings(settings: &Settings) -> Vec<u8> {
    let mut w = BitWriter::default();
    w.small(settings.tick_rate);
    w.wide(settings.max_rewind.as_nanos() as u64);
    w.wide(settings.input_buffer.as_nanos() as u64);
    w.flag(settings.overkill);
    w.wide(settings.trade_window.as_nanos() as u64);
    w.float(settings.interest.min(f32::MAX));
    w.maybe(settings.size, |w, size| {
        size.into_iter().for_each(|side| w.float(side))
    });
    w.small(settings.relations.len() as u64);
    for (a, b, relation) in &settings.relations {
        w.code(a.0.into(), 2);
        w.code(b.0.into(), 2);
        w.bits(*relation as u64, 2);
    }
    w.small(settings.walls.len() as u64);
    let corners = settings.walls.iter().flat_map(|wall| [wall.min, wall.max]);
    corners
        .flat_map(<[f32; 3]>::from)
        .for_each(|axis| w.float(axis));
    w.maybe(settings.level.as_ref(), |w, level| w.bits(level.hash(), 64));
    let mut bytes = Vec::new();
    w.write_bytes(&mut bytes);
    bytes
}

fn read_settings(r: &mut BitReader<'_>) -> Decoded<Settings> {
    let mut settings = Settings::new([0; 32]);
    settings.tick_rate = r.small()?;
    settings.max_rewind = Duration::from_nanos(r.wide()?);
    settings.input_buffer = Duration::from_nanos(r.wide()?);
    settings.overkill = r.flag()?;
    settings.trade_window = Duration::from_nanos(r.wide()?);
    settings.interest = r.float()?;
    settings.size = r.maybe(|r| Ok([r.float()?, r.float()?]))?;
    for _ in 0..within(r.small()?, ..=TEAM_RELATIONS_MAX)? {
        let (a, b) = (Team(narrow(r.code(2)?)?), Team(narrow(r.code(2)?)?));
        let relation = Relation::ALL[within(r.bits(2)? as usize, ..Relation::ALL.len())?];
        settings.relations.push((a, b, relation));
    }
    for _ in 0..within(r.small()?, ..=WALLS_MAX)? {
        let mut corner = || Decoded::Ok(Vec3::new(r.float()?, r.float()?, r.float()?));
        settings.walls.push(Wall::new(corner()?, corner()?));
    }
    Ok(settings)
}

/// Takes a level's length and bytes from the front of `rest`, and gives the level with this hash.
fn take_level(rest: &mut &[u8], hash: u64, held: Option<&Arc<Mesh>>) -> Option<Arc<Mesh>> {
    let length = u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?);
    let packed = rest.split_off(..length as usize)?;
    if let Some(held) = held.filter(|held| held.hash() == hash) {
        return Some(held.clone());
    }
    let bytes = inflate::decompress_to_vec_with_limit(packed, LEVEL_BYTES_MAX).ok()?;
    let level = Mesh::from_bytes(&bytes)?;
    (level.hash() == hash).then(|| level.into())
}
