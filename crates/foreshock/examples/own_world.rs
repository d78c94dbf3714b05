//! Triggers and the ledger over a game's own world, with none of the engine.
//!
//! A client predicts a nova on three wolves. On the server, one of them has already fled.
//! Run it with `cargo run -p foreshock --example own_world`.

use std::time::Duration;

use foreshock::event::{Chain, EventData};
use foreshock::ledger::{Kind, Ledger, Number, NumberEvent, Outcome};
use foreshock::rng::DeterministicRng;
use foreshock::trigger::{Action, Condition, EventOf, Flow, Host, Selector, Trigger};

const MAGE: usize = 0;

/// Units on a line, each named by its index.
#[derive(Default)]
struct Game {
    positions: Vec<f32>,
    health: Vec<u32>,
    hits: Vec<Number<usize, &'static str>>,
    targets: Vec<usize>,
}

impl Host for Game {
    type Unit = usize;
    type Target = usize;

    fn target_stack(&mut self) -> &mut Vec<usize> {
        &mut self.targets
    }

    // A stream per wolf, so that a wrong guess about one leaves the others' rolls alone.
    fn fork_rng(&mut self, parent: &EventOf<Self>, target: usize) -> Option<DeterministicRng> {
        Some(parent.derive_rng(target as i32))
    }
}

struct Within(f32);

impl Selector<Game> for Within {
    fn select(&self, game: &mut Game, event: &EventOf<Game>) {
        let centre = game.positions[event.initiator()];
        for (unit, position) in game.positions.iter().enumerate() {
            if unit != event.initiator() && (position - centre).abs() <= self.0 {
                game.targets.push(unit);
            }
        }
    }
}

struct Alive;

impl Condition<Game> for Alive {
    fn test(&self, game: &mut Game, event: &EventOf<Game>) -> bool {
        event.target().is_some_and(|unit| game.health[unit] > 0)
    }
}

struct Frost(i32, i32);

impl Action<Game> for Frost {
    fn run(&self, game: &mut Game, event: &mut EventOf<Game>) -> Flow {
        let Some(target) = event.target() else {
            return Flow::Stop;
        };
        let amount = event.rng().range(self.0, self.1).unsigned_abs();
        game.health[target] = game.health[target].saturating_sub(amount);
        game.hits.push(Number {
            source: Some(event.initiator()),
            target,
            kind: Kind::Damage,
            damage_type: Some("frost"),
            amount,
            outcome: Outcome::Normal,
        });
        Flow::Continue
    }
}

/// What each peer does on tick 300, with the positions that it knows.
fn cast_nova(positions: Vec<f32>) -> Game {
    let health = vec![100; positions.len()];
    let mut game = Game {
        positions,
        health,
        ..Game::default()
    };
    let nova: Trigger<Within, Alive, Frost> = Trigger::new()
        .select(Within(5.0))
        .when(Alive)
        .then(Frost(10, 21));
    let chain = Chain::new(MAGE as i32, Some(300));
    nova.execute(&mut game, &mut EventData::new(&chain, MAGE));
    game
}

fn main() {
    let client = cast_nova(vec![0.0, 2.0, 4.5, -3.0]);
    let server = cast_nova(vec![0.0, 2.0, 6.0, -3.0]);

    let mut ledger = Ledger::new();
    for hit in client.hits {
        ledger.predict(hit, Duration::ZERO);
    }
    for report in server.hits {
        println!("server: wolf {} takes {}", report.target, report.amount);
        ledger.confirm(report.source, report.target, report.kind, 1);
    }
    ledger.sweep(Duration::from_secs(1));

    let (mut stood, mut greyed) = (0, 0);
    while let Some(event) = ledger.poll() {
        match event {
            NumberEvent::Predicted { handle, number } => {
                let Number { amount, target, .. } = number;
                println!(
                    "client: label {} shows {amount} over wolf {target}",
                    handle.get()
                );
            }
            NumberEvent::Confirmed { handle } => {
                println!("client: label {} stands", handle.get());
                stood += 1;
            }
            NumberEvent::Rejected { handle } => {
                println!("client: label {} greys", handle.get());
                greyed += 1;
            }
            _ => {}
        }
    }
    assert_eq!((stood, greyed), (2, 1));
}
