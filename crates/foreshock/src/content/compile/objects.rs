//! `[object.NAME]`.

use super::Compiler;
use crate::content::document::fields::{Fields, is_word};
use crate::content::formula::scope::{Has, Holder, Scope};
use crate::rules::defs::{Extent, ObjectDef, OnScenery};
use crate::rules::formula::Formula;
use crate::rules::step::Who;
use crate::rules::table::ObjectTypeId;

impl Compiler<'_> {
    pub(super) fn object(&mut self, id: ObjectTypeId, fields: &Fields<'_>) {
        let held = |place, has| Scope::new(place, Has::ACTION | has).held_by(Holder::Object(id));
        let scope = held("the keys of an object", Has::SPAWNER_ROLES);
        let hook = |place| held(place, Has::OBJECT | Has::AGE);
        let rewind = fields.flag("rewind", self.report).unwrap_or(true);
        let mut on_hit = hook("an object's `on_hit`").with(Has::TARGET | Has::HIT_HEIGHT);
        on_hit
            .has
            .set(Has::DEFAULT_ENEMY, fields.get("who").is_none());
        if !rewind {
            on_hit = self.server_only(
                fields,
                "on_hit",
                on_hit,
                "`rewind = false` tests it in the server's time",
            );
        }
        let sides = [Who::Enemies, Who::Allies, Who::All];
        let intercepts_from = fields
            .word("intercepts_from", &sides, self.report)
            .unwrap_or_default();
        let mut on_intercept =
            hook("an object's `on_intercept`").with(Has::TARGET | Has::SET_POWER);
        let steps = fields
            .get("on_intercept")
            .map_or(&[][..], |hook| hook.items());
        if steps.iter().any(|step| step.get("set").is_none()) {
            let reason = match intercepts_from {
                Who::Enemies => "only the server knows where others' objects are",
                _ => {
                    "except on its own source's shots, a client stops at it and waits for the server"
                }
            };
            on_intercept = self.server_only(fields, "on_intercept", on_intercept, reason);
        }
        let touched = [Who::Enemies, Who::Allies, Who::All, Who::None].map(|who| (who, false));
        let touched = [&touched[..], &[(Who::All, true)]].concat();
        let (who, only_target) = fields
            .word("who", &touched, self.report)
            .unwrap_or_default();
        let sceneries = [
            OnScenery::Destroy,
            OnScenery::Bounce,
            OnScenery::Stop,
            OnScenery::Ignore,
        ];
        let (is_solid, path) = self.solid_and_path(fields);
        let scenery = match is_solid || path.is_some() {
            true => OnScenery::Ignore,
            false => OnScenery::default(),
        };
        let def = ObjectDef {
            speed: self.formula_or(fields, "speed", scope, 0.0),
            gravity: self.formula_or(fields, "gravity", scope, 0.0),
            homing: self.formula_or(fields, "homing", scope, 0.0),
            attach: fields.get("attach").and_then(|node| self.role(node, scope)),
            extent: self.extent(fields, scope),
            range: self.formula(fields, "range", scope),
            lifetime: self.formula(fields, "lifetime", scope),
            every: self.formula(fields, "every", scope),
            tags: self.tags(fields),
            who,
            only_target,
            filter: self.formula(
                fields,
                "where",
                hook("an object's `where`").with(Has::TARGET),
            ),
            health: self.formula(fields, "health", scope),
            hurt_by: fields
                .word("hurt_by", &sides, self.report)
                .unwrap_or_default(),
            intercepts_from,
            on_signal: self.signal_hooks(fields, hook("an object's `on_signal`")),
            max_hits: self.max_hits(fields, scope),
            rehit: self.formula(fields, "rehit", scope),
            while_inside: self.id(fields, "while_inside"),
            scenery: fields
                .word("scenery", &sceneries, self.report)
                .unwrap_or(scenery),
            is_solid,
            path,
            intercepts: self.id(fields, "intercepts"),
            rewind,
            captures: Box::default(),
            capture_types: Box::default(),
            on_spawn: self.steps(fields, "on_spawn", hook("an object's `on_spawn`")),
            on_pulse: self.steps(fields, "on_pulse", hook("an object's `on_pulse`")),
            on_hit: self.steps(fields, "on_hit", on_hit),
            on_intercept: self.steps(fields, "on_intercept", on_intercept),
            on_destroy: self.steps(fields, "on_destroy", hook("an object's `on_destroy`")),
        };
        if let Some(effect) = def.while_inside {
            self.create(
                Holder::Effect(effect),
                scope,
                fields.span_of("while_inside"),
            );
        }
        if def.every.is_none() {
            self.never_runs(fields, "on_pulse", "`every`");
        }
        if fields.get("intercepts").is_none() {
            self.never_runs(fields, "on_intercept", "`intercepts`");
        }
        for (key, needs) in [("hurt_by", "health"), ("intercepts_from", "intercepts")] {
            if fields.get(key).is_some() && fields.get(needs).is_none() {
                let message = format!("`{key}` does nothing without `{needs}`");
                self.report.warn(fields.span_of(key), message, ());
            }
        }
        self.note_unpredictable_keys(fields);
        self.rules.objects[id] = def;
    }

    fn max_hits(&mut self, fields: &Fields<'_>, scope: Scope) -> Option<Formula> {
        let text = fields.get("max_hits").and_then(|node| node.text());
        let unlimited = text.is_some_and(|text| is_word(text, "unlimited"));
        (!unlimited).then(|| self.formula_or(fields, "max_hits", scope, 1.0))
    }

    fn extent(&mut self, fields: &Fields<'_>, scope: Scope) -> Extent {
        let radius = self.formula(fields, "radius", scope);
        let Some((key, entry)) = fields.entry("box") else {
            return radius.map_or_else(Extent::default, Extent::Radius);
        };
        if radius.is_some() {
            self.report.error(
                entry.key,
                "an object has a `radius` or a `box`, not both",
                (),
            );
        }
        let Ok(sides) = <&[_; 3]>::try_from(entry.node.items()) else {
            let help = "write `box = [width, height, depth]`";
            self.report
                .error(entry.node.span, "`box` is a list of three numbers", help);
            return Extent::default();
        };
        Extent::Box(
            sides
                .each_ref()
                .map(|side| self.formula_of_kind(side, "box", &key.kind, scope)),
        )
    }
}
