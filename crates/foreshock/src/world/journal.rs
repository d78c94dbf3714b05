//! What entered a world for its last step. With the steps before it, that is all a replay needs.

use std::mem;
use std::sync::Arc;

use super::command::Order;
use super::ids::UnitId;
use super::input::Stamped;
use crate::rules::Rules;

/// The room that a list of orders keeps, however few there are.
const ORDERS_KEPT: usize = 1_024;

/// A step swaps its queues for these lists instead of draining them, so the journal costs nothing
/// to keep and needs no switch.
#[derive(Debug, Default)]
pub(crate) struct Journal {
    /// The tick that it describes; `None` once the world is no longer as that tick left it.
    pub tick: Option<u64>,
    /// In order. All came before the orders, since a reload is refused while one waits.
    pub reloads: Vec<Arc<Rules>>,
    pub orders: Vec<(UnitId, Order)>,
    pub inputs: Vec<(UnitId, Stamped)>,
}

impl Journal {
    pub fn reload(&mut self, rules: Arc<Rules>) {
        self.close();
        self.reloads.push(rules);
    }

    /// Takes over the queues of the step that begins, and leaves them empty.
    pub fn open(
        &mut self,
        tick: u64,
        orders: &mut Vec<(UnitId, Order)>,
        inputs: &mut Vec<(UnitId, Stamped)>,
    ) {
        self.close();
        self.tick = Some(tick);
        // The spawns that fill a world should not be paid for all through the match.
        self.orders.shrink_to(ORDERS_KEPT.max(4 * orders.len()));
        mem::swap(&mut self.orders, orders);
        mem::swap(&mut self.inputs, inputs);
    }

    pub fn close(&mut self) {
        if self.tick.take().is_some() {
            self.reloads.clear();
            self.orders.clear();
            self.inputs.clear();
        }
    }
}
