//! Rules as data: pick targets, test conditions, then run one of two lists of actions.
//!
//! A game implements [`Host`] for its world, and [`Selector`], [`Condition`] and [`Action`] for its
//! own types, usually three enums. The `own_world` example does so in full.

mod condition;
mod host;

pub use condition::ConditionNode;
pub use host::{Action, Condition, EventOf, Flow, Host, Selector};

use crate::event::ConditionFilter;
use host::fan_out;

/// An entry in a list of actions.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ActionNode<S, A> {
    /// Picks targets for this action alone. Without it, the action runs on the list's event.
    pub selector: Option<S>,
    /// What to do.
    pub action: A,
}

impl<S, A> ActionNode<S, A> {
    /// Runs `action` for each target of `selector`. If any run stops, the list ends after the last.
    pub fn for_each(selector: S, action: A) -> Self {
        Self {
            selector: Some(selector),
            action,
        }
    }
}

impl<S, A> From<A> for ActionNode<S, A> {
    fn from(action: A) -> Self {
        Self {
            selector: None,
            action,
        }
    }
}

/// A rule made of selectors `S`, conditions `C` and actions `A`.
///
/// It is plain data that names no world, so one trigger serves the server and every client.
///
/// ```
/// use foreshock::event::{Chain, EventData};
/// use foreshock::trigger::{Action, Condition, EventOf, Flow, Host, Selector, Trigger};
///
/// struct Game { health: [u32; 3], targets: Vec<usize> }
/// impl Host for Game {
///     type Unit = usize;
///     type Target = usize;
///     fn target_stack(&mut self) -> &mut Vec<usize> { &mut self.targets }
/// }
///
/// struct Everyone;
/// impl Selector<Game> for Everyone {
///     fn select(&self, game: &mut Game, _: &EventOf<Game>) {
///         game.targets.extend(0..game.health.len());
///     }
/// }
///
/// struct Alive;
/// impl Condition<Game> for Alive {
///     fn test(&self, game: &mut Game, event: &EventOf<Game>) -> bool {
///         event.target().is_some_and(|unit| game.health[unit] > 0)
///     }
/// }
///
/// struct Heal(u32);
/// impl Action<Game> for Heal {
///     fn run(&self, game: &mut Game, event: &mut EventOf<Game>) -> Flow {
///         let Some(unit) = event.target() else { return Flow::Stop };
///         game.health[unit] += self.0;
///         Flow::Continue
///     }
/// }
///
/// let prayer: Trigger<_, Alive, Heal> = Trigger::new().select(Everyone).when(Alive).then(Heal(5));
/// let mut game = Game { health: [10, 0, 20], targets: Vec::new() };
/// let chain = Chain::new(0, None);
/// let _ = prayer.execute(&mut game, &mut EventData::new(&chain, 0));
/// assert_eq!(game.health, [15, 0, 25]);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Trigger<S, C, A> {
    selector: Option<S>,
    conditions: Vec<ConditionNode<S, C>>,
    met: Vec<ActionNode<S, A>>,
    not_met: Vec<ActionNode<S, A>>,
}

impl<S, C, A> Default for Trigger<S, C, A> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S, C, A> Trigger<S, C, A> {
    /// A trigger that does nothing, to build on.
    pub fn new() -> Self {
        Self::from_parts(None, Vec::new(), Vec::new(), Vec::new())
    }

    /// A trigger that runs `met` where all `conditions` hold, and `not_met` elsewhere.
    pub fn from_parts(
        selector: Option<S>,
        conditions: Vec<ConditionNode<S, C>>,
        met: Vec<ActionNode<S, A>>,
        not_met: Vec<ActionNode<S, A>>,
    ) -> Self {
        Self {
            selector,
            conditions,
            met,
            not_met,
        }
    }

    /// Sets the selector.
    #[must_use]
    pub fn select(mut self, selector: S) -> Self {
        self.selector = Some(selector);
        self
    }

    /// Appends a condition.
    #[must_use]
    pub fn when(mut self, condition: impl Into<ConditionNode<S, C>>) -> Self {
        self.conditions.push(condition.into());
        self
    }

    /// Appends to the actions for when the conditions are met.
    #[must_use]
    pub fn then(mut self, action: impl Into<ActionNode<S, A>>) -> Self {
        self.met.push(action.into());
        self
    }

    /// Appends to the actions for when they are not.
    #[must_use]
    pub fn otherwise(mut self, action: impl Into<ActionNode<S, A>>) -> Self {
        self.not_met.push(action.into());
        self
    }

    /// What picks the targets, if anything.
    pub fn selector(&self) -> Option<&S> {
        self.selector.as_ref()
    }

    /// The conditions, all of which must hold.
    pub fn conditions(&self) -> &[ConditionNode<S, C>] {
        &self.conditions
    }

    /// The actions for when the conditions are met.
    pub fn met(&self) -> &[ActionNode<S, A>] {
        &self.met
    }

    /// The actions for when they are not.
    pub fn not_met(&self) -> &[ActionNode<S, A>] {
        &self.not_met
    }

    /// Runs the trigger: once on `event` itself or, with a selector, on a fork for each target.
    ///
    /// Targets are selected up front, and each is finished before the next is tested. If there are
    /// none, neither list runs. The result is [`Flow::Stop`] if an action stopped the list of any
    /// target; the remaining targets still had their turn.
    pub fn execute<W: Host>(&self, world: &mut W, event: &mut EventOf<'_, W>) -> Flow
    where
        S: Selector<W>,
        C: Condition<W>,
        A: Action<W>,
    {
        fan_out(self.selector(), world, event, |world, event| {
            self.branch(world, event)
        })
    }

    /// [Executes](Self::execute) as if the conditions that `filter` refuses had not been written.
    ///
    /// That includes those tested by selectors, and by triggers that actions run on this event or
    /// its forks. The event has its own filter back afterwards.
    pub fn execute_filtered<'a, W: Host>(
        &self,
        world: &mut W,
        event: &mut EventOf<'a, W>,
        filter: ConditionFilter<'a>,
    ) -> Flow
    where
        S: Selector<W>,
        C: Condition<W>,
        A: Action<W>,
    {
        let outer = event.condition_filter();
        event.set_condition_filter(Some(filter));
        let flow = self.execute(world, event);
        event.set_condition_filter(outer);
        flow
    }

    #[inline]
    fn branch<W: Host>(&self, world: &mut W, event: &mut EventOf<'_, W>) -> Flow
    where
        S: Selector<W>,
        C: Condition<W>,
        A: Action<W>,
    {
        let Some(met) = ConditionNode::decide_all(&self.conditions, world, event) else {
            for node in self.met.iter().chain(&self.not_met) {
                node.action.skip(world, event);
            }
            return Flow::Continue;
        };
        for node in if met { &self.met } else { &self.not_met } {
            let flow = fan_out(node.selector.as_ref(), world, event, |world, event| {
                node.action.run(world, event)
            });
            if flow == Flow::Stop {
                return flow;
            }
        }
        Flow::Continue
    }
}
