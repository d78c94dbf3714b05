//! The server's node.

mod messages;
mod running;
mod transport;

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use foreshock::{DisconnectReason, Fog, Mesh, Rules, Server, ServerSettings, Settings};
use foreshock::{SavedWorld, Spawn, Team, World};
use godot::classes::notify::NodeNotification;
use godot::classes::{Engine as Godot, Os};
use godot::prelude::*;

use crate::convert;
use crate::cue::ForeshockCue;
use crate::error::{Answer, Done};
use crate::hooks::ForeshockHooks;
use crate::mirror::{Mirror, Scenes};
use crate::number::ForeshockNumber;
use crate::object::ForeshockObject;
use crate::pack::ForeshockPack;
use crate::side::{Engine, Side};
use crate::unit::{ForeshockUnit, UnitArgument};
use running::Running;

/// Runs the true match, for any number of `ForeshockClient`s.
///
/// Give it a `pack` and call `start`. Players reach it through `listen_udp`, a
/// `ForeshockMultiplayer` or a `ForeshockLoopback`. On `peer_joined`, `spawn` a unit and let the peer
/// `possess` it. It ticks at its own rate, whatever the frame rate and the physics rate.
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct ForeshockServer {
    /// The content. If it changes during a match, the match goes on under the new content.
    #[export]
    pack: Option<Gd<ForeshockPack>>,
    /// The scenery, which the server sends to its clients: a `ForeshockLevel`, or any node whose
    /// `get_faces` gives triangles. Like the properties below, it is read by `start`.
    #[export]
    level: Option<Gd<Node>>,
    /// Your own actions, conditions, selectors and mover.
    #[export]
    hooks: Option<Gd<ForeshockHooks>>,
    /// Ticks a second.
    #[export(range = (1.0, 240.0))]
    #[init(val = 30)]
    tick_rate: i64,
    /// How far a player hears of other units, in metres over the ground.
    #[export]
    #[init(val = 100.0)]
    interest: f32,
    /// How far into the past a player's hits may be tested, in seconds.
    #[export(range = (0.0, 2.0))]
    #[init(val = 0.7)]
    max_rewind: f64,
    /// Whether a hit on a unit that was alive on the shooter's screen, and has died since, stands as
    /// a number. It changes nothing.
    #[export]
    overkill: bool,
    /// Fog of war: whether a client is told only of enemies that its player, or its team, could see.
    #[export(enum = (Off, Player, Team))]
    fog: i64,
    /// With 0, rolls come from the system's random source. Any other seed repeats them, and lets
    /// players foresee them, so it is for tests.
    #[export]
    seed: i64,
    /// A scene for each unit type. A unit without one still gets a bare `ForeshockUnit`.
    #[export]
    unit_scenes: Scenes,
    /// A scene for each object type. An object without one gets no node.
    #[export]
    object_scenes: Scenes,
    /// If not negative, the time in seconds, in place of the real clock: for tests and films.
    #[var]
    #[init(val = -1.0)]
    manual_time: f64,
    running: Option<Rc<Running>>,
    base: Base<Node>,
}

#[godot_api]
impl INode for ForeshockServer {
    #[func(gd_self)]
    fn process(this: Gd<Self>, _delta: f64) {
        let Ok(running) = Self::running(&this) else {
            return;
        };
        let rules = this.bind().offered_rules();
        if let Err(error) = Self::now(&this).and_then(|now| running.run_due(now, rules)) {
            error.report();
        }
    }

