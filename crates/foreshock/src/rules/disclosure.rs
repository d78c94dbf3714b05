//! Works out what a client is told of units other than its own: what it needs to predict its own
//! actions, and what the pack marks `visible`.
//!
//! A formula that reads anything else on a client has no value there, so a gap in this analysis
//! costs a prediction and never shows a wrong number.

use super::Rules;
use super::defs::{Aim, EffectDef, Proc, Visible};
use super::formula::{Formula, Role, Type};
use super::reads::{Predictor, Read};
use super::step::{Step, Verb};
use super::table::{Definition, EffectTypeId, LetId, ResourceId, StatId};
use super::verb::Prediction;

/// How one stat or resource of a unit reaches other clients.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sharing {
    /// Who is told.
    pub visible: Visible,
    /// Whether predictions depend on it. Such a stat travels as its base, so that a client can add
    /// its own predicted modifiers, and such a resource travels exactly. Any other is only for
    /// display: a stat travels as its final value, which keeps its inputs private.
    pub predicted: bool,
}

/// What other clients are told of an effect, besides its type, stacks, expiry and shield.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct EffectSharing {
    /// Whether an attacker's client runs one of its hooks, and so needs its timers.
    pub judges_attacks: bool,
    /// A bit for each captured value that every client needs.
    pub public_captures: u8,
    /// A bit for each captured value that the bearer's client needs, when another applied it.
    pub bearer_captures: u8,
}

#[derive(Debug, Default)]
pub(crate) struct Disclosure {
    stats: Vec<Sharing>,
    resources: Vec<Sharing>,
    effects: Vec<EffectSharing>,
    /// The values for everyone.
    pub public: Shown,
    /// The further values for allies.
    pub allied: Shown,
}

/// The values that one audience is sent as they stand, in order of id.
#[derive(Debug, Default)]
pub(crate) struct Shown {
    pub resources: Vec<ResourceId>,
    /// Those that are not [`predicted`](Sharing::predicted).
    pub stats: Vec<StatId>,
}

impl Shown {
    pub fn is_empty(&self) -> bool {
        self.resources.is_empty() && self.stats.is_empty()
    }
}

impl Disclosure {
    pub fn stat(&self, id: StatId) -> Sharing {
        self.stats[id.index()]
    }

    pub fn resource(&self, id: ResourceId) -> Sharing {
        self.resources[id.index()]
    }

    pub fn effect(&self, id: EffectTypeId) -> EffectSharing {
        self.effects[id.index()]
    }

    /// Whether any prediction reads a resource of another unit.
    pub fn predicts_resources(&self) -> bool {
        self.resources.iter().any(|it| it.predicted)
    }

    /// `rules` must be complete in all else.
    pub fn of(rules: &Rules) -> Self {
        let mut this = Self {
            stats: vec![Sharing::default(); rules.stats.len()],
            resources: vec![Sharing::default(); rules.resources.len()],
            ..Self::default()
        };
        // Every predicted hit or heal changes health, up to its maximum.
        this.stats[StatId::MAX_HEALTH.index()].predicted = true;
        walk(rules, &self_applied(rules), &mut |context, found| {
            if let Use::Read(read @ (Read::Stat(role, _) | Read::Resource(role, _))) = found
                && context.is_of_another(role)
            {
                this.need(rules, read);
            }
        });
        this.add_inputs(rules);
        this.add_declared(rules);
        let effects = rules.effects.defs.iter();
        this.effects = effects.map(|def| this.share_effect(rules, def)).collect();
        (this.public, this.allied) = (
            this.shown(rules, Visible::All),
            this.shown(rules, Visible::Allies),
        );
        this
    }

    fn need(&mut self, rules: &Rules, read: Read) {
        match read {
            Read::Stat(_, stat) => self.stats[stat.index()].predicted = true,
            Read::Resource(_, resource) => {
                self.resources[resource.index()].predicted = true;
                self.stats[rules.resources[resource].max.index()].predicted = true;
            }
            Read::Let(_) => {}
        }
    }

    /// A client that works out a stat needs all that the stat is worked out from.
    fn add_inputs(&mut self, rules: &Rules) {
        let defs = rules.stats.defs.iter();
        let mut formulas: Vec<Vec<&Formula>> = defs
            .map(|def| {
                let optional = [&def.bonus, &def.min, &def.max].into_iter().flatten();
                optional.chain([&def.default]).collect()
            })
            .collect();
        for (stat, base) in rules.units.defs.iter().flat_map(|def| &def.stats) {
            formulas[stat.index()].push(base);
        }
        for modifier in rules.effects.defs.iter().flat_map(|def| &def.modifiers) {
            formulas[modifier.stat.index()].push(&modifier.value);
        }
        // Each stat comes after its inputs in this order, so one pass backwards reaches them all.
        for stat in rules.stat_order.iter().rev() {
            if self.stat(*stat).predicted {
                for formula in &formulas[stat.index()] {
                    formula.reads(&mut |read| self.need(rules, read));
                }
            }
        }
    }

