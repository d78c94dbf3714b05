//! The bytes of each kind of datagram, most of which `docs/wire.md` shows. If one changes because
//! the format did, raise the protocol version and rewrite that page.

use foreshock::DisconnectReason;

use crate::link::Link;
use crate::rig::Rig;

const CONTENT: &str = r#"
[unit.a]
abilities = ["b"]

[ability.b]
on_cast = [{ cue = "c" }, { spawn = "d" }, { to = { area = 9 }, do = [{ damage = 5 }, { apply = "e" }] }]

[object.d]
speed = 2
lifetime = "1s"

[effect.e]
duration = "1s"
"#;

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn each_kind_of_datagram_has_its_pinned_bytes() {
    let mut rig = Rig::new(CONTENT);
    let units = [1, 2, 3].map(|team| rig.spawn("a", team, [team as f32, 0.0]));
    let link = Link {
        tape: Some(Vec::new()),
        ..Link::rtt(100)
    };
    rig.connect(units[0], link, rig.client());
    rig.run(30);
    let newest = |link: &Link| hex(link.tape.as_ref().unwrap().last().unwrap());
    let nth = |link: &Link, index: usize| hex(&link.tape.as_ref().unwrap()[index]);

    let player = &mut rig.players[0];
    let handshake = [
        nth(&player.up, 0),
        nth(&player.down, 0),
        nth(&player.down, 1),
    ];
    let quiet = newest(&player.down);
    (player.controls.movement, player.quarry) = ([0.0, 1.0], Some(units[1]));
    player.tap("b");
    rig.press(units[1], "b", units[2]);
    rig.run(1);
    let (inputs, busy) = (newest(&rig.players[0].up), newest(&rig.players[0].down));
    let peer = rig.players[0].peer;
    rig.server.disconnect(peer, DisconnectReason::Kicked);
    rig.run(1);
    let goodbye = newest(&rig.players[0].down);

    let [hello, welcome, chunk] = handshake;
    let datagrams = [hello, welcome, chunk, inputs, quiet, goodbye, busy];
    let pinned = include_str!("samples.txt");
    assert!(pinned.lines().eq(&datagrams), "\n{}", datagrams.join("\n"));
}
