//! Between Godot's values and the engine's. The two share their axes and their metres.

use std::fmt::Display;
use std::net::{SocketAddr, ToSocketAddrs};
use std::time::Duration;

use foreshock::{Definition, Meta, PeerId, Rules, UnitId, Vec3};
use godot::classes::Time;
use godot::prelude::*;

use crate::error::Answer;

pub fn vector(from: Vec3) -> Vector3 {
    Vector3::new(from.x, from.y, from.z)
}

pub fn vec3(from: Vector3) -> Answer<Vec3> {
    if !from.is_finite() {
        return Err(format!("{from} is not a finite vector").into());
    }
    Ok(Vec3::new(from.x, from.y, from.z))
}

pub fn finite(number: f64) -> Answer<f64> {
    if !number.is_finite() {
        return Err(format!("{number} is not a finite number").into());
    }
    Ok(number)
}

/// A script's integer as a narrower one. Godot's own conversion would not name the argument.
pub fn narrow<T: TryFrom<i64>>(what: &str, number: i64) -> Answer<T> {
    T::try_from(number).map_err(|_| format!("{number} is out of range for {what}").into())
}

pub fn duration(seconds: f64) -> Answer<Duration> {
    Duration::try_from_secs_f64(seconds).map_err(|_| format!("{seconds} s is no duration").into())
}

/// A node's `manual_time`, or without one the time since Godot started.
pub fn now(manual_time: f64) -> Answer<Duration> {
    /// The engine adds to times, which must not overflow.
    const SECONDS_MAX: f64 = 1e9;
    if manual_time < 0.0 {
        return Ok(Duration::from_micros(Time::singleton().get_ticks_usec()));
    }
    if manual_time > SECONDS_MAX {
        return Err(format!("`manual_time` is at most {SECONDS_MAX} s").into());
    }
    duration(manual_time)
}

pub fn peer(number: i64) -> PeerId {
    PeerId::from_bits(number.cast_unsigned())
}

pub fn peer_number(peer: PeerId) -> i64 {
    peer.to_bits().cast_signed()
}

pub fn unit_id(number: i64) -> Option<UnitId> {
    UnitId::from_bits(number.try_into().ok()?)
}

/// The engine's yaw, from +X toward +Z, of a direction.
pub fn facing_degrees(direction: Vector3) -> Answer<f32> {
    let direction = vec3(direction)?;
    Ok(libm::atan2f(direction.z, direction.x).to_degrees())
}

/// The Euler angles that turn a node's -Z along `forward`.
pub fn rotation(forward: Vec3) -> Vector3 {
    let pitch = libm::atan2f(forward.y, libm::hypotf(forward.x, forward.z));
    Vector3::new(pitch, libm::atan2f(-forward.x, -forward.z), 0.0)
}

/// A name with several addresses gives its first of IPv4, as it does for `foreshock serve`.
pub fn address(text: &GString) -> Answer<SocketAddr> {
    let found = text.to_string().trim().to_socket_addrs().ok();
    let first = found.and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
    Ok(first.ok_or("an address is HOST:PORT with a known host, such as 127.0.0.1:7777")?)
}

/// The definition with this name. `kind` is the word for it in the error.
pub fn find<I: Definition>(rules: &Rules, kind: &str, name: &impl Display) -> Answer<I> {
    let found = rules.find(&name.to_string());
    Ok(found.ok_or_else(|| format!("the pack has no {kind} named `{name}`"))?)
}

/// As [`find`], where an empty name means none.
pub fn find_optional<I: Definition>(
    rules: &Rules,
    kind: &str,
    name: &StringName,
) -> Answer<Option<I>> {
    let named = (!name.is_empty()).then(|| find(rules, kind, name));
    named.transpose()
}

/// A definition's name, which is empty for none.
pub fn name<I: Definition>(rules: &Rules, id: impl Into<Option<I>>) -> StringName {
    id.into().map_or("", |id| rules.name(id)).into()
}

pub fn dictionary<K: AsRef<str>, V: ToGodot>(
    entries: impl IntoIterator<Item = (K, V)>,
) -> VarDictionary {
    let mut dictionary = VarDictionary::new();
    for (key, value) in entries {
        dictionary.set(&key.as_ref().to_variant(), &value.to_variant());
    }
    dictionary
}

/// A `Dictionary` with these keys, whose values may differ in type.
macro_rules! record {
    ($($key:ident: $value:expr),* $(,)?) => {
        $crate::convert::dictionary([$((stringify!($key), $value.to_variant())),*])
    };
}
pub(crate) use record;

pub fn meta(value: &Meta) -> Variant {
    match value {
        Meta::Flag(flag) => flag.to_variant(),
        Meta::Number(number) => number.to_variant(),
        Meta::Text(text) => text.to_variant(),
        Meta::List(list) => VarArray::from_iter(list.iter().map(meta)).to_variant(),
        Meta::Table(table) => dictionary(table.iter().map(|(k, v)| (k, meta(v)))).to_variant(),
        _ => Variant::nil(),
    }
}

/// An object that a script may free at any time.
pub struct Weak<T>(Option<InstanceId>, std::marker::PhantomData<T>);

impl<T: GodotClass> Weak<T> {
    pub fn new(object: Option<&Gd<T>>) -> Self {
        Self(object.map(Gd::instance_id_unchecked), Default::default())
    }

    pub fn get(&self) -> Option<Gd<T>> {
        Gd::try_from_instance_id(self.0?).ok()
    }
}

impl<T: GodotClass> Default for Weak<T> {
    fn default() -> Self {
        Self::new(None)
    }
}
