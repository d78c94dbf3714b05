//! `serve --agones` against a stand-in for the sidecar.

use std::net::UdpSocket;
use std::process::Command;

use foreshock_sidecar::{Call, Sidecar};

use crate::rig::{PATIENCE, Server, Site};

/// A sidecar, and the socket that holds its game server's public port.
fn sidecar() -> (Sidecar, UdpSocket) {
    let mapped = UdpSocket::bind("127.0.0.1:0").unwrap();
    (Sidecar::start(mapped.local_addr().unwrap()), mapped)
}

fn serve(site: &Site, sidecar: &Sidecar, flags: &str) -> Command {
    let mut command = site.serve_command(&format!("--agones {flags}"));
    command.env("AGONES_SDK_GRPC_PORT", sidecar.port.to_string());
    command
}

/// What has been reported since the last look, without the pings.
fn reports(sidecar: &Sidecar) -> Vec<Call> {
    sidecar
        .calls
        .try_iter()
        .filter(|&call| call != Call::Health)
        .collect()
}

/// Passes datagrams between one client and the server, as a node's port mapping does.
fn map_port(mapped: UdpSocket, server: &Server) {
    let server = server.address.parse().unwrap();
    std::thread::spawn(move || {
        let (mut buffer, mut client) = ([0; 1500], server);
        while let Ok((length, from)) = mapped.recv_from(&mut buffer) {
            if from != server {
                client = from;
            }
            mapped
                .send_to(
                    &buffer[..length],
                    if from == server { client } else { server },
                )
                .ok();
        }
    });
}

#[test]
fn a_server_reports_ready_then_health_and_on_sigterm_shutdown() {
    let (site, (sidecar, _mapped)) = (Site::new(), sidecar());
    let server = Server::start(&mut serve(&site, &sidecar, ""));
    server.logged("reported ready to Agones");
    assert_eq!(reports(&sidecar), [Call::Ready]);
    for _ in 0..2 {
        assert_eq!(sidecar.calls.recv_timeout(PATIENCE), Ok(Call::Health));
    }
    server.terminate();
    server.process.wait().assert(0, "stopped");
    assert_eq!(reports(&sidecar), [Call::Shutdown]);
}

#[test]
fn players_join_at_the_address_that_agones_gives_and_the_end_of_the_match_is_reported() {
    let (site, (sidecar, mapped)) = (Site::new(), sidecar());
    let mut server = Server::start(&mut serve(&site, &sidecar, "--idle 0s"));
    let public = mapped.local_addr().unwrap().to_string();
    map_port(mapped, &server);
    server.address = public;
    site.bots(&server, "--count 1 --duration 0s")
        .wait()
        .assert(0, "");
    server.process.wait().assert(0, "idle");
    assert_eq!(reports(&sidecar), [Call::Ready, Call::Shutdown]);
}

#[test]
fn a_server_waits_in_reserve_and_ends_if_nobody_joins_once_it_is_allocated() {
    let (site, (sidecar, _mapped)) = (Site::new(), sidecar());
    let server = Server::start(&mut serve(&site, &sidecar, "--join-timeout 0s"));
    server.logged("reported ready to Agones");
    assert_eq!(reports(&sidecar), [Call::Ready]);
    for _ in 0..2 {
        assert_eq!(sidecar.calls.recv_timeout(PATIENCE), Ok(Call::Health));
    }
    sidecar.allocate();
    server.logged("allocated by Agones");
    assert_eq!(server.logged("draining")["cause"], "join_timeout");
    server.process.wait().assert(0, "stopped");
    assert_eq!(reports(&sidecar), [Call::Shutdown]);
}

#[test]
fn a_server_that_cannot_start_is_never_ready() {
    let (site, (sidecar, _mapped)) = (Site::new(), sidecar());
    let output = serve(&site, &sidecar, "--record no/such/folder")
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert_eq!(reports(&sidecar), [Call::Shutdown]);
}
