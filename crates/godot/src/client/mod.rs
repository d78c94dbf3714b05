//! The client's node.

mod running;

use std::rc::Rc;
use std::time::Duration;

use foreshock::{Client, ClientSettings, Status};
use foreshock_udp::{ClientTransport, Token};
use godot::prelude::*;

use crate::convert::{self, record};
use crate::cue::ForeshockCue;
use crate::error::{Answer, Done};
use crate::hooks::ForeshockHooks;
use crate::message;
use crate::mirror::{Mirror, Scenes};
use crate::number::ForeshockNumber;
use crate::object::ForeshockObject;
use crate::pack::ForeshockPack;
use crate::side::{Engine, Side};
use crate::unit::ForeshockUnit;
use running::Running;

/// Plays one unit on a server, and predicts it.
///
/// Call `join_udp`, or `join` with a `ForeshockMultiplayer` or `ForeshockLoopback`. Units and objects
/// then appear as its children. Drive `get_player()`, and draw what the signals bring.
#[derive(GodotClass)]
#[class(init, base = Node)]
pub struct ForeshockClient {
    /// With a pack, it joins only a server that has the same. Without, it downloads the server's.
    /// Like the properties below, this is read on joining.
    #[export]
    pack: Option<Gd<ForeshockPack>>,
    /// Your own actions, conditions, selectors and mover, which must answer as the server's do.
    #[export]
    hooks: Option<Gd<ForeshockHooks>>,
    /// A scene for each unit type. Its root should be a `ForeshockUnit`; any other becomes the child
    /// of one. A unit without a scene gets a bare `ForeshockUnit`.
    #[export]
    unit_scenes: Scenes,
    /// A scene for each object type, in or under a `ForeshockObject`. An object without one gets no
    /// node.
    #[export]
    object_scenes: Scenes,
    /// Without prediction, the player moves and hits only when the server says so. This may change
    /// at any time.
    #[export]
    #[init(val = true)]
    predict: bool,
    /// If not negative, the time in seconds, in place of the real clock: for tests and films.
    #[var]
    #[init(val = -1.0)]
    manual_time: f64,
    running: Option<Rc<Running>>,
    base: Base<Node>,
}

#[godot_api]
impl INode for ForeshockClient {
    #[func(gd_self)]
    fn process(this: Gd<Self>, _delta: f64) {
        let is_active = this.bind().is_active();
        if is_active && let Err(error) = Self::poll(this) {
            error.report();
        }
    }
}

#[godot_api]
impl ForeshockClient {
    /// It has been given a unit to play.
    #[signal]
    fn possessed(unit: Gd<ForeshockUnit>);
    /// The connection is over, or could not be made. The reason is worded for the player.
    #[signal]
    fn disconnected(reason: GString);
    /// A tick is about to take the player's controls. Meanwhile units answer with the poses that
    /// the server will test a shot against, so this is the place for an exact aim.
    #[signal]
    fn ticking(tick: i64);
    /// Draw this number. It is either the player's own predicted hit, or one that the server reported.
    #[signal]
    fn number_shown(number: Gd<ForeshockNumber>);
    /// A predicted number has been confirmed, corrected or rejected.
    #[signal]
    fn number_settled(number: Gd<ForeshockNumber>);
    /// Play this cue. Each comes once, however often its tick is replayed.
    #[signal]
    fn cue_played(cue: Gd<ForeshockCue>);
    /// An `animated` unit in sight completed a cast. The player's own come as they are predicted.
    #[signal]
    fn cast_completed(unit: Gd<ForeshockUnit>, ability: StringName);
    /// A unit in sight died. The killer may be null.
    #[signal]
    fn unit_died(unit: Gd<ForeshockUnit>, killer: Option<Gd<ForeshockUnit>>);
    /// A unit has come into sight, and its node has been added.
    #[signal]
    fn unit_entered(unit: Gd<ForeshockUnit>);
    /// A unit has gone out of sight, and its node is about to be freed.
    #[signal]
    fn unit_exiting(unit: Gd<ForeshockUnit>);
    /// An object's node has been added.
    #[signal]
    fn object_entered(object: Gd<ForeshockObject>);
    /// An object has ended or gone out of sight, and its node is about to be freed.
    #[signal]
    fn object_exiting(object: Gd<ForeshockObject>);
    /// The server sent these bytes with `send_message`.
    #[signal]
    fn message_received(bytes: PackedByteArray);
    /// A unit's data has changed.
    #[signal]
    fn unit_data_changed(unit: Gd<ForeshockUnit>);
    /// The match's data has changed.
    #[signal]
    fn match_data_changed();
    /// The server's content is now in force. Buttons that were held have been released.
    #[signal]
    fn rules_changed();
    /// For a transport of your own: send these bytes to the server, unreliably.
    #[signal]
    fn datagram_ready(bytes: PackedByteArray);