    fn on_notification(&mut self, what: NodeNotification) {
        // Coming back from a text editor is when a pack's files have changed.
        let is_from_editor = || Os::singleton().has_feature("editor");
        if what == NodeNotification::APPLICATION_FOCUS_IN && is_from_editor() {
            let pack = self.pack.as_mut();
            if let Some(pack) = pack.filter(|pack| !pack.get_path().is_empty()) {
                pack.call_deferred("reload", &[]);
            }
            if Godot::singleton().is_editor_hint() {
                (self.base_mut()).call_deferred("update_configuration_warnings", &[]);
            }
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let pack = self.pack.as_ref();
        pack.map(|pack| pack.bind().warnings()).unwrap_or_default()
    }
}

#[godot_api]
impl ForeshockServer {
    /// A peer's pack and protocol are right. It waits until it is given a unit with `possess`.
    #[signal]
    fn peer_joined(peer: i64);
    /// A connection has ended, whether or not it had joined. Its unit, if it had one, stays in the
    /// world for you to `remove` or keep.
    #[signal]
    fn peer_left(peer: i64, unit: Option<Gd<ForeshockUnit>>, reason: GString);
    /// A peer sent these bytes with `send_message`. Trust nothing in them.
    #[signal]
    fn message_received(peer: i64, bytes: PackedByteArray);
    /// The match has ended, and its peers' numbers mean nothing any more.
    #[signal]
    fn stopped();
    /// A tick is about to run. This is the place to drive monsters.
    #[signal]
    fn ticking(tick: i64);
    /// Damage or healing landed.
    #[signal]
    fn hit_landed(number: Gd<ForeshockNumber>);
    /// A `cue` step ran.
    #[signal]
    fn cue_played(cue: Gd<ForeshockCue>);
    /// A cast completed.
    #[signal]
    fn cast_completed(unit: Gd<ForeshockUnit>, ability: StringName);
    /// A unit died. The killer may be null.
    #[signal]
    fn unit_died(unit: Gd<ForeshockUnit>, killer: Option<Gd<ForeshockUnit>>);
    /// A unit respawned or was revived.
    #[signal]
    fn unit_revived(unit: Gd<ForeshockUnit>);
    /// A unit's node has been added.
    #[signal]
    fn unit_entered(unit: Gd<ForeshockUnit>);
    /// A unit has left the world, and its node is about to be freed.
    #[signal]
    fn unit_exiting(unit: Gd<ForeshockUnit>);
    /// An object's node has been added.
    #[signal]
    fn object_entered(object: Gd<ForeshockObject>);
    /// An object has ended, and its node is about to be freed.
    #[signal]
    fn object_exiting(object: Gd<ForeshockObject>);
    /// For a transport of your own: send these bytes to the peer, unreliably.
    #[signal]
    fn datagram_ready(peer: i64, bytes: PackedByteArray);

    /// Starts a match with no units.
    #[func(gd_self)]
    fn start(this: Gd<Self>) -> Done {
        let is_freed = |level: &Gd<Node>| !level.is_instance_valid();
        if this.bind().level.as_ref().is_some_and(is_freed) {
            return Err("the `level` has been freed".into());
        }
        let level = this.bind().level.clone();
        let level = level.map(read_level).transpose()?;
        let settings = this.bind().settings(level)?;
        Self::begin(this, |rules| Ok(World::new(rules, settings)?))
    }

    /// Starts from what `save_world` gave, with the level and settings that were saved. The `pack`
    /// may have changed. Units keep their `id`s, and peers must join again.
    #[func(gd_self)]
    fn load_world(this: Gd<Self>, saved: PackedByteArray) -> Done {
        let saved = SavedWorld::from_bytes(saved.as_slice())?;
        Self::begin(this, |rules| Ok(World::load(rules, &saved)?))
    }

    /// The whole match, for `load_world`. It holds the secret of every roll, so keep it from players.
    #[func(gd_self)]
    fn save_world(this: Gd<Self>) -> Answer<PackedByteArray> {
        let saved = Self::side(&this)?.server()?.world().save();
        Ok(saved.to_bytes()?.into())
    }

    /// Ends the match, tells every peer so, and frees the units' nodes.
    #[func(gd_self)]
    fn stop(mut this: Gd<Self>) -> Done {
        if let Ok(running) = Self::running(&this) {
            let now = Self::now(&this)?;
            running.side.server()?;
            this.bind_mut().running = None;
            running.shut_down(now)?;
        }
        Ok(())
    }

    /// Whether it is between `start` and `stop`.
    #[func]
    fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// Runs one tick now. This is for a node whose processing you have turned off.
    #[func(gd_self)]
    fn tick(this: Gd<Self>) -> Done {
        let now = Self::now(&this)?;
        let rules = this.bind().offered_rules();
        Ok(Self::running(&this)?.run_one(now, rules)?)
    }

    /// Makes a unit of one of the pack's types, which respawns where it starts. Gives null on an error.
    #[func(gd_self)]
    fn spawn(
        this: Gd<Self>,
        unit_type: StringName,
        team: i64,
        feet: Vector3,
        #[opt(default = Vector3::FORWARD)] facing: Vector3,
    ) -> Answer<Option<Gd<ForeshockUnit>>> {
        let side = Self::side(&this)?;
        let unit_type = convert::find(side.server()?.world().rules(), "unit", &unit_type)?;
        let team = Team(convert::narrow("a team", team)?);
        let mut spawn = Spawn::new(unit_type, team, convert::vec3(feet)?);
        spawn.facing_degrees = convert::facing_degrees(facing)?;
        let id = side.server()?.world_mut().spawn(spawn)?;
        side.unit(Some(id))
    }

    /// Gives a peer a unit to play, in place of any that it had.
    #[func(gd_self)]
    fn possess(this: Gd<Self>, peer: i64, unit: UnitArgument) -> Done {
        let side = Self::side(&this)?;
        let unit = ForeshockUnit::required_id_on(&side, &unit)?;
        side.server()?.possess(convert::peer(peer), unit)?;
        side.controls.borrow_mut().remove(&unit);
        Ok(())
    }

    /// Ends a peer's connection, and tells it that it was removed.
    #[func(gd_self)]
    fn kick(this: Gd<Self>, peer: i64) -> Done {
        let side = Self::side(&this)?;
        (side.server()?).disconnect(convert::peer(peer), DisconnectReason::Kicked);
        Ok(())
    }

