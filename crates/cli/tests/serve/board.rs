//! Names, chat and the score.

use std::time::{Duration, Instant};

use foreshock::{Client, ClientSettings, Controls, Delivery};
use foreshock_udp::{ClientTransport, Token};

use crate::rig::{PATIENCE, Site};

const SCENARIO: &str = r#"
unit.gunner.abilities = ["zap"]
ability.zap.on_cast = [{ damage = 100, to = { area = 30 } }]
unit.dummy = {}
match.duration = "1s"
spawn = [
  { unit = "gunner", team = 1, at = [0, 0, 0], player = true },
  { unit = "dummy", team = 2, at = [3, 0, 0] },
]
"#;

#[test]
fn a_player_is_named_heard_and_told_the_score() {
    let site = Site::new();
    site.write("match.toml", SCENARIO);
    let server = site.serve("--fog team");
    let token = site.run(&format!("token --key key --server {}", server.address));
    let mut transport = ClientTransport::connect(token.out.parse::<Token>().unwrap()).unwrap();
    let mut client = Client::new(None, ClientSettings::default());
    for text in ["/name Ada", "two\nlines", "hello"] {
        client.send(text.as_bytes(), Delivery::Reliable).unwrap();
    }
    let (started, mut controls) = (Instant::now(), Controls::default());
    while client.match_data().text("score") != Some(r#"{"1":1}"#) {
        assert!(started.elapsed() < PATIENCE);
        std::thread::sleep(Duration::from_millis(5));
        transport.receive(started.elapsed(), &mut client).unwrap();
        while client.poll_tick(started.elapsed()).is_some() {
            client.tick(controls.next_input(), &mut ());
        }
        transport.send(&mut client);
        if let Some(message) = client.unit().and_then(|_| client.poll_message()) {
            assert_eq!(message.bytes, b"Ada: hello");
            controls.press(client.rules().unwrap().find("zap").unwrap());
        }
    }
    let name = client
        .unit_data(client.unit().unwrap())
        .unwrap()
        .text("name");
    assert_eq!(name, Some("Ada"));
}
