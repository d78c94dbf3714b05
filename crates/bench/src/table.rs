//! The results, printed as they come in as a Markdown table.

use crate::yardstick;

pub struct Table {
    op_nanos: f64,
}

impl Table {
    pub fn begin() -> Self {
        let op_nanos = yardstick::op_nanos();
        println!("One reference op is {op_nanos:.2} ns.\n");
        print_row("work", "measured");
        println!("|{:-<60}|{:-<30}|", "", "");
        Self { op_nanos }
    }

    /// A time, also in reference ops.
    pub fn time(&self, work: &str, nanos: f64) {
        let time = match nanos {
            ..1e3 => format!("{} ns", figure(nanos)),
            ..1e6 => format!("{} µs", figure(nanos / 1e3)),
            _ => format!("{} ms", figure(nanos / 1e6)),
        };
        print_row(
            work,
            &format!("{} ops ({time})", figure(nanos / self.op_nanos)),
        );
    }

    /// Any other quantity.
    pub fn amount(&self, work: &str, value: f64, unit: &str) {
        print_row(work, &format!("{} {unit}", figure(value)));
    }

    /// A result in words.
    pub fn remark(&self, work: &str, measured: &str) {
        print_row(work, measured);
    }
}

fn print_row(work: &str, measured: &str) {
    println!("| {work:<58} | {measured:<28} |");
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
