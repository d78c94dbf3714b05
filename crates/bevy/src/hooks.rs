//! Lets a game's hooks borrow from the ECS.

use bevy_ecs::system::{SystemParam, SystemParamItem};
use foreshock::Hooks;

/// A `SystemParam` that is also [`Hooks`], so that a step can read queries and resources.
///
/// It holds for any such type, `()` included. It must not borrow the
/// [`ForeshockServer`](crate::ForeshockServer) or [`ForeshockClient`](crate::ForeshockClient) that
/// calls it: a hook sees the match through its arguments.
///
/// ```
/// use bevy_ecs::{prelude::*, system::SystemParam};
/// use foreshock_bevy::foreshock::{Call, Hooks};
///
/// #[derive(Component)]
/// struct Moon;
///
/// #[derive(SystemParam)]
/// struct Game<'w, 's> {
///     moons: Query<'w, 's, &'static Moon>,
/// }
///
/// impl Hooks for Game<'_, '_> {
///     fn condition(&self, call: &Call<'_>) -> bool {
///         call.name() == "is_night" && !self.moons.is_empty()
///     }
/// }
///
/// bevy_app::App::new().add_plugins(foreshock_bevy::ServerPlugin::with_hooks::<Game>());
/// ```
pub trait HooksParam: for<'w, 's> SystemParam<Item<'w, 's>: Hooks> + 'static {}

impl<P: SystemParam + 'static> HooksParam for P where for<'w, 's> SystemParamItem<'w, 's, P>: Hooks {}
