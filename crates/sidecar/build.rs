//! Generates a gRPC server from the .proto files inside the `agones` package.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "server")]
    generate().expect("cannot generate the server");
}

#[cfg(feature = "server")]
fn generate() -> Result<(), Box<dyn std::error::Error>> {
    use std::{env, path::Path, process::Command};

    let output = Command::new(env::var("CARGO")?)
        .args(["metadata", "--format-version=1", "--features=server"])
        .args(["--filter-platform", &env::var("TARGET")?])
        .stderr(std::process::Stdio::inherit())
        .output()?;
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let agones = packages.find(|package| package["name"] == "agones");
    let manifest = agones.and_then(|package| package["manifest_path"].as_str());
    let protos = Path::new(manifest.ok_or("cargo does not list agones")?).with_file_name("proto");
    let includes = ["sdk", "googleapis", "grpc-gateway"].map(|folder| protos.join(folder));
    let builder = tonic_build::configure()
        .build_client(false)
        .generate_default_stubs(true);
    Ok(builder.compile_protos(&[protos.join("sdk/sdk.proto")], &includes)?)
}