    /// Starts to join over a `ForeshockMultiplayer`, a `ForeshockLoopback` or a transport of your own.
    #[func(gd_self)]
    fn join(this: Gd<Self>) -> Done {
        Self::begin(this, None)
    }

    /// Starts to join the server that a connect token names, over encrypted UDP. With `via`
    /// (`HOST:PORT`) it sends there instead, as it must on an IPv6-only network.
    #[func(gd_self)]
    fn join_udp(this: Gd<Self>, token: GString, #[opt(default = "")] via: GString) -> Done {
        let token: Token = token.to_string().parse()?;
        let via = (!via.is_empty()).then(|| convert::address(&via));
        let server = via.transpose()?.unwrap_or(token.server());
        let transport = ClientTransport::connect_via(token, server)?;
        Self::begin(this, Some(transport))
    }

    /// Tells the server that the player has left, and frees the units' nodes. It does not emit
    /// `disconnected`.
    #[func(gd_self)]
    fn leave(mut this: Gd<Self>) -> Done {
        if let Ok(running) = Self::running(&this) {
            running.side.client()?.leave();
            this.bind_mut().running = None;
            running.close()?;
        }
        Ok(())
    }

    /// Whether it is joining or playing.
    #[func]
    fn is_active(&self) -> bool {
        self.running.is_some()
    }

    /// Runs the ticks that are due and moves the nodes. It does this in every frame by itself,
    /// unless you turn its processing off.
    #[func(gd_self)]
    fn poll(mut this: Gd<Self>) -> Done {
        let (running, now) = (Self::running(&this)?, Self::now(&this)?);
        let predict = this.bind().predict;
        running.side.client()?.set_predict(predict);
        let Some(reason) = running.poll(now)? else {
            return Ok(());
        };
        // A script may have left, or joined elsewhere, from a signal.
        let is_current = this.is_instance_valid()
            && Self::running(&this).is_ok_and(|current| Rc::ptr_eq(&current, &running));
        if is_current {
            this.bind_mut().running = None;
            running.close()?;
            if this.is_instance_valid() {
                this.emit_signal("disconnected", vslice![reason]);
            }
        }
        Ok(())
    }

    /// The unit that it plays, or null.
    #[func(gd_self)]
    fn get_player(this: Gd<Self>) -> Answer<Option<Gd<ForeshockUnit>>> {
        Self::ask(&this, |side| side.unit(side.player()?))
    }

    /// The unit with this `id`, or null if it is not in sight.
    #[func(gd_self)]
    fn get_unit(this: Gd<Self>, id: i64) -> Answer<Option<Gd<ForeshockUnit>>> {
        Self::ask(&this, |side| side.unit(convert::unit_id(id)))
    }

    /// Every unit in sight, living or dead.
    #[func(gd_self)]
    fn get_units(this: Gd<Self>) -> Answer<Array<Gd<ForeshockUnit>>> {
        Self::ask(&this, Side::units)
    }

