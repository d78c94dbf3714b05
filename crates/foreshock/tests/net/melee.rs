//! A small fight in which everyone uses everything.

use std::sync::{Arc, LazyLock};

use foreshock::{AbilityId, Command, Input, Rules, ServerSettings, Settings, UnitId, Wall, World};

use crate::rig::{Rig, rules};

pub static RULES: LazyLock<Arc<Rules>> = LazyLock::new(|| rules(include_str!("melee.toml")));

pub fn world(tick_rate: u32) -> World {
    let mut settings = Settings::seeded(1);
    (settings.tick_rate, settings.size) = (tick_rate, Some([16.0, 16.0]));
    let pillar = Wall::new([2.0, 0.0, 4.0].into(), [3.0, 3.0, 5.0].into());
    settings.walls.push(pillar);
    World::new(RULES.clone(), settings).unwrap()
}

impl Rig {
    pub fn melee(tick_rate: u32) -> Self {
        Self::serving(world(tick_rate), ServerSettings::default())
    }

    /// On a team of its own.
    pub fn spawn_fighter(&mut self) -> UnitId {
        let team = self.dice.next_u32() >> 16;
        let place = [0; 2].map(|_| self.dice.range_float(-4.0, 4.0));
        let unit = self.spawn("fighter", team, place);
        let armour = Command::SetStat(self.id("armour"), Some(place[0].into()));
        self.server.world_mut().command(unit, armour).unwrap();
        unit
    }

    /// One tick in which each unit, a player's or not, moves, aims and presses at random.
    pub fn brawl(&mut self) {
        let (view, dice) = (self.server.world().view(), &mut self.dice);
        let units: Vec<_> = view.units().map(|it| (it.id(), it.centre())).collect();
        let abilities: Vec<AbilityId> = view.rules().all().collect();
        for (unit, _) in &units {
            let (target, aim) = units[dice.next_below(units.len() as i32) as usize];
            let mut input = Input::default();
            input.movement = [0; 2].map(|_| dice.range_float(-1.0, 1.0));
            (input.target, input.aim) = (Some(target), Some(aim));
            input.press = abilities.get(dice.next_below(16) as usize).copied();
            input.held = input.press.into_iter().collect();
            self.server.world_mut().set_input(*unit, input);
            for player in self.players.iter_mut().filter(|it| it.unit == *unit) {
                (player.controls.movement, player.quarry) = (input.movement, input.target);
                if let Some(ability) = input.press {
                    player.controls.release_all();
                    player.controls.press(ability);
                }
            }
        }
        self.run(1);
    }
}
