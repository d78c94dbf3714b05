//! Why a match failed, as `sim` and `test` both print it.

use std::io::{self, Write};

use foreshock::content::Severity;
use foreshock_lab::{Report, Scenario};

use crate::style::{BAD, NOTABLE, plural};
use crate::warnings;

/// Lines of one kind. More would bury the rest.
const LINES_MAX: usize = 10;

/// Lists what went wrong in a match, and what deserves a warning.
pub fn explain(out: &mut impl Write, scenario: &Scenario, report: &Report) -> io::Result<()> {
    let name = &scenario.name;
    for verdict in report.expectations.iter().filter(|verdict| !verdict.passed) {
        writeln!(out, "  {name}:{}: {verdict}", verdict.line)?;
    }
    if report.expectations.iter().any(|verdict| !verdict.passed) {
        for press in report.vain_presses.iter().take(LINES_MAX) {
            writeln!(out, "  {NOTABLE}note{NOTABLE:#}: {press}")?;
        }
        let remarks = scenario.check();
        let warnings = remarks
            .iter()
            .filter(|it| it.severity() == Severity::Warning);
        if let count @ 1.. = warnings.count() {
            let warnings = plural(count as u64, "warning");
            writeln!(
                out,
                "  {NOTABLE}note{NOTABLE:#}: `foreshock check` has {warnings} for it"
            )?;
        }
    }
    for violation in report.violations.iter().take(LINES_MAX) {
        writeln!(out, "  {BAD}invariant broken{BAD:#} for {violation}")?;
    }
    for warning in warnings::limits(report) {
        writeln!(out, "  {NOTABLE}warning{NOTABLE:#}: {warning}")?;
    }
    for disconnect in report.disconnects.iter().take(LINES_MAX) {
        writeln!(out, "  {NOTABLE}warning{NOTABLE:#}: dropped {disconnect}")?;
    }
    Ok(())
}
