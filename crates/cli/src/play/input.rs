//! Turns keys and a cursor on the floor into the engine's controls.

use foreshock::{
    AbilityId, AbilityView, Aim, Client, Controls, Input, Refusal, StatId, UnitId, UnitView, Vec3,
    View,
};

use super::point::{Point, flat};
use super::request::Request;

/// A point is kept this many ticks of walking inside its range, because the unit may step away
/// from it before the cast is judged.
const RANGE_MARGIN_TICKS: f32 = 2.0;
/// How many of the units nearest the cursor are tried as a target.
const CANDIDATES_MAX: usize = 16;

#[derive(Default)]
pub struct InputMapper {
    movement: Point,
    cursor: Option<Point>,
    /// The slots that are down, with what each held when it was pressed.
    down: Vec<(usize, AbilityId)>,
    latest: Option<AbilityId>,
}

impl InputMapper {
    /// Applies a request that steers or works a button, and ignores the rest.
    pub fn handle(&mut self, request: &Request, client: &Client, controls: &mut Controls) {
        let view = client.view();
        let me = view.zip(client.unit()).and_then(|(view, id)| view.unit(id));
        match *request {
            Request::Steer {
                movement,
                cursor,
                crouch,
                ref held,
            } => {
                controls.crouch = crouch;
                (self.movement, self.cursor) = (movement, cursor);
                // A reload lets go of every button. Those that act while held are pressed again.
                let lasts = |it: AbilityView| it.repeats || it.hold_time.is_some();
                for &slot in held {
                    let ability = me.and_then(|me| me.ability(me.abilities().nth(slot)?));
                    if ability.is_some_and(lasts) && self.down.iter().all(|down| down.0 != slot) {
                        self.press(slot, me, controls);
                    }
                }
            }
            Request::Press { slot } => self.press(slot, me, controls),
            Request::Jump => controls.jump(),
            Request::Release { slot } => self.release(slot, controls),
            _ => return,
        }
        controls.movement = self.movement;
        if let Some((view, me)) = view.zip(me) {
            let input = self.input_for(&view, &me, self.aimed_ability(&me));
            (controls.aim, controls.target) = (input.aim, input.target);
        }
    }

    /// Releases every button and stops moving, as when the page has gone or ability ids have
    /// changed.
    pub fn release_all(&mut self, controls: &mut Controls) {
        *self = Self::default();
        controls.movement = self.movement;
        controls.release_all();
    }

    fn press(&mut self, slot: usize, me: Option<UnitView>, controls: &mut Controls) {
        self.release(slot, controls);
        if let Some(ability) = me.and_then(|me| me.abilities().nth(slot)) {
            controls.press(ability);
            self.down.push((slot, ability));
            self.latest = Some(ability);
        }
    }

    fn release(&mut self, slot: usize, controls: &mut Controls) {
        for (_, ability) in self.down.extract_if(.., |down| down.0 == slot) {
            controls.release(ability);
        }
    }

    /// The ability that the input's single aim and target should serve. A cast at a point comes
    /// first, because its point is read at completion. Next is the latest press, unless it is on
    /// cooldown and another button is held.
    fn aimed_ability(&self, me: &UnitView) -> Option<AbilityId> {
        let is_point = |id: &AbilityId| me.ability(*id).is_some_and(|it| it.aim == Aim::Point);
        let is_due = |id: &AbilityId| {
            me.ability(*id)
                .is_some_and(|it| it.cooldown_left.as_millis() < 250)
        };
        let casting = me.cast().map(|cast| cast.ability).filter(is_point);
        let held = self.down.last().map(|down| down.1);
        casting.or(self.latest.filter(is_due)).or(held)
    }

    /// The input that casts `ability` where the player is pointing.
    pub fn input_for(&self, view: &View, me: &UnitView, ability: Option<AbilityId>) -> Input {
        let mut input = Input::default();
        input.movement = self.movement;
        input.aim = self.cursor.map(|cursor| aim_point(view, me, cursor));
        match ability.and_then(|id| Some((id, me.ability(id)?))) {
            Some((id, ability)) if ability.aim == Aim::Unit => {
                input.target = pick_target(view, me, (id, &ability), input);
            }
            Some((
                _,
                AbilityView {
                    aim: Aim::Point,
                    range: Some(range),
                    ..
                },
            )) => {
                let metres_per_tick = me.stat(StatId::MOVE_SPEED) as f32 / view.tick_rate() as f32;
                let reach = (range - RANGE_MARGIN_TICKS * metres_per_tick.abs()).max(0.0);
                input.aim = input.aim.map(|aim| clamp_distance(me.centre(), aim, reach));
            }
            _ => {}
        }
        input
    }
}

/// Gives the cursor a height: that of the centre of a unit under it, or else level with the muzzle.
fn aim_point(view: &View, me: &UnitView, cursor: Point) -> Vec3 {
    let mut others = view
        .units()
        .filter(|unit| unit.id() != me.id() && unit.is_alive());
    let under = others.find(|unit| distance_to_edge(unit, cursor) <= 0.0);
    Vec3::new(
        cursor[0],
        under.map_or(me.muzzle().y, |unit| unit.centre().y),
        cursor[1],
    )
}

/// The unit nearest the aim that the ability can be cast on, in range or not.
fn pick_target(
    view: &View,
    me: &UnitView,
    (id, ability): (AbilityId, &AbilityView),
    mut input: Input,
) -> Option<UnitId> {
    let cursor = flat(input.aim.unwrap_or(me.centre()));
    let wanted = |unit: &UnitView| match unit.team() == me.team() {
        true => ability.targets_allies,
        false => ability.targets_enemies,
    };
    let mut units: Vec<UnitView> = view.units().filter(wanted).collect();
    // A cast that has to wait is refused before its target is looked at, so the living come first.
    let waits = matches!(
        me.can_cast(id, &input),
        Err(Refusal::Busy | Refusal::OnCooldown)
    );
    units.retain(|unit| unit.is_alive() || !waits);
    units.sort_by(|a, b| distance_to_edge(a, cursor).total_cmp(&distance_to_edge(b, cursor)));
    units
        .iter()
        .take(CANDIDATES_MAX)
        .map(UnitView::id)
        .find(|unit| {
            input.target = Some(*unit);
            !matches!(
                me.can_cast(id, &input),
                Err(Refusal::NoTarget | Refusal::Requirement)
            )
        })
}

/// From the cursor to the edge of a unit, as seen from above.
fn distance_to_edge(unit: &UnitView, [x, z]: Point) -> f32 {
    let at = unit.position();
    at.distance(Vec3::new(x, at.y, z)) - unit.radius()
}

/// Moves `point` toward `origin` until it is at most `reach` away.
fn clamp_distance(origin: Vec3, point: Vec3, reach: f32) -> Vec3 {
    let distance = origin.distance(point);
    if distance > reach {
        origin.lerp(point, reach / distance)
    } else {
        point
    }
}
