//! `to` as a table.

use super::Compiler;
use crate::content::document::fields::Fields;
use crate::content::formula::scope::{Has, Scope};
use crate::content::keys::{SHAPES, ShapeName};
use crate::content::source::tree::Node;
use crate::rules::defs::HostKind;
use crate::rules::formula::{Formula, Role};
use crate::rules::place::Place;
use crate::rules::step::{Pick, Selection, Shape};

impl Compiler<'_> {
    pub(super) fn selection(&mut self, node: &Node, scope: Scope) -> Option<Selection> {
        let (shape, fields) = self.identify(node, SHAPES, "selector", "shape")?;
        let candidate = scope.with(Has::TARGET);
        let from = match shape {
            ShapeName::Cone | ShapeName::Ray => Place::Unit(Role::Source),
            ShapeName::Area | ShapeName::Chain | ShapeName::Host => Place::Point,
        };
        let max = (shape == ShapeName::Ray).then_some(Formula::Const(1.0));
        let selection = Selection {
            who: self.who(&fields),
            filter: self.formula(&fields, "where", candidate),
            max: self.formula(&fields, "max", scope).or(max),
            pick: self.pick(&fields, candidate),
            sight: fields
                .flag("sight", self.report)
                .unwrap_or(shape == ShapeName::Cone),
            rewind: fields.flag("rewind", self.report).unwrap_or(true),
            from: self
                .place(&fields, "from", scope)
                .unwrap_or(Formula::Place(from)),
            shape: self.shape(shape, &fields, scope)?,
        };
        self.lint_selection(&selection, &fields);
        Some(selection)
    }

    fn shape(&mut self, shape: ShapeName, fields: &Fields<'_>, scope: Scope) -> Option<Shape> {
        let name = shape.key();
        Some(match shape {
            ShapeName::Area => Shape::Area {
                radius: self.required(fields, name, scope),
            },
            ShapeName::Cone => Shape::Cone {
                degrees: self.required(fields, name, scope),
                range: self.required(fields, "range", scope),
            },
            ShapeName::Ray => Shape::Ray {
                length: self.required(fields, name, scope),
                width: self.formula_or(fields, "width", scope, 0.0),
                fan: self.fan(fields, scope),
                cue: self.implicit(fields, "cue"),
                tags: self.ids(fields, "tags"),
            },
            ShapeName::Chain => {
                if !scope.has.contains(Has::TARGET) {
                    let message = format!(
                        "a `chain` starts at the target, and there is none in {}",
                        scope.place
                    );
                    let help = "set `aim = \"unit\"`, or put the step in a `do` that selects the first unit";
                    self.report.error(fields.span_of(name), message, help);
                }
                Shape::Chain {
                    targets: self.required(fields, name, scope),
                    range: self.required(fields, "range", scope),
                }
            }
            ShapeName::Host => {
                let (selector, values) = self.host_call(fields, name, HostKind::Selector, scope)?;
                Shape::Host(selector, values)
            }
        })
    }

    pub(super) fn pick(&mut self, fields: &Fields<'_>, scope: Scope) -> Pick {
        if fields
            .get("pick")
            .is_some_and(|pick| pick.table().is_some())
            && let Some(pick) = fields.nested("pick", self.report)
        {
            return Pick::Lowest(self.required(&pick, "lowest", scope));
        }
        let picks = [&Pick::Nearest, &Pick::Furthest, &Pick::Random];
        fields
            .word("pick", &picks, self.report)
            .cloned()
            .unwrap_or_default()
    }
}
