// The match that both wire targets play. It lives with the library's tests, which play it too.

#[allow(dead_code)]
#[path = "../crates/foreshock/tests/net/forge.rs"]
mod forge;

#[allow(dead_code)]
#[path = "../crates/foreshock/tests/net/link.rs"]
mod link;

#[allow(dead_code)]
#[path = "../crates/foreshock/tests/net/melee.rs"]
mod melee;

#[allow(dead_code)]
#[path = "../crates/foreshock/tests/net/rig.rs"]
mod rig;

#[allow(dead_code)]
#[path = "../crates/foreshock/tests/net/tamper.rs"]
mod tamper;
