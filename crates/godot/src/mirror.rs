//! Keeps a node for each unit and object in a side's view.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use foreshock::{ObjectId, UnitId, UnitTypeId, Vec3};
use godot::obj::NewAlloc;
use godot::prelude::*;

use crate::convert::{self, Weak};
use crate::error::Answer;
use crate::object::ForeshockObject;
use crate::side::Side;
use crate::unit::ForeshockUnit;

/// The game's scenes, by the name of a definition.
pub type Scenes = Dictionary<StringName, Option<Gd<PackedScene>>>;

pub struct Mirror {
    unit_scenes: Scenes,
    object_scenes: Scenes,
    units: RefCell<BTreeMap<UnitId, Weak<ForeshockUnit>>>,
    objects: RefCell<BTreeMap<ObjectId, Weak<ForeshockObject>>>,
}

impl Mirror {
    pub fn new(unit_scenes: &Scenes, object_scenes: &Scenes) -> Self {
        Self {
            unit_scenes: unit_scenes.clone(),
            object_scenes: object_scenes.clone(),
            units: RefCell::default(),
            objects: RefCell::default(),
        }
    }
}

impl Side {
    /// A unit's node, which is made if the unit is in view and has none. One that is made inside a
    /// hook enters the tree after the tick.
    pub fn unit(self: &Rc<Self>, id: Option<UnitId>) -> Answer<Option<Gd<ForeshockUnit>>> {
        let Some(id) = id else { return Ok(None) };
        if let Some(node) = self.mirror.units.borrow().get(&id).and_then(Weak::get) {
            return Ok(Some(node));
        }
        let found = self.view(|view| {
            let name = |unit_type: UnitTypeId| convert::name(view.rules(), unit_type);
            let unit = view.unit(id);
            Ok(unit.map(|it| (name(it.unit_type()), it.position(), it.facing())))
        })?;
        let Some((unit_type, position, facing)) = found else {
            return Ok(None);
        };
        let scene = self.mirror.unit_scenes.get(&unit_type).flatten();
        let mut node = scene.map_or_else(ForeshockUnit::new_alloc, |it| instantiate(&it));
        node.set_name(&format!("{unit_type}_{}", id.to_bits()));
        node.bind_mut().attach(self, id, unit_type);
        (self.mirror.units.borrow_mut()).insert(id, Weak::new(Some(&node)));
        if !self.is_in_hook() {
            self.show(node.clone().upcast(), position, facing, "unit_entered");
        }
        Ok(Some(node).filter(Gd::is_instance_valid))
    }

    pub fn units(self: &Rc<Self>) -> Answer<Array<Gd<ForeshockUnit>>> {
        let mut ids = self.view(|view| Ok(Vec::from_iter(view.units().map(|it| it.id()))))?;
        ids.sort_unstable();
        let nodes = ids.into_iter().map(|id| self.unit(Some(id)).transpose());
        nodes.flatten().collect()
    }

    /// Makes the nodes match the view. With no view, as while new content downloads, they stand still.
    pub fn update_nodes(self: &Rc<Self>) -> Answer<()> {
        let seen = self.view(|view| {
            let units = view
                .units()
                .map(|it| (it.id(), (it.position(), it.facing())));
            let objects = view.objects().map(|object| {
                let name = convert::name(view.rules(), object.object_type);
                (object.id, (name, object))
            });
            let units = BTreeMap::from_iter(units);
            Ok(Some((units, BTreeMap::from_iter(objects))))
        })?;
        let Some((units, objects)) = seen else {
            return Ok(());
        };
        self.remove_nodes(|id| !units.contains_key(id), |id| !objects.contains_key(id));
        for (id, (position, facing)) in units {
            if let Some(node) = self.unit(Some(id))? {
                self.show(node.upcast(), position, facing, "unit_entered");
            }
        }
        for (id, (name, object)) in objects {
            let source = self.unit(object.source)?;
            if let Some(mut node) = self.object(id, &name) {
                node.bind_mut().update(name, &object, source.as_ref());
                self.show(
                    node.upcast(),
                    object.position,
                    object.heading,
                    "object_entered",
                );
            }
        }
        Ok(())
    }

    pub fn remove_all_nodes(&self) {
        self.remove_nodes(|_| true, |_| true);
    }

    /// Only an object that has a scene gets a node.
    fn object(&self, id: ObjectId, name: &StringName) -> Option<Gd<ForeshockObject>> {
        if let Some(node) = self.mirror.objects.borrow().get(&id).and_then(Weak::get) {
            return Some(node);
        }
        let node = instantiate(&self.mirror.object_scenes.get(name)??);
        (self.mirror.objects.borrow_mut()).insert(id, Weak::new(Some(&node)));
        Some(node)
    }

    fn show(&self, mut node: Gd<Node3D>, position: Vec3, forward: Vec3, entered: &str) {
        node.set_position(convert::vector(position));
        node.set_rotation(convert::rotation(forward));
        if let (None, Some(mut parent)) = (node.get_parent(), self.node()) {
            parent.add_child(&node);
            // A parent that is setting up its children refuses, and the next update tries again.
            if node.is_instance_valid() && node.get_parent().is_some() {
                self.emit(entered, vslice![node]);
            }
        }
    }

    fn remove_nodes(
        &self,
        unit_is_gone: impl Fn(&UnitId) -> bool,
        object_is_gone: impl Fn(&ObjectId) -> bool,
    ) {
        (self.controls.borrow_mut()).retain(|id, _| !unit_is_gone(id));
        let Mirror { units, objects, .. } = &self.mirror;
        let units = Vec::from_iter(units.borrow_mut().extract_if(.., |id, _| unit_is_gone(id)));
        for mut node in units.iter().filter_map(|(_, node)| node.get()) {
            node.bind_mut().detach();
            self.remove(node.upcast(), "unit_exiting");
        }
        let gone = |id: &ObjectId, _: &mut _| object_is_gone(id);
        let objects = Vec::from_iter(objects.borrow_mut().extract_if(.., gone));
        for node in objects.iter().filter_map(|(_, node)| node.get()) {
            self.remove(node.upcast(), "object_exiting");
        }
    }

    fn remove(&self, mut node: Gd<Node>, exiting: &str) {
        node.queue_free();
        self.emit(exiting, vslice![node]);
    }
}

/// The scene's root if that is a `T`, and otherwise a new `T` with the scene as its child.
fn instantiate<T>(scene: &Gd<PackedScene>) -> Gd<T>
where
    T: Inherits<Node> + NewAlloc,
{
    match scene.instantiate().map(Gd::try_cast::<T>) {
        Some(Ok(node)) => node,
        Some(Err(root)) => {
            let mut node = T::new_alloc();
            node.upcast_mut::<Node>().add_child(&root);
            node
        }
        None => T::new_alloc(),
    }
}
