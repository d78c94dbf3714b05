//! An effect's `modifiers`, each of which changes a stat or a key of some abilities.

use super::Compiler;
use crate::content::document::fields::Fields;
use crate::content::formula::scope::Scope;
use crate::content::keys::{Bound, Kind, MODIFIER};
use crate::rules::defs::{AbilityKey, AbilityModifier, Modifier, Operation};

const OPERATIONS: [(&str, Operation); 4] = [
    ("add", Operation::Add),
    ("increase", Operation::Increase),
    ("multiply", Operation::Multiply),
    ("set", Operation::Set),
];

impl Compiler<'_> {
    pub(super) fn modifiers(
        &mut self,
        effect: &Fields<'_>,
        scope: Scope,
    ) -> (Box<[Modifier]>, Box<[AbilityModifier]>) {
        let (mut of_stats, mut of_abilities) = (Vec::new(), Vec::new());
        for node in effect.list("modifiers", self.report) {
            let fields = Fields::read(&MODIFIER, node, self.report);
            // A misspelt key has its error already, and would otherwise be missed too.
            if node
                .table()
                .is_none_or(|table| table.len() != fields.entries.len())
            {
                continue;
            }
            let mut ability_keys = ["ability", "key", "resource"].into_iter();
            if ability_keys.any(|key| fields.get(key).is_some()) {
                of_abilities.extend(self.ability_modifier(&fields, scope));
            } else {
                of_stats.extend(self.stat_modifier(&fields, scope));
            }
        }
        (of_stats.into(), of_abilities.into())
    }

    /// The one operation that a modifier has, with its key.
    fn operation(&mut self, fields: &Fields<'_>) -> Option<(&'static str, Operation)> {
        let mut given = OPERATIONS
            .into_iter()
            .filter(|(key, _)| fields.get(key).is_some());
        let (Some(operation), None) = (given.next(), given.next()) else {
            let message = "a modifier takes one of `add`, `increase`, `multiply` and `set`";
            self.report
                .error(fields.span, message, "list a modifier for each change");
            return None;
        };
        Some(operation)
    }

    fn stat_modifier(&mut self, fields: &Fields<'_>, scope: Scope) -> Option<Modifier> {
        fields.require("stat", self.report);
        let stat = self.id(fields, "stat");
        let (key, operation) = self.operation(fields)?;
        let value = self.formula(fields, key, scope)?;
        self.lint_modifier(stat, operation, &value, fields.get(key)?);
        self.record_stat_inputs(stat?);
        Some(Modifier {
            stat: stat?,
            operation,
            value,
        })
    }

    fn ability_modifier(&mut self, fields: &Fields<'_>, scope: Scope) -> Option<AbilityModifier> {
        use AbilityKey::{CastTime, Charges, Cooldown, Cost, Range};
        if fields.get("stat").is_some() {
            let message = "a modifier changes a `stat`, or a `key` of an `ability`, not both";
            self.report.error(
                fields.span_of("stat"),
                message,
                "list a modifier for each change",
            );
            return None;
        }
        let abilities = fields.require("ability", self.report);
        let abilities = abilities.and_then(|node| self.ability_filter(node));
        fields.require("key", self.report);
        let keys = [
            Cooldown,
            CastTime,
            Range,
            Charges,
            Cost(self.id(fields, "resource")),
        ];
        let key = fields.word("key", &keys, self.report)?;
        if fields.get("resource").is_some() && !matches!(key, Cost(_)) {
            self.report.error(
                fields.span_of("resource"),
                "`resource` goes with `key = \"cost\"`",
                (),
            );
        }
        let (name, operation) = self.operation(fields)?;
        let kind = match (key, operation) {
            (Cooldown | CastTime, Operation::Add | Operation::Set) => Kind::Duration(Bound::Any),
            _ => Kind::Number(Bound::Any),
        };
        let node = fields.get(name)?;
        let value = self.formula_of_kind(node, name, &kind, scope);
        self.lint_modifier(None, operation, &value, node);
        Some(AbilityModifier {
            abilities: abilities?,
            key,
            operation,
            value,
        })
    }
}
