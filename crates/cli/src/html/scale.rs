//! An axis that begins and ends on round numbers.

/// Steps along an axis, at most, before its ends are rounded. A phone has room for their labels.
const STEPS: f64 = 5.0;

#[derive(Clone, Copy)]
pub struct Scale {
    pub low: f64,
    pub high: f64,
    step: f64,
}

impl Scale {
    /// One that takes in 0 and all these values.
    pub fn over(values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) =
            (values.into_iter()).fold((0.0, 0.0), |(low, high), it| (it.min(low), it.max(high)));
        let high = if high > low { high } else { 1.0 };
        let step = round_up((high - low) / STEPS);
        Self {
            low: (low / step + 1e-9).floor() * step,
            high: (high / step - 1e-9).ceil() * step,
            step,
        }
    }

    /// One from 0 to exactly `high`.
    pub fn up_to(high: f64) -> Self {
        let rounded = Self::over([high]);
        let high = if high > 0.0 { high } else { rounded.high };
        Self { high, ..rounded }
    }

    /// How far along a value lies, from 0 to 100.
    pub fn percent(&self, value: f64) -> f64 {
        (100.0 * (value - self.low) / (self.high - self.low)).clamp(0.0, 100.0)
    }

    /// The same, as an SVG length.
    pub fn at(&self, value: f64) -> String {
        format!("{:.2}%", self.percent(value))
    }

    /// The length between two values.
    pub fn span(&self, from: f64, to: f64) -> String {
        format!("{:.2}%", (self.percent(to) - self.percent(from)).abs())
    }

    /// The round values along it, with their labels.
    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let first = (self.low / self.step).round() as i64;
        let last = (self.high / self.step + 1e-9).floor() as i64;
        let values = (first..=last).map(|index| index as f64 * self.step);
        values.map(|value| (value, label(value)))
    }

    /// A round width that gives a histogram 25 to 60 bins.
    pub fn bin(&self) -> f64 {
        round_up((self.high - self.low) / 60.0)
    }
}

/// The least of 1, 2 or 5 times a power of ten that reaches a positive value.
pub fn round_up(value: f64) -> f64 {
    let power = 10f64.powf(value.log10().floor());
    let mut rounded = [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power);
    (rounded.find(|&it| it >= value * (1.0 - 1e-9))).unwrap_or(10.0 * power)
}

/// A round number in few letters, such as 0.5 or 20k.
pub fn label(value: f64) -> String {
    let units = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e4, "k")];
    let (size, unit) = match units.into_iter().find(|unit| value.abs() >= unit.0) {
        Some((_, "k")) => (1e3, "k"),
        found => found.unwrap_or((1.0, "")),
    };
    format!("{}{unit}", (value / size * 1e6).round() / 1e6 + 0.0)
}
