//! `lookup(table, column, row)`.

use super::check::{Dependency, TypeChecker, Typed};
use super::parser::{Expr, Word};
use crate::content::diagnostics::suggest::{one_of, similar};
use crate::rules::formula::Formula;

impl TypeChecker<'_> {
    pub(super) fn table_lookup(&mut self, arguments: &[Expr<'_>]) -> Typed {
        let rules = self.rules;
        let table_word = self.word(&arguments[0], "a table")?;
        let name = self.meant_name(&table_word);
        let Some(table) = rules.tables.get(&*name) else {
            let help = similar(&name, rules.tables.keys().map(|it| &**it))
                .unwrap_or_else(|| format!("define it with `[table.{name}]`"));
            return self.fail(&table_word.span, format!("unknown table `{name}`"), help);
        };
        self.depend(
            Dependency::Reusable("table", name.as_str().into()),
            &table_word.span,
        );
        let table = table.as_deref()?;

        let word = self.word(&arguments[1], "a column")?;
        let column_name = self.meant_name(&word).to_lowercase();
        let column = match table.columns.get(&*column_name) {
            Some(Ok(column)) => column,
            Some(Err(reason)) => {
                let message = format!("`{column_name}` is not a column of numbers");
                return self.fail(&word.span, message, reason.as_str());
            }
            None => {
                let known = || table.columns.keys().map(|it| &**it);
                let help = || {
                    similar(&column_name, known()).unwrap_or_else(|| {
                        format!(
                            "the first column is the key; {}",
                            one_of(&column_name, known())
                        )
                    })
                };
                let message = format!("table `{name}` has no column `{column_name}`");
                return self.fail(&word.span, message, help);
            }
        };

        let row = &arguments[2];
        let row_name = row.word().map(|word| self.meant_name(&word).to_lowercase());
        if let Some(&index) = row_name.as_deref().and_then(|it| table.named_rows.get(it)) {
            let Some(value) = column.cells[index] else {
                let (place, row_name) = (&table.row_places[index], row_name?);
                let help = format!("{place}: row `{row_name}`, column `{column_name}` is empty");
                return self.fail(&row.span, "the table has no value here", help);
            };
            return Some((Formula::Const(value), column.value_type));
        }
        let curve = match (&column.curve, row_name) {
            (Ok(curve), _) => curve,
            (Err(_), Some(row_name)) if table.named_rows.len() == column.cells.len() => {
                let help = || one_of(&row_name, table.named_rows.keys().map(|it| &**it));
                return self.fail(
                    &row.span,
                    format!("table `{name}` has no row `{row_name}`"),
                    help,
                );
            }
            (Err(reason), _) => {
                let message = format!("`{column_name}` cannot be looked up by number");
                return self.fail(&row.span, message, reason.as_str());
            }
        };
        let formula = match self.typed(row, table.key_type)? {
            Formula::Const(key) => Formula::Const(curve.at(key)),
            key => Formula::Lookup(curve.clone(), Box::new(key)),
        };
        Some((formula, column.value_type))
    }

    /// The name that a word stands for where a value makes no sense. A parameter that holds a value
    /// does not hide the column or effect of the same name.
    pub(super) fn meant_name(&self, word: &Word<'_>) -> String {
        let written = word.text.rsplit('.').next().unwrap_or(word.text);
        self.lets.alias(written).to_owned()
    }
}