    /// Every open connection.
    #[func(gd_self)]
    fn get_peers(this: Gd<Self>) -> Answer<PackedInt64Array> {
        let side = Self::side(&this)?;
        Ok(side.server()?.peers().map(convert::peer_number).collect())
    }

    /// The unit that a peer plays, or null.
    #[func(gd_self)]
    fn get_peer_unit(this: Gd<Self>, peer: i64) -> Answer<Option<Gd<ForeshockUnit>>> {
        let side = Self::side(&this)?;
        let stats = side.server()?.peer_stats(convert::peer(peer));
        side.unit(stats.and_then(|stats| stats.unit))
    }

    /// The unit with this `id`, or null.
    #[func(gd_self)]
    fn get_unit(this: Gd<Self>, id: i64) -> Answer<Option<Gd<ForeshockUnit>>> {
        Self::side(&this)?.unit(convert::unit_id(id))
    }

    /// Every unit, living or dead.
    #[func(gd_self)]
    fn get_units(this: Gd<Self>) -> Answer<Array<Gd<ForeshockUnit>>> {
        Self::side(&this)?.units()
    }

    /// Whether no scenery stands between two points.
    #[func(gd_self)]
    fn has_line_of_sight(this: Gd<Self>, from: Vector3, to: Vector3) -> Answer<bool> {
        Self::side(&this)?.has_line_of_sight(from, to)
    }

    /// A hash of the match's state, as 16 hexadecimal digits. The same calls give the same hash on
    /// every platform.
    #[func(gd_self)]
    fn get_state_hash(this: Gd<Self>) -> Answer<GString> {
        let hash = Self::side(&this)?.server()?.world().hash();
        Ok(GString::from(&format!("{hash:016x}")))
    }
}

impl ForeshockServer {
    fn now(this: &Gd<Self>) -> Answer<Duration> {
        convert::now(this.bind().manual_time)
    }

    fn running(this: &Gd<Self>) -> Answer<Rc<Running>> {
        let running = this.bind().running.clone();
        Ok(running.ok_or("the server is not running: call `start` first")?)
    }

    fn side(this: &Gd<Self>) -> Answer<Rc<Side>> {
        Ok(Self::running(this)?.side.clone())
    }

    fn offered_rules(&self) -> Option<Arc<Rules>> {
        self.pack.as_ref()?.bind().rules_if_valid().cloned()
    }

    fn settings(&self, level: Option<Mesh>) -> Answer<Settings> {
        let mut settings = Settings::seeded(self.seed.cast_unsigned());
        if self.seed == 0 {
            getrandom::fill(&mut settings.secret)?;
        }
        settings.tick_rate = convert::narrow("`tick_rate`", self.tick_rate)?;
        settings.interest = self.interest;
        settings.max_rewind = convert::duration(self.max_rewind)?;
        settings.overkill = self.overkill;
        settings.level = level.map(Arc::new);
        Ok(settings)
    }

    fn begin(mut this: Gd<Self>, make: impl FnOnce(Arc<Rules>) -> Answer<World>) -> Done {
        let node = this.clone().upcast();
        let mut this = this.bind_mut();
        if this.is_running() {
            return Err("the server is running already".into());
        }
        let pack = this.pack.as_ref().ok_or("the server has no `pack`")?;
        let rules = pack.bind().rules()?;
        let mut settings = ServerSettings::default();
        settings.fog = match this.fog {
            0 => Fog::Off,
            1 => Fog::Player,
            2 => Fog::Team,
            _ => return Err("`fog` is 0 for off, 1 by player or 2 by team".into()),
        };
        let server = Box::new(Server::new(make(rules.clone())?, settings));
        let mirror = Mirror::new(&this.unit_scenes, &this.object_scenes);
        let side = Side::new(&node, Engine::Server(server), this.hooks.as_ref(), mirror);
        this.running = Some(Rc::new(Running::new(side, rules)));
        Ok(())
    }
}

fn read_level(mut level: Gd<Node>) -> Answer<Mesh> {
    let faces = level.try_call("get_faces", &[]).ok();
    let faces = faces.and_then(|faces| faces.try_to::<PackedVector3Array>().ok());
    let faces = faces.filter(|faces| faces.len().is_multiple_of(3));
    let faces = faces.ok_or("the `level` needs a `get_faces` that gives whole triangles")?;
    let vertices = Vec::from_iter(faces.as_slice().iter().map(|it| it.to_array()));
    // Godot's triangles are clockwise from the front, and the engine's anticlockwise.
    let firsts = (0..vertices.len() as u32).step_by(3);
    let triangles = Vec::from_iter(firsts.map(|first| [first, first + 2, first + 1]));
    Ok(Mesh::new(&vertices, &triangles)?)
}
