//! No command quotes a key or a token, however the file was saved and whatever it is given as.

use std::fs;

use crate::rig::Site;

/// Each way of giving `FILE` to a command. None of them can succeed.
const USES: [&str; 13] = [
    "token --key FILE --lifetime 0s",
    "serve --key FILE --listen 0.0.0.0:0",
    "play --token FILE --connect 127.0.0.1:1 --no-open --port 0",
    "check FILE",
    "test FILE",
    "sim FILE",
    "sim match.toml --set match.pack=FILE",
    "balance FILE",
    "play FILE --no-open --port 0",
    "serve FILE --key key",
    "bots --key key --pack FILE",
    "replay FILE",
    "replay match.rec --pack FILE",
];

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn as_people_save_it(secret: &str) -> [Vec<u8>; 8] {
    let wrapped = secret.as_bytes().chunks(20).collect::<Vec<_>>();
    [
        secret.into(),
        wrapped.join(b"\r\n".as_slice()),
        utf16(&format!("\u{feff}{secret}\r\n")),
        utf16(secret),
        [secret.as_bytes(), b" # cl\xe9"].concat(),
        format!("# Production\n{secret}\n").into(),
        format!("The server's secret:\n{secret}\n").into(),
        format!("FORESHOCK_KEY={secret}\n").into(),
    ]
}

#[track_caller]
fn assert_hidden(secret: &str, output: &str) {
    // UTF-16 is quoted with a mark after each letter.
    let output: String = output.chars().filter(char::is_ascii_graphic).collect();
    for start in (0..secret.len() - 10).step_by(5) {
        assert!(!output.contains(&secret[start..start + 10]), "{output}");
    }
}

fn secrets(site: &Site) -> [String; 2] {
    let key = fs::read_to_string(site.0.path().join("key")).unwrap();
    [key, site.run("token --key key").out].map(|text| text.trim().to_owned())
}

#[test]
fn no_command_quotes_a_key_or_token_file() {
    let site = Site::new();
    site.run("sim match.toml --record match.rec").assert(0, "");
    for secret in secrets(&site) {
        for bytes in as_people_save_it(&secret) {
            fs::write(site.0.path().join("secret"), bytes).unwrap();
            for line in USES {
                let ended = site.run(&line.replace("FILE", "secret"));
                ended.assert(2, "");
                assert_hidden(&secret, &(ended.out + &ended.err));
            }
        }
    }
    site.run("check key").assert(2, "seems to hold a key");
}

#[test]
fn a_secret_given_in_place_of_its_file_is_not_quoted() {
    let site = Site::new();
    for secret in secrets(&site) {
        for line in &USES[..3] {
            let ended = site.run(&line.replace("FILE", &secret));
            ended.assert(2, "the name of a file");
            assert_hidden(&secret, &ended.err);
        }
    }
}

#[test]
fn base64_in_a_valid_pack_is_not_taken_for_a_secret() {
    let site = Site::new();
    let [blob, _] = secrets(&site);
    for meta in [format!("\"{blob}\""), format!("'''\n{blob}\n'''")] {
        site.write("pack.toml", &format!("[unit.monk]\nmeta.icon = {meta}"));
        site.run("check pack.toml").assert(0, "");
    }
}
