//! One running server or client, shared by its node and the nodes of its units.

use std::cell::{Cell, Ref, RefCell, RefMut};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use foreshock::{AbilityId, Client, Controls, Rules, Server, UnitId, View};
use godot::prelude::*;

use crate::convert::{self, Weak};
use crate::error::Answer;
use crate::hooks::{ForeshockHooks, ScriptHooks, call};
use crate::mirror::Mirror;

const IN_HOOK: &str = "this cannot be done inside a hook, which acts only through its argument";

pub enum Engine {
    Server(Box<Server>),
    Client(Box<Client>),
}

pub struct Side {
    node: RefCell<Weak<Node>>,
    /// Borrowed while a hook runs, and never while a signal does.
    engine: RefCell<Engine>,
    pub hooks: Weak<ForeshockHooks>,
    pub mirror: Mirror,
    /// Of the units that a script drives.
    pub controls: RefCell<BTreeMap<UnitId, Controls>>,
    /// The moment that a client's view shows. With `None` it shows the tick that needs an input.
    pub view_time: Cell<Option<Duration>>,
    /// Whether the node's own loop is under way, which a signal must not start again.
    is_running: Cell<bool>,
    is_closed: Cell<bool>,
}

impl Side {
    pub fn new(
        node: &Gd<Node>,
        engine: Engine,
        hooks: Option<&Gd<ForeshockHooks>>,
        mirror: Mirror,
    ) -> Rc<Self> {
        Rc::new(Self {
            node: RefCell::new(Weak::new(Some(node))),
            engine: RefCell::new(engine),
            hooks: Weak::new(hooks),
            mirror,
            controls: RefCell::default(),
            view_time: Cell::default(),
            is_running: Cell::default(),
            is_closed: Cell::default(),
        })
    }

    pub fn node(&self) -> Option<Gd<Node>> {
        self.node.borrow().get()
    }

    pub fn emit(&self, signal: &str, arguments: &[Variant]) {
        if let Some(mut node) = self.node() {
            node.emit_signal(signal, arguments);
        }
    }

    /// Emits a signal whose first argument is a unit, unless that has gone out of view.
    pub fn emit_for(self: &Rc<Self>, signal: &str, unit: UnitId, rest: &[Variant]) -> Answer<()> {
        if let Some(unit) = self.unit(Some(unit))? {
            self.emit(signal, &[&[unit.to_variant()], rest].concat());
        }
        Ok(())
    }

    pub fn emit_cast(
        self: &Rc<Self>,
        rules: &Rules,
        unit: UnitId,
        ability: AbilityId,
    ) -> Answer<()> {
        self.emit_for(
            "cast_completed",
            unit,
            vslice![convert::name(rules, ability)],
        )
    }

    pub fn emit_death(self: &Rc<Self>, unit: UnitId, killer: Option<UnitId>) -> Answer<()> {
        self.emit_for("unit_died", unit, vslice![self.unit(killer)?])
    }

    /// Frees the nodes. What is left of a loop under way then emits nothing and makes no more.
    pub fn close(&self) {
        self.is_closed.set(true);
        self.remove_all_nodes();
        self.node.take();
    }

    /// For a change of content, after which the held abilities' ids mean something else.
    pub fn release_buttons(&self) {
        (self.controls.borrow_mut().values_mut()).for_each(Controls::release_all);
    }

    /// Runs the node's loop, unless this call comes from inside it.
    pub fn run<T>(&self, work: impl FnOnce() -> Answer<T>) -> Answer<T> {
        if self.is_running.replace(true) {
            return Err("a node cannot be advanced from one of its own signals or hooks".into());
        }
        let result = work();
        self.is_running.set(false);
        result
    }

    pub fn is_in_hook(&self) -> bool {
        self.engine.try_borrow_mut().is_err()
    }

    pub fn engine(&self) -> Answer<Ref<'_, Engine>> {
        Ok(self.engine.try_borrow().map_err(|_| IN_HOOK)?)
    }

    pub fn server(&self) -> Answer<RefMut<'_, Server>> {
        let engine = self.engine.try_borrow_mut().map_err(|_| IN_HOOK)?;
        let server = RefMut::filter_map(engine, |engine| match engine {
            Engine::Server(server) => Some(&mut **server),
            Engine::Client(_) => None,
        });
        Ok(server.map_err(|_| "only the server can do this, and this is a client's unit")?)
    }

    pub fn client(&self) -> Answer<RefMut<'_, Client>> {
        let engine = self.engine.try_borrow_mut().map_err(|_| IN_HOOK)?;
        let client = RefMut::filter_map(engine, |engine| match engine {
            Engine::Client(client) => Some(&mut **client),
            Engine::Server(_) => None,
        });
        Ok(client.map_err(|_| "only a client can do this")?)
    }

    pub fn rules(&self) -> Answer<Option<Arc<Rules>>> {
        Ok(match &*self.engine()? {
            Engine::Server(server) => Some(server.world().rules().clone()),
            Engine::Client(client) => client.rules().cloned(),
        })
    }

    /// The unit of a client's player.
    pub fn player(&self) -> Answer<Option<UnitId>> {
        Ok(match &*self.engine()? {
            Engine::Server(_) => None,
            Engine::Client(client) => client.unit(),
        })
    }

    pub fn has_line_of_sight(self: &Rc<Self>, from: Vector3, to: Vector3) -> Answer<bool> {
        let (from, to) = (convert::vec3(from)?, convert::vec3(to)?);
        self.view(|view| Ok(view.line_of_sight(from, to)))
    }

    /// Asks the view, or inside a hook the view of that hook's step. A client that is not playing
    /// has none, and the answer is then the default.
    pub fn view<T: Default>(self: &Rc<Self>, ask: impl FnOnce(View<'_>) -> Answer<T>) -> Answer<T> {
        if call::is_under_way_on(self) {
            return call::with(|_, call| ask(call.view()));
        }
        let engine = self.engine()?;
        let view = match (&*engine, self.view_time.get()) {
            _ if self.is_closed.get() => None,
            (Engine::Server(server), _) => Some(server.world().view()),
            (Engine::Client(client), Some(now)) => client.view_at(now),
            (Engine::Client(client), None) => client.view(),
        };
        let hooks = ScriptHooks::new(self);
        view.map_or_else(|| Ok(T::default()), |view| ask(view.with_hooks(&hooks)))
    }
}
