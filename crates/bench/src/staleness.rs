//! How old the poses that clients hold of others are, by distance.

use foreshock_lab::Match;

use crate::table::Table;

/// Where each band of distances begins, in metres.
const BANDS: [f32; 5] = [0.0, 10.0, 25.0, 50.0, 100.0];

/// By band, how many samples had each age in ticks.
#[derive(Default)]
pub struct Staleness([Vec<u64>; BANDS.len()]);

impl Staleness {
    pub fn sample(&mut self, game: &Match) {
        for (distance, age) in game.players().iter().flat_map(|it| it.client.staleness()) {
            let counts = &mut self.0[BANDS.partition_point(|from| *from <= distance) - 1];
            counts.resize(counts.len().max(age as usize + 1), 0);
            counts[age as usize] += 1;
        }
    }

    pub fn print(&self, table: &Table) {
        for (from, counts) in BANDS.iter().zip(&self.0).filter(|it| !it.1.is_empty()) {
            let total: u64 = counts.iter().sum();
            let sum: u64 = counts.iter().zip(0..).map(|(count, age)| count * age).sum();
            let mut so_far = 0;
            let below_p99 = counts.iter().take_while(|count| {
                so_far += **count;
                so_far * 100 < total * 99
            });
            let (mean, p99) = (sum as f64 / total as f64, below_p99.count());
            table.remark(
                &format!("  age of poses from {from} m: mean, 99th percentile"),
                &format!("{mean:.2} and {p99} ticks"),
            );
        }
    }
}
