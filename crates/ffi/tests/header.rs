//! Keeps the committed header equal to what the source generates.

use std::path::Path;
use std::{env, fs};

use cbindgen::{Builder, Config};

#[test]
fn the_header_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = Config::from_file(root.join("cbindgen.toml")).unwrap();
    let builder = Builder::new().with_config(config);
    let bindings = builder.with_src(root.join("src/lib.rs")).generate();
    let mut generated = Vec::new();
    bindings.unwrap().write(&mut generated);
    let generated = String::from_utf8(generated).unwrap();

    let path = root.join("include/foreshock.h");
    if env::var_os("UPDATE_HEADER").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    assert!(
        fs::read_to_string(path)
            .unwrap()
            .lines()
            .eq(generated.lines()),
        "run `UPDATE_HEADER=1 cargo test -p foreshock-ffi --test header`, and check in the diff that nothing was removed or moved"
    );
}
