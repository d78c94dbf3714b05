//! The cost of a server tick against the number of players, on one thread and on two.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use foreshock_lab::{Loader, Scenario};
use plotters::prelude::*;

use crate::matches::scenario;
use crate::packet_replay::PacketReplay;
use crate::table::figure;

/// By match, the median tick in nanoseconds on one thread and on two.
pub type Medians = BTreeMap<&'static str, Vec<f64>>;

/// One scenario at several sizes.
struct Series {
    label: &'static str,
    /// The table's matches that are points of it. The last also gives the other points.
    scenarios: &'static [&'static str],
    other_counts: &'static [usize],
    /// For one thread and for two.
    colours: [RGBColor; 2],
}

const SERIES: [Series; 2] = [
    Series {
        label: "one crowd",
        scenarios: &["crowd-1158"],
        other_counts: &[150, 400],
        colours: [RGBColor(235, 160, 110), RGBColor(190, 60, 10)],
    },
    Series {
        label: "each in view of about forty",
        scenarios: &["battle-1000", "battle-6557"],
        other_counts: &[300],
        colours: [RGBColor(130, 180, 230), RGBColor(15, 80, 170)],
    },
];

/// The tick of both scenarios, in milliseconds.
const TICK_MS: f64 = 1000.0 / 30.0;

/// The match with another number of units. The arena grows with it, so the density stays.
fn resized(base: &Scenario, count: usize) -> Scenario {
    let mut scenario = base.clone();
    let scale = (count as f32 / base.groups[0].count as f32).sqrt();
    scenario.groups[0].count = count;
    scenario.settings.size = base.settings.size.map(|it| it.map(|side| side * scale));
    scenario
}

impl Series {
    /// For one thread and for two, each count with its median tick in milliseconds.
    fn measure(&self, medians: &Medians, runs: u32) -> Result<[Vec<(f64, f64)>; 2]> {
        let mut lines = [Vec::new(), Vec::new()];
        let mut add = |scenario: &Scenario, nanos: &[f64]| {
            for (line, nanos) in lines.iter_mut().zip(nanos) {
                line.push((scenario.groups[0].count as f64, nanos / 1e6));
            }
        };
        let base = scenario(self.scenarios[self.scenarios.len() - 1], Loader::new())?;
        for &count in self.other_counts {
            let replay = PacketReplay::record(resized(&base, count))?;
            add(
                &replay.scenario,
                &[replay.time(1, runs)?.median, replay.time(2, runs)?.median],
            );
        }
        for name in self.scenarios {
            add(&scenario(name, Loader::new())?, &medians[name]);
        }
        Ok(lines)
    }
}

pub fn draw(path: &Path, medians: &Medians, runs: u32) -> Result<()> {
    let measured = SERIES.iter().map(|series| series.measure(medians, runs));
    let measured = measured.collect::<Result<Vec<_>>>()?;

    let (counts, font) = (100.0..10_000.0, ("sans-serif", 17));
    let canvas = SVGBackend::new(path, (820, 480)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&canvas)
        .margin(16)
        .margin_right(36)
        .x_label_area_size(48)
        .y_label_area_size(68)
        .build_cartesian_2d(counts.clone().log_scale(), (0.3..100.0).log_scale())?;
    chart
        .configure_mesh()
        .label_style(font)
        .light_line_style(BLACK.mix(0.05))
        .x_desc("players")
        .y_desc("median server tick, ms")
        .x_label_formatter(&|count: &f64| figure(count.round()))
        .y_label_formatter(&|millis: &f64| figure((millis * 10.0).round() / 10.0))
        .draw()?;
    let full = [counts.start, counts.end].map(|count| (count, TICK_MS));
    chart.draw_series(LineSeries::new(full, BLACK))?;
    chart.draw_series([Text::new("a whole tick at 30 Hz", (105.0, 44.0), font)])?;
    for (series, lines) in SERIES.iter().zip(measured) {
        let lines = lines.into_iter().zip(series.colours);
        for ((points, colour), threads) in lines.zip(["one thread", "two threads"]) {
            let style = colour.filled().stroke_width(2);
            chart
                .draw_series(LineSeries::new(points, style).point_size(3))?
                .label(format!("{}, {threads}", series.label))
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
        }
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::LowerRight)
        .label_font(font)
        .background_style(WHITE)
        .draw()?;
    Ok(canvas.present()?)
}