    fn add_declared(&mut self, rules: &Rules) {
        let widest = |predicted, declared| if predicted { Visible::All } else { declared };
        for (sharing, def) in self.stats.iter_mut().zip(&rules.stats.defs) {
            sharing.visible = widest(sharing.predicted, def.visible);
        }
        for (sharing, def) in self.resources.iter_mut().zip(&rules.resources.defs) {
            sharing.visible = widest(sharing.predicted, def.visible);
            // A bar needs its maximum.
            let max = &mut self.stats[def.max.index()].visible;
            *max = sharing.visible.max(*max);
        }
        self.resources[ResourceId::HEALTH.index()].visible = Visible::All;
    }

    fn shown(&self, rules: &Rules, visible: Visible) -> Shown {
        let displayed = Sharing {
            visible,
            predicted: false,
        };
        let (resources, stats) = (rules.all(), rules.all());
        Shown {
            resources: resources
                .filter(|id| self.resource(*id).visible == visible)
                .collect(),
            stats: stats.filter(|id| self.stat(*id) == displayed).collect(),
        }
    }

    fn share_effect(&self, rules: &Rules, def: &EffectDef) -> EffectSharing {
        let bit = |name: LetId| {
            let place = def.captures.iter().position(|it| *it == name);
            place.map_or(0, |place| 1u8 << place)
        };
        let mut sharing = EffectSharing::default();
        let mut note = |read: Read, is_public: bool| {
            if let Read::Let(name) = read {
                sharing.bearer_captures |= bit(name);
                sharing.public_captures |= if is_public { bit(name) } else { 0 };
            }
        };
        for modifier in &def.modifiers {
            let is_public = self.stat(modifier.stat).predicted;
            modifier.value.reads(&mut |read| note(read, is_public));
        }
        for modifier in &def.ability_modifiers {
            modifier.value.reads(&mut |read| note(read, false));
        }
        for stored in &def.stored {
            // Where a unit is compelled to go concerns only its own player.
            note(Read::Let(stored.name), stored.value_type != Type::Place);
        }
        let mut judges_attacks = false;
        // A bearer's client sets off the others too, when its unit hits or heals itself.
        let can_run = |proc: Proc| !matches!(proc, Proc::Kill | Proc::Death | Proc::Host(_));
        for (proc, steps) in def.procs.iter().filter(|it| can_run(it.0)) {
            judges_attacks |= proc.predictor() == Predictor::Attacker;
            let context = Context::new(proc.predictor());
            let mut visit = |context: Context, found| {
                if let Use::Read(read) = found {
                    note(read, context.predictor == Predictor::Attacker);
                }
            };
            context.formulas(&def.proc_cooldown, &mut visit);
            context.steps(rules, steps, &mut visit);
        }
        EffectSharing {
            judges_attacks,
            ..sharing
        }
    }
}

/// By effect: whether the pack gives it out, and only ever from a unit to itself. The hooks of
/// such an effect, a passive for example, read no other unit through `bearer`.
fn self_applied(rules: &Rules) -> Vec<bool> {
    let count = rules.effects.len();
    let (mut to_self, mut to_others) = (vec![false; count], vec![false; count]);
    for effect in rules.units.defs.iter().flat_map(|def| &def.effects) {
        to_self[effect.index()] = true;
    }
    for effect in rules.objects.defs.iter().flat_map(|def| def.while_inside) {
        to_others[effect.index()] = true;
    }
    walk(
        rules,
        &vec![false; count],
        &mut |context, found| match found {
            Use::Apply(role, effect) if context.is_source(role) => to_self[effect.index()] = true,
            Use::Apply(_, effect) => to_others[effect.index()] = true,
            Use::Read(_) => {}
        },
    );
    let both = to_self.into_iter().zip(to_others);
    both.map(|(to_self, to_others)| to_self && !to_others)
        .collect()
}

#[derive(Clone, Copy)]
enum Use {
    Read(Read),
    /// An effect is applied to the unit in this role.
    Apply(Role, EffectTypeId),
}

type Visit<'a> = &'a mut dyn FnMut(Context, Use);

/// Visits every formula and step of the pack, apart from those of stats and resources.
fn walk(rules: &Rules, self_applied: &[bool], visit: Visit<'_>) {
    let plain = Context::new(Predictor::Source);
    for def in &rules.damage_types.defs {
        plain.formulas(def.crit.iter().chain(&def.formula), visit);
    }
    for def in &rules.abilities.defs {
        let context = Context {
            target_is_source: def.aim == Aim::Caster,
            ..plain
        };
        let (keys, hooks) = def.keys_and_hooks();
        context.formulas(keys, visit);
        for steps in hooks {
            context.steps(rules, steps, visit);
        }
    }
    for def in &rules.objects.defs {
        let (keys, hooks) = def.keys_and_hooks();
        plain.formulas(keys, visit);
        for (steps, predicted) in hooks {
            let context = if predicted { plain } else { plain.on_server() };
            context.steps(rules, steps, visit);
        }
    }
    for (def, &is_own) in rules.effects.defs.iter().zip(self_applied) {
        let context = Context {
            target_is_source: is_own,
            bearer_is_source: is_own,
            applier_is_source: true,
            ..plain
        };
        let (keys, hooks) = def.keys_and_hooks();
        context.formulas(keys, visit);
        for steps in hooks {
            context.steps(rules, steps, visit);
        }
        for (proc, steps) in &def.procs {
            let context = Context {
                bearer_is_source: true,
                applier_is_source: is_own,
                ..Context::new(proc.predictor())
            };
            context.formulas(&def.proc_cooldown, visit);
            context.steps(rules, steps, visit);
        }
    }
}