    /// Whether no scenery stands between two points.
    #[func(gd_self)]
    fn has_line_of_sight(this: Gd<Self>, from: Vector3, to: Vector3) -> Answer<bool> {
        Self::ask(&this, |side| side.has_line_of_sight(from, to))
    }

    /// The content in force, which may have come from the server, or null.
    #[func(gd_self)]
    fn get_active_pack(this: Gd<Self>) -> Answer<Option<Gd<ForeshockPack>>> {
        Self::ask(&this, |side| Ok(side.rules()?.map(ForeshockPack::of_rules)))
    }

    /// Its reading of the link while it plays, in seconds: `round_trip`, the `margin` by which its
    /// inputs come early, and the `view_lag` of other units behind its own.
    #[func(gd_self)]
    fn get_stats(this: Gd<Self>) -> Answer<VarDictionary> {
        Self::ask(&this, |side| {
            let stats = side.client()?.stats().map(|stats| {
                record! {
                    round_trip: stats.round_trip.as_secs_f64(),
                    margin: stats.margin.as_secs_f64(),
                    view_lag: stats.view_lag.as_secs_f64(),
                }
            });
            Ok(stats.unwrap_or_default())
        })
    }

    /// Whether it has a unit and a view.
    #[func(gd_self)]
    fn is_playing(this: Gd<Self>) -> Answer<bool> {
        Self::ask(&this, |side| Ok(side.client()?.status() == Status::Playing))
    }

    /// Sends the server bytes of your own. Reliable messages arrive once and in order.
    #[func(gd_self)]
    fn send_message(
        this: Gd<Self>,
        bytes: PackedByteArray,
        #[opt(default = true)] reliable: bool,
    ) -> Done {
        let side = &Self::running(&this)?.side;
        Ok((side.client()?).send(bytes.as_slice(), message::delivery(reliable))?)
    }

    /// What the server's `set_match_data` gave, or empty bytes.
    #[func(gd_self)]
    fn get_match_data(this: Gd<Self>, key: StringName) -> Answer<PackedByteArray> {
        Self::ask(&this, |side| {
            Ok(message::value(Some(side.client()?.match_data()), &key))
        })
    }

    /// For a transport of your own: takes one datagram from the server.
    #[func(gd_self)]
    fn handle_packet(this: Gd<Self>, bytes: PackedByteArray) -> Done {
        let (running, now) = (Self::running(&this)?, Self::now(&this)?);
        running.side.client()?.handle_packet(now, bytes.as_slice());
        Ok(())
    }
}

impl ForeshockClient {
    fn now(this: &Gd<Self>) -> Answer<Duration> {
        convert::now(this.bind().manual_time)
    }

    fn running(this: &Gd<Self>) -> Answer<Rc<Running>> {
        let running = this.bind().running.clone();
        Ok(running.ok_or("the client has not joined: call `join` or `join_udp` first")?)
    }

    /// A client that has not joined gives the default, so that a HUD need not check.
    fn ask<T: Default>(this: &Gd<Self>, ask: impl FnOnce(&Rc<Side>) -> Answer<T>) -> Answer<T> {
        Self::running(this).map_or_else(|_| Ok(T::default()), |running| ask(&running.side))
    }

    fn begin(mut this: Gd<Self>, udp: Option<ClientTransport>) -> Done {
        let node = this.clone().upcast();
        let mut this = this.bind_mut();
        if this.is_active() {
            return Err("the client has joined already: call `leave` first".into());
        }
        let rules = this.pack.as_ref().map(|pack| pack.bind().rules());
        let client = Box::new(Client::new(rules.transpose()?, ClientSettings::default()));
        let mirror = Mirror::new(&this.unit_scenes, &this.object_scenes);
        let side = Side::new(&node, Engine::Client(client), this.hooks.as_ref(), mirror);
        this.running = Some(Rc::new(Running::new(side, udp)));
        Ok(())
    }
}
