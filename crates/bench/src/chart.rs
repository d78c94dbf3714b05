//! The cost of a server tick against the number of players.

use std::path::Path;

use anyhow::Result;
use foreshock_lab::Loader;
use plotters::prelude::*;

use crate::matches::{Best, resized, scenario};
use crate::table::figure;

/// One scenario at several sizes.
struct Series {
    label: &'static str,
    scenario: &'static str,
    counts: &'static [usize],
    colour: RGBColor,
}

const SERIES: [Series; 3] = [
    Series {
        label: "128 Hz, in one crowd (brawl-128)",
        scenario: "brawl-128",
        counts: &[16, 32, 64, 128, 256, 384],
        colour: RGBColor(200, 70, 20),
    },
    Series {
        label: "30 Hz, each in view of about forty (battle-1000)",
        scenario: "battle-1000",
        counts: &[125, 250, 500, 1000, 2000, 4000],
        colour: RGBColor(20, 100, 190),
    },
    Series {
        label: "30 Hz, server-driven, no network (field-1000)",
        scenario: "field-1000",
        counts: &[250, 1000, 4000, 16_000, 64_000],
        colour: RGBColor(30, 130, 70),
    },
];

impl Series {
    /// Each count with the percentage of a core that its median tick takes.
    fn measure(&self, runs: u32) -> Result<Vec<(f64, f64)>> {
        let base = scenario(self.scenario, Loader::new())?;
        let point = |&count: &usize| {
            let scenario = resized(&base, count);
            let nanos = Best::of(&scenario, runs)?.server_nanos();
            let share = nanos * f64::from(scenario.settings.tick_rate) / 1e7;
            let (name, micros) = (self.scenario, figure(nanos / 1e3));
            println!("{name} with {count}: {micros} µs a tick, {share:.1}% of a core");
            Ok((count as f64, share))
        };
        self.counts.iter().map(point).collect()
    }
}

pub fn draw(path: &Path, runs: u32) -> Result<()> {
    let measured = SERIES.iter().map(|series| series.measure(runs));
    let measured = measured.collect::<Result<Vec<_>>>()?;

    let (counts, font) = (10.0..100_000.0, ("sans-serif", 17));
    let canvas = SVGBackend::new(path, (820, 480)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&canvas)
        .margin(16)
        .margin_right(36)
        .x_label_area_size(48)
        .y_label_area_size(68)
        .build_cartesian_2d(counts.clone().log_scale(), (0.1..300.0).log_scale())?;
    chart
        .configure_mesh()
        .label_style(font)
        .light_line_style(TRANSPARENT)
        .x_desc("players, or server-driven units")
        .y_desc("share of one core, median tick")
        .x_label_formatter(&|count: &f64| figure(count.round()))
        .y_label_formatter(&|share: &f64| format!("{}%", figure((share * 10.0).round() / 10.0)))
        .draw()?;
    let full = [counts.start, counts.end].map(|count| (count, 100.0));
    chart.draw_series(LineSeries::new(full, BLACK))?;
    chart.draw_series([Text::new("one core", (11.0, 135.0), font)])?;
    for (series, points) in SERIES.iter().zip(measured) {
        let style = series.colour.filled().stroke_width(2);
        chart
            .draw_series(LineSeries::new(points, style).point_size(3))?
            .label(series.label)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::LowerRight)
        .label_font(font)
        .background_style(WHITE)
        .draw()?;
    Ok(canvas.present()?)
}