/// What is known at load of the place where a formula or step runs.
#[derive(Clone, Copy)]
struct Context {
    predictor: Predictor,
    target_is_source: bool,
    bearer_is_source: bool,
    applier_is_source: bool,
    /// From the `to` of this step or of an enclosing `do`.
    recipient: Option<Role>,
}

impl Context {
    fn new(predictor: Predictor) -> Self {
        Self {
            predictor,
            target_is_source: false,
            bearer_is_source: false,
            applier_is_source: false,
            recipient: None,
        }
    }

    fn on_server(self) -> Self {
        Self {
            predictor: Predictor::Nobody,
            ..self
        }
    }

    fn is_source(self, role: Role) -> bool {
        match role {
            Role::Source => true,
            Role::Target => self.target_is_source,
            Role::Bearer => self.bearer_is_source,
            Role::Applier => self.applier_is_source,
            Role::Let(_) | Role::Owner(_) => false,
        }
    }

    /// Whether a client may read a unit other than its own through this role.
    fn is_of_another(self, role: Role) -> bool {
        match self.predictor {
            Predictor::Source => !self.is_source(role),
            Predictor::Attacker => true,
            Predictor::Nobody => false,
        }
    }

    fn formulas<'a>(self, formulas: impl IntoIterator<Item = &'a Formula>, visit: Visit<'_>) {
        for formula in formulas {
            formula.reads(&mut |read| visit(self, Use::Read(read)));
        }
    }

    fn steps(self, rules: &Rules, steps: &[Step], visit: Visit<'_>) {
        for step in steps {
            let mut context = self;
            let selects = step.trigger.selector().is_some();
            if selects {
                (context.target_is_source, context.recipient) = (false, None);
            }
            let met = step.trigger.met().iter().map(|it| &it.action.verb);
            let not_met = step.trigger.not_met().iter().map(|it| &it.action.verb);
            let mut verbs = met.clone().chain(not_met.clone());
            let matters = verbs.any(|verb| self.runs(rules, verb));
            let guard = if matters {
                context
            } else {
                context.on_server()
            };
            step.guard_reads(&mut |read| visit(guard, Use::Read(read)));
            not_met.for_each(|verb| context.verb(rules, verb, selects, visit));
            context.recipient = step.recipient().or(context.recipient);
            met.for_each(|verb| context.verb(rules, verb, selects, visit));
        }
    }

    /// Whether the client that runs this list also runs the verb.
    fn runs(self, rules: &Rules, verb: &Verb) -> bool {
        match verb {
            Verb::Call(id, _) if !rules.host[*id].predictable => false,
            _ => match verb.info().prediction {
                Prediction::Always => true,
                Prediction::OwnSteps => self.predictor == Predictor::Source,
                Prediction::Never(_) => false,
            },
        }
    }

    fn verb(mut self, rules: &Rules, verb: &Verb, selects: bool, visit: Visit<'_>) {
        if !self.runs(rules, verb) {
            self = self.on_server();
        }
        verb.reads(&mut |read| visit(self, Use::Read(read)));
        let mut captures: &[LetId] = &[];
        match verb {
            Verb::Apply { effect, .. } => {
                captures = &rules.effects[*effect].captures;
                let bearer = self.recipient.unwrap_or(Role::Target);
                visit(self, Use::Apply(bearer, *effect));
            }
            Verb::Spawn { object, .. } => captures = &rules.objects[*object].captures,
            Verb::Spend {
                resource,
                otherwise,
                ..
            } => {
                // Whether the unit can pay decides which steps run.
                let usual = if selects { Role::Target } else { Role::Source };
                let payer = self.recipient.unwrap_or(usual);
                visit(self, Use::Read(Read::Resource(payer, *resource)));
                self.steps(rules, otherwise, visit);
            }
            Verb::Do(steps)
            | Verb::Cast {
                refused: Some(steps),
                ..
            } => self.steps(rules, steps, visit),
            Verb::Delay { body, .. } => {
                self.steps(rules, &rules.delays[body.0 as usize].steps, visit);
            }
            _ => {}
        }
        for name in captures {
            visit(self, Use::Read(Read::Let(*name)));
        }
    }
}
