//! A world that is saved at some tick and loaded plays on to the same hash.
//!
//! A recording that begins in the middle of a match is a saved world and all that entered it
//! afterwards, so replaying one tries exactly that, with players' late inputs and reloads too.

use std::error::Error;

use foreshock::record::{Reader, Recorder, Replayer};
use foreshock::{Hooks, World};

use crate::rules::Verdicts;

pub struct Resumed {
    ticks_to_wait: u64,
    recorder: Recorder<Vec<u8>>,
    /// The world's hash after each tick since the save.
    hashes: Vec<u64>,
}

impl Resumed {
    /// The save comes within the first `ticks`.
    pub fn new(seed: u64, ticks: u64) -> Result<Self, Box<dyn Error>> {
        Ok(Self {
            ticks_to_wait: 1 + seed.wrapping_mul(7_919) % ticks,
            recorder: Recorder::new(Vec::new())?,
            hashes: Vec::new(),
        })
    }

    pub fn after_tick(&mut self, world: &World) {
        match self.ticks_to_wait.checked_sub(1) {
            Some(left) => self.ticks_to_wait = left,
            None => {
                self.recorder.record(world).expect("it is given every tick");
                self.hashes.push(world.hash());
            }
        }
    }

    pub fn judge(
        self,
        hooks: &mut impl Hooks,
        verdicts: &mut Verdicts,
    ) -> Result<(), Box<dyn Error>> {
        let [_, .., last] = self.hashes[..] else {
            return Ok(());
        };
        let bytes = self.recorder.finish()?;
        let mut replayer = Replayer::new(Reader::new(&bytes[..])?)?;
        while replayer.step(hooks)? {
            let difference = replayer.difference();
            verdicts.require(
                "a loaded world plays on the same",
                difference.is_none(),
                || format!("{difference:?}"),
            );
        }
        let is_same = replayer.world().hash() == last;
        verdicts.require("a loaded world plays on the same", is_same, || {
            "its last hash differs".into()
        });
        Ok(())
    }
}
