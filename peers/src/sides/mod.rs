//! Each library's server and client, and the configurations in which they are measured.

mod components;
mod lightyear;
mod ours;
mod replicon;

use std::sync::Arc;

use self::components::{Joined, Pose};
use self::lightyear::{Compression, Lightyear};
use self::replicon::Replicon;
use crate::link::Network;
use crate::plan::{Plan, Work};
use crate::rig::{self, Host, Match};

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Foreshock,
    Peer,
}

/// One library in one configuration, and the match that it played.
pub struct Entrant {
    pub side: Side,
    pub name: &'static str,
    pub played: Match,
}

/// Plays the plan once in each of a side's configurations. No one of a peer's is best on every measure.
pub fn entrants(side: Side, plan: &Arc<Plan>, network: Network) -> Vec<Entrant> {
    let entry = Entry {
        side,
        plan,
        network,
    };
    match (side, plan.work) {
        (Side::Foreshock, _) => vec![entry.play("Foreshock", ours::Foreshock::new)],
        (Side::Peer, Work::Replicate) => vec![
            entry.play("bevy_replicon, one component", Replicon::<Joined>::new),
            entry.play("bevy_replicon, two components", Replicon::<Pose>::new),
        ],
        (Side::Peer, Work::Fight) => {
            let joined = |plan| Lightyear::<Joined>::new(plan, Compression::DISABLED);
            let split = |plan| Lightyear::<Pose>::new(plan, Compression::DISABLED);
            let compressed = |plan| Lightyear::<Pose>::new(plan, Compression::LZ4);
            let mut entrants = vec![
                entry.play("lightyear, one component", joined),
                entry.play("lightyear, two components", split),
            ];
            // LZ4 saves no bytes of these packets. The small row is enough to show that.
            if plan.units() <= 32 {
                entrants.push(entry.play("lightyear, two components, LZ4", compressed));
            }
            entrants
        }
    }
}

struct Entry<'a> {
    side: Side,
    plan: &'a Arc<Plan>,
    network: Network,
}

impl Entry<'_> {
    fn play<H: Host>(&self, name: &'static str, new: impl Fn(Arc<Plan>) -> H + 'static) -> Entrant {
        Entrant {
            side: self.side,
            name,
            played: rig::play(self.plan.clone(), self.network, new),
        }
    }
}
