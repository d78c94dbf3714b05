//! The results, printed as they come in as a Markdown table.

use std::process::ExitCode;

use crate::yardstick;

pub struct Table {
    step_nanos: f64,
    missed: u32,
}

impl Table {
    pub fn begin() -> Self {
        let step_nanos = yardstick::step_nanos();
        println!("One step is {step_nanos:.2} ns.\n");
        print_cells(["work", "measured", "at most", ""]);
        println!("|{:-<60}|{:-<30}|{:-<20}|{:-<8}|", "", "", "", "");
        Self {
            step_nanos,
            missed: 0,
        }
    }

    /// A time, against a target in steps.
    pub fn time(&mut self, work: &str, nanos: f64, steps_max: f64) {
        let steps = nanos / self.step_nanos;
        let time = match nanos {
            ..1e3 => format!("{} ns", figure(nanos)),
            ..1e6 => format!("{} µs", figure(nanos / 1e3)),
            _ => format!("{} ms", figure(nanos / 1e6)),
        };
        let measured = format!("{} steps ({time})", figure(steps));
        let target = format!("{} steps", figure(steps_max));
        self.judge(work, &measured, &target, steps <= steps_max);
    }

    /// Any other quantity, against a target in the same unit.
    pub fn amount(&mut self, work: &str, value: f64, max: f64, unit: &str) {
        let [measured, target] = [value, max].map(|it| format!("{} {unit}", figure(it)));
        self.judge(work, &measured, &target, value <= max);
    }

    /// A figure with no target, which shows what the others were not bought with.
    pub fn remark(&self, work: &str, measured: &str) {
        print_cells([work, measured, "", ""]);
    }

    fn judge(&mut self, work: &str, measured: &str, target: &str, holds: bool) {
        self.missed += u32::from(!holds);
        let verdict = if holds { "holds" } else { "MISSED" };
        print_cells([work, measured, target, verdict]);
    }

    pub fn finish(self) -> ExitCode {
        ExitCode::from(u8::from(self.missed > 0))
    }
}

fn print_cells([work, measured, target, verdict]: [&str; 4]) {
    println!("| {work:<58} | {measured:<28} | {target:<18} | {verdict:<6} |");
}

/// One decimal place below 100 unless the number is whole, and thousands set apart.
pub fn figure(value: f64) -> String {
    let whole = value.round() as u64;
    match whole {
        ..100 if value.fract() != 0.0 => format!("{value:.1}"),
        ..1000 => whole.to_string(),
        _ => format!("{},{:03}", figure((whole / 1000) as f64), whole % 1000),
    }
}
