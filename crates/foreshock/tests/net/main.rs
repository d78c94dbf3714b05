//! `Server` and `Client` in whole matches, on good links, bad ones and against cheaters.

mod abuse;
mod bodies;
mod borrowing;
mod cheats;
mod clock;
mod comings;
mod copies;
mod counters;
mod crowds;
mod disclosure;
mod dodging;
mod duel;
mod forge;
mod levels;
mod link;
mod melee;
mod memory;
mod noise;
mod presses;
mod replay;
mod rig;
mod samples;
mod secrecy;
mod slow_links;
mod tamper;
mod threads;
